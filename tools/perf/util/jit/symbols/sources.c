// SPDX-License-Identifier: GPL-2.0
#include "sources.h"

#include <dwarf.h>

#include "../model/code.h"

/* A damaged file could nest its entries deeply enough to overflow our stack. */
#define MAX_NESTING (JIT_MAX_INLINE_DEPTH + 64)

struct inlined_call {
	Dwarf_Die die;
	uint32_t caller;	/* the call that it is inside, or JIT_NONE */
};

struct call_range {
	struct jit_layer layer;
	uint32_t call;
};

struct jit_unit {
	Dwarf_Die die;
	bool is_indexed;
	JIT_ARRAY(struct inlined_call) calls;
	JIT_ARRAY(struct call_range) ranges;	/* a call's come after its caller's */
	struct jit_strata strata;
};

static int index_units(struct jit_sources_index *index)
{
	struct jit_unit unit = { 0 };
	Dwarf_CU *at = NULL;
	int err = 0;

	index->is_indexed = true;
	while (!err && !dwarf_get_units(index->dwarf, at, &at, NULL, NULL, &unit.die, NULL)) {
		struct jit_unit_range range = { .unit = index->units.count };
		Dwarf_Addr base, start, end;
		ptrdiff_t next = 0;

		if (!unit.die.addr)
			continue;
		err = jit_array__push(&index->units, unit);
		while (!err && (next = dwarf_ranges(&unit.die, next, &base, &start, &end)) > 0) {
			range.start = start;
			range.end = end;
			/* The linker leaves code that it has dropped at address 0. */
			if (start && start < end)
				err = jit_array__push(&index->ranges, range);
		}
	}
	return err ? err : jit_array__sort(&index->ranges, start);
}

static struct jit_unit *find_unit(const struct jit_sources_index *index, uint64_t address)
{
	size_t before = jit_array__count_up_to(&index->ranges, start, address);

	if (before && address < index->ranges.at[before - 1].end)
		return &index->units.at[index->ranges.at[before - 1].unit];
	/* The images of an unmodified perf have one unit, whose range may be wrong. */
	return index->units.count == 1 ? index->units.at : NULL;
}

static int add_call(struct jit_unit *unit, Dwarf_Die *die, uint32_t caller)
{
	struct inlined_call call = { *die, caller };
	struct call_range range = { .call = unit->calls.count };
	int err = jit_array__push(&unit->calls, call);
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while (!err && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		range.layer = (struct jit_layer){ start, end, 0 };
		if (start < end)
			err = jit_array__push(&unit->ranges, range);
	}
	return err;
}

/* Most entries describe types. Only a type inside a function, as a lambda is, can hold code. */
static bool may_hold_code(int tag, bool in_function)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
		return true;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
		return in_function;
	default:
		return false;
	}
}

static int add_children(struct jit_unit *unit, Dwarf_Die *parent, uint32_t caller, bool in_function,
			int depth)
{
	Dwarf_Die die;
	int err = 0;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return 0;
	do {
		int tag = dwarf_tag(&die);
		uint32_t inside = tag == DW_TAG_subprogram ? JIT_NONE : caller;

		if (tag == DW_TAG_inlined_subroutine) {
			inside = unit->calls.count;
			err = add_call(unit, &die, caller);
		}
		if (!err && may_hold_code(tag, in_function))
			err = add_children(unit, &die, inside,
					   in_function || tag == DW_TAG_subprogram, depth + 1);
	} while (!err && !dwarf_siblingof(&die, &die));
	return err;
}

static int index_calls(struct jit_unit *unit)
{
	/* Rust's methods are inside their types. */
	bool in_types = dwarf_srclang(&unit->die) == DW_LANG_Rust;
	int err = add_children(unit, &unit->die, JIT_NONE, in_types, 0);

	unit->is_indexed = true;
	return err ? err : jit_strata__build_array(&unit->strata, &unit->ranges);
}

static const char *name_of(Dwarf_Die *call)
{
	static const int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	const char *name = NULL;
	Dwarf_Attribute value;

	for (size_t i = 0; i < JIT_COUNT(names) && !name; i++)
		name = dwarf_formstring(dwarf_attr_integrate(call, names[i], &value));
	return name ? name : "[unknown]";
}

static void find_line(struct jit_unit *unit, uint64_t address, struct jit_call *call)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line;

	if (row && !dwarf_lineno(row, &line) && line > 0) {
		call->file = dwarf_linesrc(row, NULL, NULL);
		call->line = line;
	}
}

static void find_call_site(struct jit_unit *unit, Dwarf_Die *die, struct jit_call *caller)
{
	Dwarf_Attribute value;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (!dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &value), &line) && line &&
	    !dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &value), &file) &&
	    !dwarf_getsrcfiles(&unit->die, &files, NULL)) {
		caller->file = dwarf_filesrc(files, file, NULL, NULL);
		caller->line = line;
	}
}

int jit_sources_index__find(struct jit_sources_index *index, uint64_t address, unsigned int wanted,
			    struct jit_calls *calls)
{
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct call_range *range;
	struct jit_call call = { 0 };
	struct jit_unit *unit;
	int err = 0;

	calls->list.count = 0;
	if (index->dwarf && wanted && !index->is_indexed)
		err = index_units(index);
	unit = err || !wanted ? NULL : find_unit(index, address);
	if (unit && !unit->is_indexed)
		err = index_calls(unit);
	if (err || !unit)
		return err ? err : jit_array__push(&calls->list, call);

	if (wanted & JIT_WANT_LINES)
		find_line(unit, address, &call);
	range = jit_strata__top(&unit->strata, address, 0, &cell);
	for (uint32_t at = range ? range->call : JIT_NONE; at != JIT_NONE && !err;
	     at = unit->calls.at[at].caller) {
		if (wanted & JIT_WANT_INLINES) {
			call.function = name_of(&unit->calls.at[at].die);
			err = jit_array__push(&calls->list, call);
		}
		call = (struct jit_call){ 0 };
		if (wanted & JIT_WANT_LINES)
			find_call_site(unit, &unit->calls.at[at].die, &call);
	}
	return err ? err : jit_array__push(&calls->list, call);
}

void jit_sources_index__free(struct jit_sources_index *index)
{
	jit_array__for_each(unit, &index->units) {
		jit_strata__free(&unit->strata);
		jit_array__free(&unit->calls);
		jit_array__free(&unit->ranges);
	}
	jit_array__free(&index->units);
	jit_array__free(&index->ranges);
	memset(index, 0, sizeof(*index));
}
