// SPDX-License-Identifier: GPL-2.0
#include "records.h"

void jit_listing__header(struct jit_listing *out, const struct jit_wire *wire)
{
	const struct jit_wire_header *header = &wire->header;
	bool little = wire->file.swap != JIT_HOST_IS_LITTLE;
	bool counter = header->flags & JIT_WIRE_ARCH_TIMESTAMP;

	jit_listing__begin(out, "header");
	jit_listing__number(out, "offset", 0);
	jit_listing__number(out, "timestamp", header->time);
	jit_listing__number(out, "version", header->version);
	jit_listing__number(out, "pid", header->pid);
	jit_listing__number(out, "elf_mach", header->machine);
	jit_listing__hex(out, "pad1", header->signature);
	jit_listing__hex(out, "flags", header->flags);
	jit_listing__text(out, "clock", jit_str(counter ? "counter" : "monotonic"));
	jit_listing__text(out, "byte_order", jit_str(little ? "little" : "big"));
	jit_listing__end(out);
}

static void list_thread(struct jit_listing *out, const struct jit_wire_record *record)
{
	jit_listing__number(out, "pid", record->pid);
	jit_listing__number(out, "tid", record->tid);
}

static void list_code(struct jit_listing *out, const struct jit_wire_record *record)
{
	list_thread(out, record);
	jit_listing__number(out, "index", record->index);
	if (out->json || record->vma != record->addr)
		jit_listing__hex(out, "vma", record->vma);
	jit_listing__hex(out, "address", record->addr);
	jit_listing__number(out, "size", record->code_size);
}

static void list_load(struct jit_listing *out, const struct jit_wire_record *load)
{
	list_code(out, load);
	jit_listing__text(out, "name", load->name);
}

static void list_move(struct jit_listing *out, const struct jit_wire_record *move)
{
	list_code(out, move);
	jit_listing__hex(out, "old_address", move->old_addr);
}

static void list_unload(struct jit_listing *out, const struct jit_wire_record *unload)
{
	list_thread(out, unload);
	jit_listing__hex(out, "address", unload->addr);
}

static void list_lines(struct jit_listing *out, const struct jit_wire_record *lines)
{
	struct jit_cursor rows = lines->rows;
	struct jit_wire_row row = { .file = jit_str("") };

	jit_listing__hex(out, "address", lines->addr);
	jit_listing__number(out, "nr_rows", lines->nr_rows);
	if (!out->details)
		return;
	jit_listing__begin_list(out, "rows");
	for (uint64_t i = 0; i < lines->nr_rows && !out->err && jit_wire__row(&rows, &row); i++) {
		jit_listing__begin_item(out, "row");
		jit_listing__hex(out, "address", row.addr);
		jit_listing__number(out, "line", row.line);
		jit_listing__number(out, "discriminator", row.discriminator);
		jit_listing__text(out, "file", row.file);
		jit_listing__end_item(out);
	}
	jit_listing__end_list(out);
}

/* Lists items that consist of 32-bit fields with these @keys. Indices use -1 for "none". */
static void list_items(struct jit_listing *out, const char *type, struct jit_cursor items,
		       const char *const *keys)
{
	while (jit_cursor__left(&items)) {
		jit_listing__begin_item(out, type);
		for (const char *const *key = keys; *key; key++)
			jit_listing__signed(out, *key, (int32_t)jit_cursor__u32(&items));
		jit_listing__end_item(out);
	}
	jit_listing__end_list(out);
}

static void list_inlines(struct jit_listing *out, const struct jit_wire_record *inlines)
{
	static const char *const range_keys[] = { "offset", "position", NULL };
	static const char *const position_keys[] = {
		"caller", "name", "file", "function_line", "function_column", "line", "column", NULL,
	};
	struct jit_cursor strings = inlines->strings;

	jit_listing__hex(out, "address", inlines->addr);
	jit_listing__number(out, "nr_ranges", inlines->nr_rows);
	jit_listing__number(out, "nr_positions",
			    jit_cursor__left(&inlines->positions) / JIT_WIRE_POSITION_SIZE);
	jit_listing__number(out, "nr_strings", inlines->nr_strings);
	if (!out->details)
		return;
	jit_listing__begin_list(out, "ranges");
	list_items(out, "range", inlines->rows, range_keys);
	jit_listing__begin_list(out, "positions");
	list_items(out, "position", inlines->positions, position_keys);
	jit_listing__begin_list(out, "strings");
	for (uint64_t i = 0; i < inlines->nr_strings && jit_cursor__left(&strings); i++) {
		jit_listing__begin_item(out, "string");
		jit_listing__number(out, "index", i);
		jit_listing__text(out, "text", jit_cursor__string(&strings));
		jit_listing__end_item(out);
	}
	jit_listing__end_list(out);
}

static void list_unwinding(struct jit_listing *out, const struct jit_wire_record *unwinding)
{
	jit_listing__number(out, "size", jit_cursor__left(&unwinding->unwinding));
	jit_listing__number(out, "hdr_size", unwinding->hdr_size);
	jit_listing__number(out, "mapped_size", unwinding->mapped_size);
}

static void list_tier(struct jit_listing *out, const struct jit_wire_record *tier)
{
	jit_listing__hex(out, "address", tier->addr);
	jit_listing__text(out, "name", tier->name);
}

static void list_thread_name(struct jit_listing *out, const struct jit_wire_record *thread)
{
	list_thread(out, thread);
	jit_listing__hex(out, "stack", thread->stack_start);
	jit_listing__number(out, "stack_size", thread->stack_size);
	jit_listing__text(out, "name", thread->name);
}

static void list_interpreter(struct jit_listing *out, const struct jit_wire_record *record)
{
	jit_listing__signed(out, "method_slot", record->layout.method_slot);
	jit_listing__signed(out, "bytecode_slot", record->layout.bytecode_slot);
	jit_listing__number(out, "method_register", record->layout.method_register);
	jit_listing__number(out, "bytecode_register", record->layout.bytecode_register);
}

static void list_method(struct jit_listing *out, struct jit_wire_method method)
{
	jit_listing__begin_item(out, "method");
	jit_listing__hex(out, "id", method.id);
	jit_listing__hex(out, "bytecodes", method.bytecodes);
	jit_listing__number(out, "size", method.size);
	jit_listing__text(out, "name", method.name);
	jit_listing__begin_list(out, "lines");
	while (jit_cursor__left(&method.lines)) {
		jit_listing__begin_item(out, "  line");
		jit_listing__number(out, "offset", jit_cursor__u16(&method.lines));
		jit_listing__number(out, "line", jit_cursor__u16(&method.lines));
		jit_listing__end_item(out);
	}
	jit_listing__end_list(out);
	jit_listing__end_item(out);
}

static void list_methods(struct jit_listing *out, const struct jit_wire_record *methods)
{
	struct jit_cursor rows = methods->rows;
	struct jit_wire_method method;

	jit_listing__number(out, "since", methods->since);
	jit_listing__number(out, "nr_methods", methods->nr_rows);
	jit_listing__text(out, "file", methods->name);
	if (!out->details)
		return;
	jit_listing__begin_list(out, "methods");
	for (uint64_t i = 0; i < methods->nr_rows && !out->err && jit_wire__method(&rows, &method); i++)
		list_method(out, method);
	jit_listing__end_list(out);
}

static void list_opaque(struct jit_listing *out, const struct jit_wire_record *record)
{
	jit_listing__hex(out, "id", record->id);
	jit_listing__number(out, "record_size", record->size);
}

void jit_listing__record(struct jit_listing *out, const struct jit_wire_record *record)
{
	static const struct kind {
		uint32_t id;
		const char *type;
		void (*list)(struct jit_listing *out, const struct jit_wire_record *record);
	} kinds[] = {
		{ JIT_WIRE_LOAD, "load", list_load },
		{ JIT_WIRE_MOVE, "move", list_move },
		{ JIT_WIRE_LINES, "lines", list_lines },
		{ JIT_WIRE_CLOSE, "close", NULL },
		{ JIT_WIRE_UNWINDING, "unwinding", list_unwinding },
		{ JIT_WIRE_INLINES, "inlines", list_inlines },
		{ JIT_WIRE_UNLOAD, "unload", list_unload },
		{ JIT_WIRE_LATE_LINES, "late_lines", list_lines },
		{ JIT_WIRE_TIER, "tier", list_tier },
		{ JIT_WIRE_THREAD, "thread", list_thread_name },
		{ JIT_WIRE_INTERPRETER, "interpreter", list_interpreter },
		{ JIT_WIRE_METHODS, "methods", list_methods },
		{ JIT_WIRE_METHODS_END, "methods_end", NULL },
		{ JIT_WIRE_GAP, "gap", NULL },
		{ 0, "unknown", list_opaque },
	};
	const struct kind *kind = kinds;

	while (kind->id != record->id && kind < &kinds[JIT_COUNT(kinds) - 1])
		kind++;
	jit_listing__begin(out, kind->type);
	jit_listing__number(out, "offset", record->offset);
	jit_listing__number(out, "timestamp", record->time);
	if (kind->list)
		kind->list(out, record);
	jit_listing__end(out);
}
