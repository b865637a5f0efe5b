// SPDX-License-Identifier: GPL-2.0
#include "code.h"

int jit_code__tables(const struct jit_code *code, struct jit_tables *tables, struct jit_diag *diag)
{
	tables->rows.count = tables->positions.count = 0;
	tables->unwinding = jit_cursor(NULL, 0, code->source->target.swap);
	tables->tier = jit_str("");
	tables->unwinding_is_own = false;
	return code->source->decode ? code->source->decode(code, tables, diag) : 0;
}

int jit_tables__tidy(struct jit_tables *tables, uint64_t size)
{
	int err = jit_array__sort(&tables->rows, offset);
	uint32_t kept = 0;

	jit_array__for_each(row, &tables->rows) {
		if (err || row->offset >= size)
			break;
		if (kept && tables->rows.at[kept - 1].offset == row->offset)
			kept--;
		if (row != &tables->rows.at[kept])
			tables->rows.at[kept] = *row;
		kept++;
	}
	tables->rows.count = kept;
	return err;
}

bool jit_tables__equal(const struct jit_tables *a, const struct jit_tables *b)
{
	if (a->rows.count != b->rows.count || a->positions.count != b->positions.count)
		return false;
	for (uint32_t i = 0; i < a->rows.count; i++) {
		const struct jit_row *x = &a->rows.at[i], *y = &b->rows.at[i];

		if (x->offset != y->offset || x->line != y->line || x->column != y->column ||
		    x->position != y->position || !jit_str__equal(x->file, y->file))
			return false;
	}
	for (uint32_t i = 0; i < a->positions.count; i++) {
		const struct jit_position *x = &a->positions.at[i], *y = &b->positions.at[i];

		if (x->caller != y->caller || x->line != y->line ||
		    !jit_str__equal(x->function, y->function))
			return false;
	}
	return true;
}

void jit_tables__free(struct jit_tables *tables)
{
	jit_array__free(&tables->rows);
	jit_array__free(&tables->positions);
}
