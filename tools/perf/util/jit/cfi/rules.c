// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "program.h"
#include "rules.h"

#define MAX_SHORT_ADVANCE	0x3f

static void advance(struct jit_buf *out, uint32_t distance)
{
	if (distance > UINT8_MAX) {
		jit_buf__u8(out, DW_CFA_advance_loc4);
		jit_buf__u32(out, distance);
	} else if (distance > MAX_SHORT_ADVANCE) {
		jit_buf__u8(out, DW_CFA_advance_loc1);
		jit_buf__u8(out, distance);
	} else if (distance) {
		jit_buf__u8(out, DW_CFA_advance_loc | distance);
	}
}

static uint8_t column_of(const struct jit_cfi_writer *writer, unsigned int reg)
{
	return jit_arch__dwarf_number(writer->arch, reg);
}

/* Writes the address of a JIT_RULE_AT_REGISTER, or with @deref the value there. */
static void write_expression(struct jit_cfi_writer *writer, const struct jit_cfi_rule *rule,
			     bool deref)
{
	struct jit_buf *out = writer->out;
	size_t start = out->size;

	jit_buf__u8(out, 0);
	jit_buf__u8(out, DW_OP_breg0 + column_of(writer, rule->reg));
	jit_buf__sleb(out, rule->offset);
	if (deref)
		jit_buf__u8(out, DW_OP_deref);
	if (!out->failed)
		out->data[start] = out->size - start - 1;
}

static void write_cfa(struct jit_cfi_writer *writer, const struct jit_cfi_rule *rule)
{
	const struct jit_cfi_rule *before = &writer->row.cfa;
	struct jit_buf *out = writer->out;

	if (rule->kind == JIT_RULE_AT_REGISTER) {
		jit_buf__u8(out, DW_CFA_def_cfa_expression);
		write_expression(writer, rule, true);
		return;
	}
	if (before->kind == rule->kind && before->reg == rule->reg) {
		jit_buf__u8(out, DW_CFA_def_cfa_offset);
	} else {
		jit_buf__u8(out, DW_CFA_def_cfa);
		jit_buf__u8(out, column_of(writer, rule->reg));
	}
	jit_buf__uleb(out, rule->offset);
}

static void write_column(struct jit_cfi_writer *writer, uint8_t column,
			 const struct jit_cfi_rule *rule)
{
	static const uint8_t opcodes[] = {
		[JIT_RULE_UNDEFINED] = DW_CFA_undefined, [JIT_RULE_SAME] = DW_CFA_same_value,
		[JIT_RULE_REGISTER] = DW_CFA_register, [JIT_RULE_AT_REGISTER] = DW_CFA_expression,
	};
	struct jit_buf *out = writer->out;

	if (rule->kind == JIT_RULE_AT_CFA) {
		jit_buf__u8(out, DW_CFA_offset | column);
		jit_buf__uleb(out, -rule->offset / writer->arch->address_size);
		return;
	}
	jit_buf__u8(out, opcodes[rule->kind]);
	jit_buf__u8(out, column);
	if (rule->kind == JIT_RULE_REGISTER)
		jit_buf__u8(out, column_of(writer, rule->reg));
	else if (rule->kind == JIT_RULE_AT_REGISTER)
		write_expression(writer, rule, false);
}

void jit_cfi_writer__begin(struct jit_cfi_writer *writer, const struct jit_arch *arch,
			   struct jit_cie *cie, struct jit_buf *out)
{
	int32_t pushed = arch->call_pushes;
	/* These few rules fit the CIE's room, so this buffer never grows. */
	struct jit_buf room = { .data = cie->room, .capacity = sizeof(cie->room) };
	struct jit_cfi_row entry = {
		.cfa = { JIT_RULE_REGISTER, arch->sp, pushed },
		.ra = { pushed ? JIT_RULE_AT_CFA : JIT_RULE_SAME, 0, -pushed },
		.fp.kind = JIT_RULE_SAME,
	};

	*cie = (struct jit_cie){
		.code_align = 1,
		.data_align = -(int64_t)arch->address_size,
		.return_column = arch->dwarf_return,
	};
	*writer = (struct jit_cfi_writer){ .arch = arch, .out = &room };
	write_cfa(writer, &entry.cfa);
	write_column(writer, arch->dwarf_return, &entry.ra);
	write_column(writer, column_of(writer, arch->fp), &entry.fp);
	cie->program = jit_cursor(cie->room, room.size, false);
	writer->out = out;
	writer->row = entry;
}

static bool differs(const struct jit_cfi_rule *a, const struct jit_cfi_rule *b)
{
	return a->kind != b->kind || a->reg != b->reg || a->offset != b->offset;
}

void jit_cfi_writer__row(struct jit_cfi_writer *writer, uint32_t offset,
			 const struct jit_cfi_row *row)
{
	const struct jit_cfi_row *before = &writer->row;
	bool new_cfa = differs(&row->cfa, &before->cfa), new_ra = differs(&row->ra, &before->ra);
	bool new_fp = differs(&row->fp, &before->fp);
	bool new_sign = row->ra_is_signed != before->ra_is_signed;

	if (!new_cfa && !new_ra && !new_fp && !new_sign)
		return;
	advance(writer->out, offset - writer->offset);
	if (new_cfa)
		write_cfa(writer, &row->cfa);
	if (new_ra)
		write_column(writer, writer->arch->dwarf_return, &row->ra);
	if (new_fp)
		write_column(writer, column_of(writer, writer->arch->fp), &row->fp);
	if (new_sign)
		jit_buf__u8(writer->out, JIT_CFA_NEGATE_RA_STATE);
	writer->offset = offset;
	writer->row = *row;
}
