// SPDX-License-Identifier: GPL-2.0
/* An image's DWARF entries: units, functions and the calls that were inlined into them. */
#include <dwarf.h>

#include "jit/image/debug_info.h"

enum { ABBREV_UNIT = 1, ABBREV_FUNCTION, ABBREV_ORIGIN, ABBREV_CALL };

static const uint8_t abbreviations[] = {
	/* Without a range on the unit, LLVM, libdw and gdb find no line in it. */
	ABBREV_UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
	DW_AT_name, DW_FORM_strp,
	DW_AT_stmt_list, DW_FORM_sec_offset,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_udata,
	0, 0,
	ABBREV_FUNCTION, DW_TAG_subprogram, DW_CHILDREN_yes,
	DW_AT_name, DW_FORM_strp,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_udata,
	0, 0,
	/* Without a linkage name, GNU addr2line shows the symbol for the innermost frame. */
	ABBREV_ORIGIN, DW_TAG_subprogram, DW_CHILDREN_no,
	DW_AT_name, DW_FORM_strp,
	DW_AT_linkage_name, DW_FORM_strp,
	DW_AT_decl_file, DW_FORM_udata,
	DW_AT_decl_line, DW_FORM_udata,
	DW_AT_inline, DW_FORM_data1,
	0, 0,
	ABBREV_CALL, DW_TAG_inlined_subroutine, DW_CHILDREN_yes,
	DW_AT_abstract_origin, DW_FORM_ref4,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_data4,
	DW_AT_call_file, DW_FORM_udata,
	DW_AT_call_line, DW_FORM_udata,
	DW_AT_call_column, DW_FORM_udata,
	0, 0,
	0,
};

/* An inlined call whose entry is written, but for its size. */
struct open_call {
	uint32_t caller, origin;	/* the position of the call, and the callee's entry */
	uint32_t offset;
	size_t size_at;
};

struct calls {
	struct jit_dwarf *dwarf;
	const struct jit_elf_function *function;
	struct open_call open[JIT_MAX_INLINE_DEPTH];
	uint32_t depth;
};

void jit_dwarf__init(struct jit_dwarf *dwarf, struct jit_target target)
{
	memset(dwarf, 0, sizeof(*dwarf));
	dwarf->address_size = target.address_size;
	dwarf->info.swap = dwarf->line.swap = dwarf->aranges.swap = dwarf->program.swap = target.swap;
}

static uint32_t string_offset(struct jit_dwarf *dwarf, struct jit_dwarf_text *text)
{
	if (text->offset == JIT_NONE) {
		text->offset = dwarf->str.size;
		jit_dwarf__string(&dwarf->str, jit_dwarf__spelling(dwarf, text));
	}
	return text->offset;
}

static void write_origin(struct jit_dwarf *dwarf, struct jit_dwarf_text *name, uint32_t file,
			 uint32_t line)
{
	struct jit_buf *out = &dwarf->info;

	jit_buf__u8(out, ABBREV_ORIGIN);
	jit_buf__u32(out, string_offset(dwarf, name));
	jit_buf__u32(out, name->offset);
	jit_buf__uleb(out, file);
	jit_buf__uleb(out, line);
	jit_buf__u8(out, DW_INL_inlined);
}

/* Writes an abstract entry for each inlined function, and fills @dwarf->places. */
static bool write_origins(struct jit_dwarf *dwarf, const struct jit_tables *tables, size_t unit_at)
{
	dwarf->places.count = 0;
	if (!jit_array__reserve(&dwarf->places, tables->positions.count))
		return false;
	jit_array__for_each(position, &tables->positions) {
		struct jit_dwarf_place place = { .file = jit_dwarf__file(dwarf, position->file) };
		struct jit_dwarf_text *name;

		if (position->depth) {
			name = jit_dwarf__text(dwarf, position->function);
			if (name->origin_unit != dwarf->unit) {
				name->origin_unit = dwarf->unit;
				name->origin = dwarf->info.size - unit_at;
				write_origin(dwarf, name, place.file, position->first_line);
			}
			place.origin = name->origin;
		}
		dwarf->places.at[dwarf->places.count++] = place;
	}
	return true;
}

static void open_call(struct calls *calls, uint32_t offset)
{
	struct open_call *call = &calls->open[calls->depth++];
	const struct jit_position *site = &calls->function->tables->positions.at[call->caller];
	struct jit_dwarf *dwarf = calls->dwarf;
	struct jit_buf *out = &dwarf->info;

	jit_buf__u8(out, ABBREV_CALL);
	jit_buf__u32(out, call->origin);
	jit_buf__address(out, calls->function->vaddr + offset, dwarf->address_size);
	call->offset = offset;
	call->size_at = out->size;
	jit_buf__u32(out, 0);
	jit_buf__uleb(out, dwarf->places.at[call->caller].file);
	jit_buf__uleb(out, site->line);
	jit_buf__uleb(out, site->column);
}

static void close_calls(struct calls *calls, uint32_t depth, uint32_t offset)
{
	while (calls->depth > depth) {
		const struct open_call *call = &calls->open[--calls->depth];

		jit_buf__set_u32(&calls->dwarf->info, call->size_at, offset - call->offset);
		jit_buf__u8(&calls->dwarf->info, 0);
	}
}

/* Sets up the calls that lead to position @at, and returns how many of them are open already. */
static uint32_t enter(struct calls *calls, uint32_t at)
{
	const struct jit_position *positions = calls->function->tables->positions.at;
	uint32_t depth = positions[at].depth;

	for (; depth; depth--, at = positions[at].caller) {
		struct open_call *call = &calls->open[depth - 1];
		uint32_t origin = calls->dwarf->places.at[at].origin;

		if (depth <= calls->depth && call->caller == positions[at].caller &&
		    call->origin == origin)
			break;
		call->caller = positions[at].caller;
		call->origin = origin;
	}
	return depth;
}

/* A call gets an entry for each stretch of its code, so no lists of ranges are needed. */
static void write_calls(struct jit_dwarf *dwarf, const struct jit_elf_function *function)
{
	const struct jit_position *positions = function->tables->positions.at;
	struct calls calls;

	calls.dwarf = dwarf;
	calls.function = function;
	calls.depth = 0;
	jit_array__for_each(row, &function->tables->rows) {
		bool placed = row->position != JIT_NONE;
		uint32_t depth = placed ? positions[row->position].depth : 0;

		close_calls(&calls, placed ? enter(&calls, row->position) : 0, row->offset);
		while (calls.depth < depth)
			open_call(&calls, row->offset);
	}
	close_calls(&calls, 0, function->size);
}

static void write_arange(struct jit_dwarf *dwarf, const struct jit_elf_function *function, size_t unit_at)
{
	struct jit_buf *out = &dwarf->aranges;
	size_t start = jit_dwarf__begin(out), pair_size = 2 * (size_t)dwarf->address_size;

	jit_buf__u16(out, 2);	/* its version, which is not that of the rest */
	jit_buf__u32(out, unit_at);
	jit_buf__u8(out, dwarf->address_size);
	jit_buf__u8(out, 0);
	jit_buf__align(out, pair_size);
	jit_buf__address(out, function->vaddr, dwarf->address_size);
	jit_buf__address(out, function->size, dwarf->address_size);
	jit_buf__zeros(out, pair_size);
	jit_dwarf__end(out, start);
}

static void write_range(struct jit_dwarf *dwarf, const struct jit_elf_function *function)
{
	jit_buf__address(&dwarf->info, function->vaddr, dwarf->address_size);
	jit_buf__uleb(&dwarf->info, function->size);
}

void jit_dwarf__add(struct jit_dwarf *dwarf, const struct jit_elf_function *function)
{
	const struct jit_tables *tables = function->tables;
	struct jit_buf *out = &dwarf->info;
	size_t unit_at = out->size, start;

	if (!tables->rows.count)
		return;
	dwarf->unit++;
	write_arange(dwarf, function, unit_at);

	start = jit_dwarf__begin(out);
	jit_buf__u16(out, JIT_DWARF_VERSION);
	jit_buf__u32(out, 0);	/* all units share their abbreviations */
	jit_buf__u8(out, dwarf->address_size);
	jit_buf__u8(out, ABBREV_UNIT);
	jit_buf__u32(out, string_offset(dwarf, jit_dwarf__text(dwarf, tables->rows.at->file)));
	jit_buf__u32(out, dwarf->line.size);
	write_range(dwarf, function);

	if (!write_origins(dwarf, tables, unit_at)) {
		dwarf->failed = true;
		return;
	}
	jit_buf__u8(out, ABBREV_FUNCTION);
	jit_buf__u32(out, dwarf->str.size);
	jit_dwarf__string(&dwarf->str, function->name);
	write_range(dwarf, function);
	if (tables->positions.count)
		write_calls(dwarf, function);
	jit_buf__zeros(out, 2);	/* the ends of the function and of the unit */
	jit_dwarf__end(out, start);

	jit_dwarf__lines(dwarf, function);
}

int jit_dwarf__finish(struct jit_dwarf *dwarf)
{
	if (dwarf->unit)
		jit_buf__bytes(&dwarf->abbrev, abbreviations, sizeof(abbreviations));
	return dwarf->failed || dwarf->info.failed || dwarf->abbrev.failed || dwarf->line.failed ||
	       dwarf->aranges.failed || dwarf->str.failed ? -ENOMEM : 0;
}

void jit_dwarf__free(struct jit_dwarf *dwarf)
{
	struct jit_buf *bufs[] = {
		&dwarf->info, &dwarf->abbrev, &dwarf->line, &dwarf->aranges, &dwarf->str,
		&dwarf->files, &dwarf->program,
	};

	for (size_t i = 0; i < JIT_COUNT(bufs); i++)
		jit_buf__free(bufs[i]);
	jit_array__free(&dwarf->places);
	jit_array__free(&dwarf->texts);
	jit_intern__free(&dwarf->names);
}
