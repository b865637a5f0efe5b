// SPDX-License-Identifier: GPL-2.0
/* Decodes the line table and the inlined calls of some code in a dump. */
#include <inttypes.h>

#include "dump.h"
#include "urls.h"

/* Going in and out of deep calls, a small table could ask for any amount of DWARF and of time. */
#define SPARE_CALLS (1 << 18)
#define MAX_CALLS_PER_ROW 64
#define MAX_TEXT_PER_ROW 4096

struct jit_row jit_row__from_wire(const struct jit_wire_row *wire, uint64_t base)
{
	/* Erlang's first row lies before the function, and holds until the second. */
	return (struct jit_row){
		.offset = jit_sub_capped(wire->addr, base),
		.file = wire->file,
		.line = wire->line,
		.discriminator = wire->discriminator,
		.position = JIT_NONE,
	};
}

/* The decoders return -EINVAL for a damaged table, and -E2BIG for one past a limit. */

static int decode_lines(struct jit_dump *dump, const struct jit_code *code,
			struct jit_wire_record *record, struct jit_tables *tables)
{
	const struct jit_runtime *runtime = dump->source.runtime;
	struct jit_wire_row wire = { .file = jit_str("") };
	uint64_t base = code->addr + dump->line_bias;

	if (runtime && runtime->decode_lines)
		return runtime->decode_lines(dump, code, record, tables);
	for (uint64_t i = 0; i < record->nr_rows; i++) {
		if (!jit_wire__row(&record->rows, &wire))
			return -EINVAL;
		tables->rows.at[tables->rows.count++] = jit_row__from_wire(&wire, base);
	}
	return jit_dump__add_late_lines(dump, code, tables);
}

static int read_positions(struct jit_wire_record *record, struct jit_tables *tables)
{
	struct jit_cursor *in = &record->positions;
	JIT_ARRAY(struct jit_str) strings = { 0 };
	int err = 0;

	if (record->nr_strings > JIT_MAX_ROWS ||
	    jit_cursor__left(in) / JIT_WIRE_POSITION_SIZE > JIT_MAX_ROWS)
		return -E2BIG;
	for (uint64_t i = 0; i < record->nr_strings && !err; i++)
		err = jit_array__push(&strings, jit_cursor__string(&record->strings));
	while (!err && jit_cursor__left(in)) {
		struct jit_position position = { .caller = jit_cursor__u32(in), .depth = JIT_NONE };
		uint32_t function = jit_cursor__u32(in), file = jit_cursor__u32(in);

		position.first_line = jit_cursor__u32(in);
		jit_cursor__u32(in);	/* the function's first column */
		position.line = jit_cursor__u32(in);
		position.column = jit_cursor__u32(in);
		if (!jit_cursor__ok(&record->strings) || function >= strings.count ||
		    (file != JIT_NONE && file >= strings.count)) {
			err = -EINVAL;
			break;
		}
		position.function = strings.at[function];
		position.file = file == JIT_NONE ? jit_str("") : strings.at[file];
		err = position.function.size > JIT_MAX_NAME ? -E2BIG :
		      jit_array__push(&tables->positions, position);
	}
	jit_array__free(&strings);
	return err;
}

/* Callers may come later in the table, and in a damaged one they may form a loop. */
static int measure_depth(struct jit_tables *tables, uint32_t index)
{
	struct jit_position *positions = tables->positions.at;
	uint32_t depth = 0, at = index;

	for (; positions[at].depth == JIT_NONE && positions[at].caller != JIT_NONE; depth++) {
		at = positions[at].caller;
		if (at >= tables->positions.count)
			return -EINVAL;
		if (depth > JIT_MAX_INLINE_DEPTH)
			return -E2BIG;
	}
	if (positions[at].depth == JIT_NONE)
		positions[at].depth = 0;
	depth += positions[at].depth;
	if (depth > JIT_MAX_INLINE_DEPTH)
		return -E2BIG;
	for (; index != at; index = positions[index].caller)
		positions[index].depth = depth--;
	return 0;
}

static int decode_inlines(struct jit_wire_record *record, struct jit_tables *tables)
{
	int err = read_positions(record, tables);

	for (uint32_t i = 0; i < tables->positions.count && !err; i++)
		err = measure_depth(tables, i);
	while (!err && jit_cursor__left(&record->rows)) {
		struct jit_row row = { .offset = jit_cursor__u32(&record->rows), .file = jit_str("") };

		row.position = jit_cursor__u32(&record->rows);
		if (row.position < tables->positions.count) {
			row.file = tables->positions.at[row.position].file;
			row.line = tables->positions.at[row.position].line;
			row.column = tables->positions.at[row.position].column;
		} else if (row.position != JIT_NONE) {
			return -EINVAL;
		}
		tables->rows.at[tables->rows.count++] = row;
	}
	return err;
}

/* Counts the names that writing the positions looks up, and the calls that tidied rows enter. */
static bool is_too_costly(const struct jit_tables *tables)
{
	const struct jit_position *positions = tables->positions.at;
	uint64_t limit = SPARE_CALLS + (uint64_t)MAX_CALLS_PER_ROW * tables->rows.count;
	uint64_t calls = 0, text = 0;
	uint32_t before = JIT_NONE, deepest = 0;

	jit_array__for_each(position, &tables->positions) {
		text += position->function.size + position->file.size;
		deepest = jit_max(deepest, position->depth);
	}
	if (text / MAX_TEXT_PER_ROW > SPARE_CALLS + (uint64_t)tables->rows.count)
		return true;
	if (deepest < MAX_CALLS_PER_ROW)
		return false;
	for (uint32_t i = 0; i < tables->rows.count && calls <= limit; i++) {
		uint32_t at = tables->rows.at[i].position;

		/* Climb from both rows to the call that they share. */
		while (at != before && at != JIT_NONE) {
			if (before != JIT_NONE && positions[before].depth > positions[at].depth) {
				before = positions[before].caller;
				continue;
			}
			calls++;
			at = positions[at].caller;
		}
		before = tables->rows.at[i].position;
	}
	return calls > limit;
}

static int urls_to_paths(struct jit_tables *tables, struct jit_texts *texts)
{
	struct jit_str url = { 0 }, path = { 0 };
	int err = 0;

	jit_array__for_each(position, &tables->positions) {
		if (jit_url__to_path(&position->file, texts) ||
		    jit_url__drop_source(&position->function, texts))
			return -ENOMEM;
	}
	for (uint32_t i = 0; i < tables->rows.count && !err; i++) {
		struct jit_str *file = &tables->rows.at[i].file;

		if (!jit_str__starts(*file, "file:") && !jit_str__starts(*file, "data:"))
			continue;
		if (!jit_str__equal(*file, url)) {
			url = path = *file;
			err = jit_url__to_path(&path, texts);
		}
		*file = path;
	}
	return err;
}

static int finish_table(struct jit_dump *dump, const struct jit_code *code, struct jit_tables *tables)
{
	int err = jit_tables__tidy(tables, code->size);

	if (!err && tables->positions.count && is_too_costly(tables))
		err = -E2BIG;
	return err ? err : urls_to_paths(tables, &dump->source.texts);
}

static int ask_supplement(struct jit_dump *dump, const struct jit_code *code,
			  struct jit_tables *tables)
{
	int err = dump->supplement->decode(dump->supplement, code, tables);

	if (!err)
		err = finish_table(dump, code, tables);
	if (err)
		tables->rows.count = tables->positions.count = 0;
	return err == -ENOMEM ? err : 0;
}

static int decode_table(struct jit_dump *dump, const struct jit_code *code, uint64_t offset,
			uint32_t id, struct jit_tables *tables, struct jit_diag *diag)
{
	struct jit_wire_record record;
	int err;

	if (!jit_dump__reread(dump, offset, id, &record))
		return 0;
	if (record.nr_rows > JIT_MAX_ROWS)
		err = -E2BIG;
	else if (!jit_array__reserve(&tables->rows, record.nr_rows + 1))
		err = -ENOMEM;
	else if (id == JIT_WIRE_INLINES)
		err = decode_inlines(&record, tables);
	else
		err = decode_lines(dump, code, &record, tables);
	if (!err)
		err = finish_table(dump, code, tables);
	if (err != -EINVAL && err != -E2BIG)
		return err;

	tables->rows.count = tables->positions.count = 0;
	if (!dump->has_bad_table && diag) {
		jit_diag__warn(diag, "table-damaged",
			       "%s: the table at byte %" PRIu64 " %s; such tables are left out",
			       dump->source.file.path, offset, err == -EINVAL ? "is damaged" :
			       "is past the limit of 4,194,304 rows, 1,024 nested calls, 64 calls entered per row or 1 MiB for a name");
		dump->has_bad_table = true;
	}
	return 0;
}

int jit_dump__decode(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag)
{
	struct jit_dump *dump = (struct jit_dump *)code->source;
	const struct jit_described *described = &dump->described.at[code - dump->codes.at];
	struct jit_wire_record record;
	int err;

	tables->tier = jit_dump__tier(dump, code);
	if (jit_dump__reread(dump, described->unwinding, JIT_WIRE_UNWINDING, &record)) {
		tables->unwinding = record.body;
		tables->unwinding_is_own = code == dump->codes.at ||
					   described[-1].unwinding != described->unwinding;
	}
	if (dump->supplement)
		err = ask_supplement(dump, code, tables);
	else
		err = decode_table(dump, code, described->tables[JIT_TABLE_INLINES], JIT_WIRE_INLINES,
				   tables, diag);
	if (!err && !tables->rows.count) {
		tables->positions.count = 0;
		err = decode_table(dump, code, described->tables[JIT_TABLE_LINES], JIT_WIRE_LINES,
				   tables, diag);
	}
	return err;
}
