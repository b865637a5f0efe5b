// SPDX-License-Identifier: GPL-2.0
/* Parses a jitdump file. What its records mean is left to jit/logs/dump.c. */
#include "jit/logs/wire.h"

#define NEWEST_VERSION 2
#define LOAD_FIELDS_SIZE 40
#define LOAD_ADDR_AT 16
#define LOAD_CODE_SIZE_AT 24
/* How many tables may stand between a point of recovery and the load that confirms it. */
#define RESYNC_TABLES 4
/* From a table to its load, in nanoseconds. */
#define MAX_LOAD_DELAY 60000000000ULL
/* How many times its stated size V8's line table may run on. This keeps reading linear. */
#define MAX_UNDERSTATEMENT 8

static bool fail(struct jit_wire *wire, const char *fault)
{
	wire->fault = fault;
	return false;
}

bool jit_wire__open(struct jit_wire *wire, const void *data, size_t size)
{
	struct jit_cursor in = jit_cursor(data, size, false);
	struct jit_wire_header *header = &wire->header;
	uint32_t magic = jit_cursor__u32(&in);

	in.swap = magic != JIT_WIRE_MAGIC;
	*wire = (struct jit_wire){ .file = jit_cursor(data, size, in.swap) };
	header->version = jit_cursor__u32(&in);
	header->size = jit_cursor__u32(&in);
	header->machine = jit_cursor__u32(&in);
	header->signature = jit_cursor__u32(&in);
	header->pid = jit_cursor__u32(&in);
	header->time = jit_cursor__u64(&in);
	header->flags = jit_cursor__u64(&in);

	if (!size)
		return fail(wire, "is empty");
	if (in.swap && __builtin_bswap32(magic) != JIT_WIRE_MAGIC)
		return fail(wire, "is not a jitdump file");
	if (!jit_cursor__ok(&in) || header->size > size)
		return fail(wire, "ends inside its header");
	if (header->version > NEWEST_VERSION)
		return fail(wire, "is of a newer version than 2");
	/* Mono gives the size of a pointer as that of its header, which has all the usual fields. */
	wire->offset = jit_max(header->size, JIT_WIRE_HEADER_SIZE);
	return true;
}

static void read_load(struct jit_cursor *in, struct jit_wire_record *load)
{
	load->pid = jit_cursor__u32(in);
	load->tid = jit_cursor__u32(in);
	load->vma = jit_cursor__u64(in);
	load->addr = jit_cursor__u64(in);
	load->code_size = jit_cursor__u64(in);
	load->index = jit_cursor__u64(in);
	load->name = jit_cursor__string(in);
	load->code = jit_cursor__take(in, load->code_size);
}

static void read_move(struct jit_cursor *in, struct jit_wire_record *move)
{
	move->pid = jit_cursor__u32(in);
	move->tid = jit_cursor__u32(in);
	move->vma = jit_cursor__u64(in);
	move->old_addr = jit_cursor__u64(in);
	move->addr = jit_cursor__u64(in);
	move->code_size = jit_cursor__u64(in);
	move->index = jit_cursor__u64(in);
}

static void read_unload(struct jit_cursor *in, struct jit_wire_record *unload)
{
	unload->pid = jit_cursor__u32(in);
	unload->tid = jit_cursor__u32(in);
	unload->addr = jit_cursor__u64(in);
}

static void read_lines(struct jit_cursor *in, struct jit_wire_record *lines)
{
	lines->addr = jit_cursor__u64(in);
	lines->nr_rows = jit_cursor__u64(in);
	lines->rows = *in;
	jit_cursor__items(in, lines->nr_rows, JIT_WIRE_ROW_SIZE + 1);
}

static void read_inlines(struct jit_cursor *in, struct jit_wire_record *inlines)
{
	uint64_t nr_positions;

	inlines->addr = jit_cursor__u64(in);
	inlines->nr_rows = jit_cursor__u64(in);
	nr_positions = jit_cursor__u64(in);
	inlines->nr_strings = jit_cursor__u64(in);
	inlines->rows = jit_cursor__items(in, inlines->nr_rows, 2 * sizeof(uint32_t));
	inlines->positions = jit_cursor__items(in, nr_positions, JIT_WIRE_POSITION_SIZE);
	inlines->strings = *in;
	jit_cursor__take(in, inlines->nr_strings);
}

static void read_unwinding(struct jit_cursor *in, struct jit_wire_record *unwinding)
{
	uint64_t size = jit_cursor__u64(in);

	unwinding->hdr_size = jit_cursor__u64(in);
	unwinding->mapped_size = jit_cursor__u64(in);
	unwinding->unwinding = jit_cursor__items(in, size, 1);
}

static void read_late_lines(struct jit_cursor *in, struct jit_wire_record *lines)
{
	lines->addr = jit_cursor__u64(in);
	lines->nr_rows = jit_cursor__u64(in);
	lines->previous = jit_cursor__u64(in);
	jit_cursor__u64(in);	/* the writer's own bookkeeping */
	lines->rows = *in;
	jit_cursor__items(in, lines->nr_rows, JIT_WIRE_ROW_SIZE + 1);
}

static void read_tier(struct jit_cursor *in, struct jit_wire_record *tier)
{
	tier->addr = jit_cursor__u64(in);
	tier->name = jit_cursor__string(in);
}

static void read_thread(struct jit_cursor *in, struct jit_wire_record *thread)
{
	thread->pid = jit_cursor__u32(in);
	thread->tid = jit_cursor__u32(in);
	thread->stack_start = jit_cursor__u64(in);
	thread->stack_size = jit_cursor__u64(in);
	thread->name = jit_cursor__string(in);
}

static void read_interpreter(struct jit_cursor *in, struct jit_wire_layout *layout)
{
	layout->method_slot = (int32_t)jit_cursor__u32(in);
	layout->bytecode_slot = (int32_t)jit_cursor__u32(in);
	layout->method_register = jit_cursor__u32(in);
	layout->bytecode_register = jit_cursor__u32(in);
}

static void read_methods(struct jit_cursor *in, struct jit_wire_record *methods)
{
	methods->since = jit_min(jit_cursor__u64(in), methods->time);
	methods->nr_rows = jit_cursor__u32(in);
	methods->name = jit_cursor__string(in);
	methods->rows = *in;
	jit_cursor__items(in, methods->nr_rows, JIT_WIRE_METHOD_SIZE + 1);
}

static void read_methods_end(struct jit_cursor *in, struct jit_wire_record *end)
{
	end->since = jit_cursor__left(in) ? jit_min(jit_cursor__u64(in), end->time) : end->time;
}

/* Returns what is wrong with the record, or NULL. */
static const char *read_body(struct jit_wire_record *record)
{
	struct jit_cursor in = record->body;
	const char *fault = NULL;

	switch (record->id) {
	case JIT_WIRE_LOAD:
		read_load(&in, record);
		fault = "has a load whose name or code overruns its record";
		break;
	case JIT_WIRE_MOVE:
		read_move(&in, record);
		fault = "has a move record that is too short";
		break;
	case JIT_WIRE_UNLOAD:
		read_unload(&in, record);
		fault = "has an unload record that is too short";
		break;
	case JIT_WIRE_LINES:
		read_lines(&in, record);
		fault = "has a line table that overruns its record";
		break;
	case JIT_WIRE_INLINES:
		read_inlines(&in, record);
		fault = "has a table of inlined calls that overruns its record";
		break;
	case JIT_WIRE_UNWINDING:
		read_unwinding(&in, record);
		fault = "has unwinding data that overruns its record";
		break;
	case JIT_WIRE_LATE_LINES:
		read_late_lines(&in, record);
		fault = "has late lines that overrun their record";
		break;
	case JIT_WIRE_TIER:
		read_tier(&in, record);
		fault = "has a tier that overruns its record";
		break;
	case JIT_WIRE_THREAD:
		read_thread(&in, record);
		fault = "has a thread's name that overruns its record";
		break;
	case JIT_WIRE_INTERPRETER:
		read_interpreter(&in, &record->layout);
		fault = "has an interpreter record that is too short";
		break;
	case JIT_WIRE_METHODS:
		read_methods(&in, record);
		fault = "has methods that overrun their record";
		break;
	case JIT_WIRE_METHODS_END:
		read_methods_end(&in, record);
		fault = "has an end of methods that is too short";
		break;
	default:
		break;
	}
	return jit_cursor__ok(&in) ? NULL : fault;
}

static bool all_zeros(struct jit_cursor in)
{
	size_t size = jit_cursor__left(&in);

	return !size || (in.at && !in.at[0] && !memcmp(in.at, in.at + 1, size - 1));
}

/* Returns the rest of the file from @offset. */
static inline struct jit_cursor read_prefix(const struct jit_wire *wire, uint64_t offset,
					    struct jit_wire_record *record)
{
	struct jit_cursor rest = wire->file, in;

	jit_cursor__take(&rest, offset);
	in = rest;
	record->offset = offset;
	record->id = jit_cursor__u32(&in);
	record->size = jit_cursor__u32(&in);
	record->time = jit_cursor__u64(&in);
	record->body = jit_cursor__items(&in, (uint64_t)record->size - JIT_WIRE_PREFIX_SIZE, 1);
	return rest;
}

/* V8 follows a line table with the unwinding record or the load of its code. */
static bool may_follow_lines(const struct jit_wire *wire, uint64_t offset, uint64_t time)
{
	struct jit_wire_record next;

	read_prefix(wire, offset, &next);
	return (next.id == JIT_WIRE_UNWINDING || next.id == JIT_WIRE_LOAD) &&
	       next.size >= JIT_WIRE_PREFIX_SIZE && next.time - time < MAX_LOAD_DELAY;
}

/*
 * The V8 of node 26 and of Deno can misstate the size of a line table that names several scripts,
 * either way. The next record then starts after the last row and its padding, which is shorter than
 * a word.
 */
static void mend_v8_lines(const struct jit_wire *wire, struct jit_wire_record *lines)
{
	struct jit_cursor rows = lines->rows;
	struct jit_wire_row row = { 0 };

	if (may_follow_lines(wire, lines->offset + lines->size, lines->time))
		return;
	rows.end += jit_min(wire->file.end - rows.end, (uint64_t)lines->size * MAX_UNDERSTATEMENT);
	for (uint64_t i = 0; i < lines->nr_rows; i++) {
		if (!jit_wire__row(&rows, &row))
			return;
	}
	for (size_t padding = 0; padding < sizeof(uint64_t) && jit_cursor__left(&rows); padding++) {
		uint32_t size = rows.at - wire->file.at - lines->offset;

		if (may_follow_lines(wire, lines->offset + size, lines->time)) {
			lines->size = size;
			lines->body.end = lines->rows.end = rows.at;
			return;
		}
		jit_cursor__u8(&rows);
	}
}

/* A second engine in the process that appends to the file begins with a header of its own. */
static bool skip_header(struct jit_wire *wire)
{
	struct jit_cursor rest = wire->file;
	struct jit_wire second;

	jit_cursor__take(&rest, wire->offset);
	if (!jit_wire__open(&second, rest.at, jit_cursor__left(&rest)))
		return false;
	wire->offset += second.offset;
	return true;
}

bool jit_wire__next(struct jit_wire *wire, struct jit_wire_record *record)
{
	struct jit_cursor rest = read_prefix(wire, wire->offset, record);

	wire->fault = NULL;
	while (record->id == JIT_WIRE_MAGIC && skip_header(wire))
		rest = read_prefix(wire, wire->offset, record);
	if (!jit_cursor__ok(&record->body)) {
		/* libjitdump writes a record's size last, so it may have been killed before. */
		if (!record->size &&
		    (wire->header.signature == JIT_WIRE_SIGNED_LIBJITDUMP || all_zeros(rest)))
			return false;
		if (record->size < JIT_WIRE_PREFIX_SIZE &&
		    jit_cursor__left(&rest) >= JIT_WIRE_PREFIX_SIZE)
			return fail(wire, "has a record of an impossible size");
		return fail(wire, "ends inside a record");
	}
	jit_cursor__prefetch(&rest, record->size);
	wire->fault = read_body(record);
	if (wire->fault)
		return false;
	if (record->id == JIT_WIRE_LINES && wire->header.signature == JIT_WIRE_SIGNED_V8)
		mend_v8_lines(wire, record);
	wire->offset += record->size;
	return true;
}

bool jit_wire__lost_load(const struct jit_wire *wire, struct jit_wire_record *load)
{
	struct jit_cursor in = read_prefix(wire, wire->offset, load);

	jit_cursor__take(&in, JIT_WIRE_PREFIX_SIZE + LOAD_ADDR_AT);
	load->addr = jit_cursor__u64(&in);
	return load->id == JIT_WIRE_LOAD && jit_cursor__ok(&in);
}

/* Whether the sizes of a load add up exactly. This takes constant time: it is tried at each byte. */
static bool is_exact_load(struct jit_cursor body)
{
	struct jit_cursor fields = jit_cursor__items(&body, 1, LOAD_FIELDS_SIZE);
	uint64_t code_size;

	jit_cursor__take(&fields, LOAD_CODE_SIZE_AT);
	code_size = jit_cursor__u64(&fields);
	if (!code_size || jit_add_capped(code_size, 2) > jit_cursor__left(&body))
		return false;
	jit_cursor__take(&body, jit_cursor__left(&body) - code_size - 2);
	return jit_cursor__u8(&body) && !jit_cursor__u8(&body);
}

static bool leads_to_a_load(const struct jit_wire *wire, uint64_t offset)
{
	struct jit_wire_record record;

	for (int tables = 0; tables <= RESYNC_TABLES; tables++) {
		read_prefix(wire, offset, &record);
		if (!jit_cursor__ok(&record.body))
			return false;
		if (record.id == JIT_WIRE_LOAD)
			return is_exact_load(record.body);
		if ((record.id != JIT_WIRE_LINES && record.id != JIT_WIRE_UNWINDING &&
		     record.id != JIT_WIRE_INLINES && record.id != JIT_WIRE_TIER) ||
		    read_body(&record))
			return false;
		offset += record.size;
	}
	return false;
}

bool jit_wire__resync(struct jit_wire *wire)
{
	while (++wire->offset < jit_cursor__left(&wire->file)) {
		if (leads_to_a_load(wire, wire->offset))
			return true;
	}
	return false;
}

bool jit_wire__row(struct jit_cursor *rows, struct jit_wire_row *row)
{
	struct jit_str file;

	row->addr = jit_cursor__u64(rows);
	row->line = jit_cursor__u32(rows);
	row->discriminator = jit_cursor__u32(rows);
	file = jit_cursor__string(rows);
	/* The name "\xff" repeats the one before. */
	if (file.size != 1 || file.data[0] != '\xff')
		row->file = file;
	return jit_cursor__ok(rows);
}

bool jit_wire__method(struct jit_cursor *rows, struct jit_wire_method *method)
{
	uint32_t nr_lines;

	method->id = jit_cursor__u64(rows);
	method->bytecodes = jit_cursor__u64(rows);
	method->size = jit_cursor__u32(rows);
	nr_lines = jit_cursor__u32(rows);
	method->lines = jit_cursor__items(rows, nr_lines, JIT_WIRE_METHOD_LINE_SIZE);
	method->name = jit_cursor__string(rows);
	return jit_cursor__ok(rows);
}

uint32_t jit_wire_method__line(const struct jit_wire_method *method, uint64_t offset)
{
	size_t low = 0, high = jit_cursor__left(&method->lines) / JIT_WIRE_METHOD_LINE_SIZE;
	uint32_t line = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct jit_cursor entry = method->lines;

		jit_cursor__items(&entry, middle, JIT_WIRE_METHOD_LINE_SIZE);
		if (jit_cursor__u16(&entry) > offset) {
			high = middle;
		} else {
			line = jit_cursor__u16(&entry);
			low = middle + 1;
		}
	}
	return line;
}
