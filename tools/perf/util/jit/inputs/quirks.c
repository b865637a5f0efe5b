// SPDX-License-Identifier: GPL-2.0
#include "quirks.h"

#include <ctype.h>
#include <elf.h>

#include "../base/hash.h"

/* V8 and LLVM add the size of the header that stock perf once put before the code. */
#define ELF_HEADER_BIAS 0x40
/* Node 20 frees a script's name before it writes it, and malloc overwrites this much of it. */
#define V8_SPOILED_BYTES 16
/* In @dump->scripts, for what is left of several scripts' names. */
#define SEVERAL_SCRIPTS (JIT_NONE - 1)

/* One table does not show the bias: many unbiased ones start after 0x40 too. */
uint64_t jit_quirks__line_bias(const struct jit_dump *dump)
{
	if (jit_quirks__is_v8(dump))
		return ELF_HEADER_BIAS;
	if (dump->wire.header.signature == JIT_WIRE_SIGNED_LIBJITDUMP)
		return 0;
	jit_array__for_each(table, &dump->loose) {
		if (table->kind == JIT_TABLE_LINES && table->first_row != ELF_HEADER_BIAS)
			return 0;
	}
	return ELF_HEADER_BIAS;
}

/* Other runtimes have an "Interpreter" too, so it takes both. */
enum { HAS_INTERPRETER = 1, HAS_CALL_STUB = 2 };

void jit_quirks__note_load(struct jit_dump *dump, struct jit_str name)
{
	if (jit_str__equal(name, jit_str("Interpreter")))
		dump->hotspot_signs |= HAS_INTERPRETER;
	else if (jit_str__starts(name, "call_stub"))
		dump->hotspot_signs |= HAS_CALL_STUB;
}

/* Stock perf's agent starts a row at an instruction that has a position, and ours a byte later. */
void jit_quirks__hotspot_frames(const struct jit_dump *dump, struct jit_tables *tables)
{
	uint64_t last_row = tables->rows.count ? tables->rows.at[tables->rows.count - 1].offset : 0;
	bool is_ours = dump->wire.header.signature == JIT_WIRE_SIGNED_LIBJITDUMP;

	tables->is_hotspot = dump->hotspot_signs == (HAS_INTERPRETER | HAS_CALL_STUB) &&
			     dump->source.target.machine == EM_X86_64;
	tables->last_placed = jit_sub_capped(last_row, is_ours);
}

/* V8 names code "KIND:TIERfunction script:line:column". */
struct v8_name {
	struct jit_str head;	/* up to the end of the script */
	uint32_t line, column;
	bool is_baseline;
};

/* Takes ":number" off the end of @text. Returns 0 if there is none. */
static uint32_t take_number(struct jit_str *text)
{
	uint32_t number = 0, unit = 1;
	size_t at = text->size;

	for (; at && isdigit((unsigned char)text->data[at - 1]); at--, unit *= 10)
		number += unit * (text->data[at - 1] - '0');
	if (!at || text->data[at - 1] != ':' || !number)
		return 0;
	text->size = at - 1;
	return number;
}

static struct v8_name parse_v8_name(const struct jit_code *code)
{
	struct v8_name name = { .head = jit_code__name(code) };
	const char *colon = memchr(code->name, ':', code->name_size);

	name.is_baseline = colon && colon + 1 < code->name + code->name_size && colon[1] == '^';
	name.column = take_number(&name.head);
	name.line = take_number(&name.head);
	if (!name.line) {
		name.line = name.column;
		name.column = 0;
	}
	return name;
}

/* Function names and paths may both hold spaces, but a user's script is absolute or a URL. */
static struct jit_str script_of(const struct jit_code *code)
{
	struct jit_str head = parse_v8_name(code).head;
	const char *space = memmem(head.data, head.size, " /", 2) ?:
			    memmem(head.data, head.size, " file:", 6) ?:
			    memchr(head.data, ' ', head.size);

	return space ? (struct jit_str){ space + 1, head.data + head.size - space - 1 } : jit_str("");
}

static struct jit_str unspoiled_part(struct jit_str file)
{
	size_t lost = jit_min(file.size, V8_SPOILED_BYTES);

	return (struct jit_str){ file.data + lost, file.size - lost };
}

static uint64_t remains_key(struct jit_str file)
{
	return jit_mix(jit_hash(unspoiled_part(file)), file.size);
}

static bool is_spoiled(struct jit_str file)
{
	for (size_t at = 0, size; at < jit_min(file.size, V8_SPOILED_BYTES); at += size) {
		size = (uint8_t)file.data[at] < 0x80 ? (uint8_t)file.data[at] >= ' ' :
		       jit_utf8_size((struct jit_str){ file.data + at, file.size - at });
		if (!size)
			return true;
	}
	return false;
}

static int index_scripts(struct jit_dump *dump)
{
	/* An entry that no script has keeps an index without scripts from being made again. */
	int err = jit_table__set(&dump->scripts, 0, SEVERAL_SCRIPTS);

	for (uint32_t i = 0; i < dump->codes.count && !err; i++) {
		struct jit_str script;
		uint32_t known;

		if (!dump->described.at[i].tables[JIT_TABLE_LINES] || !dump->codes.at[i].name)
			continue;
		script = script_of(&dump->codes.at[i]);
		if (jit_str__starts(script, "node:"))
			continue;
		known = jit_table__get(&dump->scripts, remains_key(script));
		if (known == JIT_NONE)
			err = jit_table__set(&dump->scripts, remains_key(script), i);
		else if (known != SEVERAL_SCRIPTS &&
			 !jit_str__equal(script, script_of(&dump->codes.at[known])))
			err = jit_table__set(&dump->scripts, remains_key(script), SEVERAL_SCRIPTS);
	}
	return err;
}

/* The size and the end of a spoiled name are right, and the names of functions hold the whole. */
static int repair_file(struct jit_dump *dump, struct jit_str own, struct jit_str *file)
{
	uint32_t code;

	if (file->size == own.size && jit_str__equal(unspoiled_part(*file), unspoiled_part(own))) {
		*file = own;
		return 0;
	}
	if (!dump->scripts.count && index_scripts(dump))
		return -ENOMEM;
	code = jit_table__get(&dump->scripts, remains_key(*file));
	*file = code < SEVERAL_SCRIPTS ? script_of(&dump->codes.at[code]) : unspoiled_part(*file);
	return 0;
}

static bool starts_row(struct jit_cursor rows, uint64_t base)
{
	return jit_cursor__u64(&rows) - base <= JIT_MAX_CODE_SIZE && jit_cursor__ok(&rows);
}

/* A spoiled name holds NULs, so it only ends at one that the next row follows. */
static struct jit_str read_v8_file(struct jit_cursor *rows, uint64_t base)
{
	struct jit_str file = jit_cursor__string(rows);

	while (file.size < V8_SPOILED_BYTES && jit_cursor__ok(rows) && !starts_row(*rows, base))
		file.size += 1 + jit_cursor__string(rows).size;
	return file;
}

/* Only zeros follow the last one. A short one may end in zeros too, but so did the @previous. */
static struct jit_str read_last_v8_file(struct jit_cursor *rows, size_t previous)
{
	struct jit_str file = { (const char *)rows->at, jit_cursor__left(rows) };
	size_t room = file.size;

	while (file.size && !file.data[file.size - 1])
		file.size--;
	if (file.size == room)
		jit_cursor__fail(rows);
	if (file.size < sizeof(uint64_t) && file.size < previous && previous < room &&
	    previous <= V8_SPOILED_BYTES)
		file.size = previous;
	return file;
}

/* V8 names a module by its URL, which perf annotate could not open. */
static void urls_to_paths(struct jit_tables *tables)
{
	const size_t scheme = strlen("file://");

	jit_array__for_each(row, &tables->rows) {
		if (jit_str__starts(row->file, "file:///"))
			row->file = (struct jit_str){ row->file.data + scheme, row->file.size - scheme };
	}
}

int jit_quirks__v8_lines(struct jit_dump *dump, const struct jit_code *code,
			 struct jit_wire_record *record, struct jit_tables *tables)
{
	struct v8_name name = parse_v8_name(code);
	struct jit_str own = script_of(code), last = own, as_written = own;
	uint64_t base = code->addr + dump->line_bias;
	struct jit_cursor *in = &record->rows;
	struct jit_row *rows = tables->rows.at;
	bool spoiled = false;

	/* The prologue has no row. It belongs to the line that the function starts on. */
	rows[tables->rows.count++] = (struct jit_row){
		.file = own, .line = own.size ? name.line : 0, .column = name.column,
		.position = JIT_NONE,
	};

	for (uint64_t i = 0; i < record->nr_rows; i++) {
		struct jit_row row = { .offset = jit_cursor__u64(in) - base, .position = JIT_NONE };

		row.line = jit_cursor__u32(in);
		row.column = jit_cursor__u32(in);
		row.file = i + 1 < record->nr_rows ? read_v8_file(in, base) :
			   read_last_v8_file(in, spoiled ? as_written.size : 0);
		if (!jit_cursor__ok(in))
			return -EINVAL;
		if (jit_str__equal(row.file, jit_str("\xff")))
			row.file = last;
		if (i && jit_str__equal(row.file, as_written)) {
			row.file = last;
		} else {
			as_written = row.file;
			spoiled = is_spoiled(row.file);
			if (spoiled && repair_file(dump, own, &row.file))
				return -ENOMEM;
		}
		last = row.file;
		rows[tables->rows.count++] = row;

		/* The rows of baseline code count bytecode, so all that is known is where it starts. */
		if (name.is_baseline) {
			row.offset = 0;
			tables->rows.count = 1;
			rows[0] = rows[0].line ? rows[0] : row;
			break;
		}
	}
	urls_to_paths(tables);
	return 0;
}
