// SPDX-License-Identifier: GPL-2.0
/* Mends the line tables in V8's dumps. */
#include "v8-sources.h"

/* Node 20 frees a script's name before it writes it, and malloc overwrites this much of it. */
#define V8_SPOILED_BYTES 16
/* In @dump->script_codes, for a key that several scripts have. */
#define SEVERAL_SCRIPTS (JIT_NONE - 1)

bool jit_v8__wrote(const struct jit_dump *dump)
{
	return dump->wire.header.signature == JIT_WIRE_SIGNED_V8;
}

/* The name that V8 gave it, whatever a source map has made of that since. */
static struct jit_str logged_name(const struct jit_code *code)
{
	const struct jit_dump *dump = (const struct jit_dump *)code->source;
	const struct jit_v8_sources *sources = (const struct jit_v8_sources *)dump->supplement;

	return sources ? sources->logged_names[code - dump->codes.at] : jit_code__name(code);
}

static struct jit_v8_name name_of(const struct jit_code *code)
{
	struct jit_v8_name name;

	jit_v8_name__parse(&name, logged_name(code));
	return name;
}

static struct jit_str script_of(const struct jit_code *code)
{
	return name_of(code).script;
}

static struct jit_str unspoiled_part(struct jit_str file)
{
	size_t lost = jit_min(file.size, V8_SPOILED_BYTES);

	return (struct jit_str){ file.data + lost, file.size - lost };
}

static bool is_spoiled(struct jit_str file)
{
	for (size_t at = 0, size; at < jit_min(file.size, V8_SPOILED_BYTES); at += size) {
		size = jit_utf8_size(jit_str__after(file, at));
		if (!size || (uint8_t)file.data[at] < ' ')
			return true;
	}
	return false;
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

/*
 * The last name of a table is followed only by padding, so it ends at its last byte that is not
 * zero. But a short name is spoiled whole, and may itself end in zeros. It is then taken to be as
 * long as the spoiled name of the row before, which had @previous bytes.
 */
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

/* Reads the rows of a table one by one. Set @in, @left and @base; the rest starts as zeros. */
struct v8_rows {
	struct jit_cursor in;
	uint64_t left, base;
	struct jit_row row;	/* its file is as it was written */
	bool is_spoiled;
};

static bool next_row(struct v8_rows *rows)
{
	struct jit_row *row = &rows->row;
	struct jit_str file;

	if (!rows->left)
		return false;
	row->offset = jit_cursor__u64(&rows->in) - rows->base;
	row->line = jit_cursor__u32(&rows->in);
	row->column = jit_cursor__u32(&rows->in);
	row->position = JIT_NONE;
	file = --rows->left ? read_v8_file(&rows->in, rows->base) :
			      read_last_v8_file(&rows->in, rows->is_spoiled ? row->file.size : 0);
	if (!jit_cursor__ok(&rows->in))
		return false;
	if (!jit_str__equal(file, row->file) && !jit_str__equal(file, jit_str("\xff"))) {
		row->file = file;
		rows->is_spoiled = is_spoiled(file);
	}
	return true;
}

/*
 * Gives the entry of the index for what is left of the name @file when it is spoiled: its size and
 * its end. With a @line, the entry is for the scripts of that kind that have code at that place.
 */
static int find_entry(struct jit_dump *dump, struct jit_str file, uint32_t line, uint32_t column,
		      uint32_t **entry)
{
	struct jit_str rest = unspoiled_part(file);
	const uint64_t head[] = { file.size, line, column };
	struct jit_buf key = { 0 };
	int added = -ENOMEM;
	uint32_t id;

	jit_buf__bytes(&key, head, sizeof(head));
	jit_buf__bytes(&key, rest.data, rest.size);
	if (!key.failed && jit_array__reserve(&dump->script_codes, 1))
		added = jit_intern__add(&dump->script_keys,
					(struct jit_str){ (char *)key.data, key.size }, &id);
	jit_buf__free(&key);
	if (added < 0)
		return added;
	if (added)
		dump->script_codes.at[dump->script_codes.count++] = JIT_NONE;
	*entry = &dump->script_codes.at[id];
	return 0;
}

static int note_script(struct jit_dump *dump, uint32_t code, struct jit_str script, uint32_t line,
		       uint32_t column)
{
	uint32_t *entry;

	if (find_entry(dump, script, line, column, &entry))
		return -ENOMEM;
	if (*entry == JIT_NONE)
		*entry = code;
	else if (*entry != SEVERAL_SCRIPTS && !jit_str__equal(script, script_of(&dump->codes.at[*entry])))
		*entry = SEVERAL_SCRIPTS;
	return 0;
}

/* Baseline code inlines nothing, so every row of its table is a place in its own script. */
static int note_places(struct jit_dump *dump, uint32_t index)
{
	const struct jit_code *code = &dump->codes.at[index];
	struct jit_v8_name name = name_of(code);
	struct jit_wire_record record;
	struct v8_rows rows;
	int err = note_script(dump, index, name.script, name.line, name.column);

	if (name.tier != JIT_TIER_BASELINE ||
	    !jit_dump__reread(dump, dump->described.at[index].tables[JIT_TABLE_LINES], JIT_WIRE_LINES,
			      &record))
		return err;
	rows = (struct v8_rows){
		.in = record.rows, .left = record.nr_rows, .base = code->addr + dump->line_bias,
	};
	while (!err && next_row(&rows))
		err = note_script(dump, index, name.script, rows.row.line, rows.row.column);
	return err;
}

static bool is_in_a_users_script(const struct jit_code *code)
{
	struct jit_v8_name name;

	return code->name && jit_v8_name__parse(&name, logged_name(code)) && name.line &&
	       name.script.size && !jit_str__starts(name.script, "node:");
}

/* Only scripts that a spoiled name cannot tell apart need their places in the index. */
static int index_scripts(struct jit_dump *dump)
{
	uint32_t *entry;
	int err = 0;

	for (uint32_t i = 0; i < dump->codes.count && !err; i++) {
		if (is_in_a_users_script(&dump->codes.at[i]))
			err = note_script(dump, i, script_of(&dump->codes.at[i]), 0, 0);
	}
	for (uint32_t i = 0; i < dump->codes.count && !err; i++) {
		if (!is_in_a_users_script(&dump->codes.at[i]))
			continue;
		err = find_entry(dump, script_of(&dump->codes.at[i]), 0, 0, &entry);
		if (!err && *entry == SEVERAL_SCRIPTS)
			err = note_places(dump, i);
	}
	return err;
}

/*
 * The names of functions hold their scripts' whole names. If several of those fit the spoiled name
 * in @row, its line and column decide. If they do not, the row says that it has no line.
 */
static int repair_file(struct jit_dump *dump, struct jit_row *row)
{
	const struct jit_v8_sources *sources = (const struct jit_v8_sources *)dump->supplement;
	int err = dump->script_codes.count ? 0 : index_scripts(dump);
	uint32_t *entry;

	/* A part of the dump does not show all the scripts that fit. Without V8's log, all is needed. */
	if (dump->catalog && !(sources && sources->files.count))
		dump->catalog->is_read_whole = true;
	if (!err)
		err = find_entry(dump, row->file, 0, 0, &entry);
	if (!err && *entry == SEVERAL_SCRIPTS)
		err = find_entry(dump, row->file, row->line, row->column, &entry);
	if (err)
		return err;
	if (*entry < SEVERAL_SCRIPTS && !dump->has_gaps && !dump->passages.is_partial) {
		row->file = script_of(&dump->codes.at[*entry]);
	} else {
		row->file = jit_str("");
		row->line = row->column = 0;
	}
	return 0;
}

int jit_v8__decode_lines(struct jit_dump *dump, const struct jit_code *code,
			 struct jit_wire_record *record, struct jit_tables *tables)
{
	struct jit_v8_name name = name_of(code);
	struct v8_rows rows = {
		.in = record->rows, .left = record->nr_rows, .base = code->addr + dump->line_bias,
		.row.file = name.script,
	};

	/* The rows of baseline code count bytecode, and nothing tells where its machine code is. */
	if (name.tier == JIT_TIER_BASELINE)
		return 0;
	/* The prologue has no row. It belongs to the line that the function starts on. */
	tables->rows.at[tables->rows.count++] = (struct jit_row){
		.file = name.script, .line = name.script.size ? name.line : 0, .column = name.column,
		.position = JIT_NONE,
	};
	while (next_row(&rows)) {
		struct jit_row *row = &tables->rows.at[tables->rows.count++];

		*row = rows.row;
		if (rows.is_spoiled && repair_file(dump, row))
			return -ENOMEM;
	}
	if (!jit_cursor__ok(&rows.in))
		return -EINVAL;
	return dump->supplement ?
	       jit_v8_sources__trace_rows((struct jit_v8_sources *)dump->supplement, tables) : 0;
}
