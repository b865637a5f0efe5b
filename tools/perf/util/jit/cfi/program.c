// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "program.h"

#define PRIMARY_OPCODE_MASK	0xc0
/* Longer expressions are refused, which keeps the set of their branch targets small. */
#define MAX_EXPRESSION_SIZE	1024

/* Operands are spelled 1, 2, 4 and 8 for bytes, l for a LEB128, e for an expression. */
static const char *cfa_operands(uint8_t opcode)
{
	if (opcode & PRIMARY_OPCODE_MASK)
		return (opcode & PRIMARY_OPCODE_MASK) == DW_CFA_offset ? "l" : "";
	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_remember_state:
	case DW_CFA_restore_state:
	case JIT_CFA_NEGATE_RA_STATE:
		return "";
	case DW_CFA_advance_loc1:
		return "1";
	case DW_CFA_advance_loc2:
		return "2";
	case DW_CFA_advance_loc4:
		return "4";
	case DW_CFA_restore_extended:
	case DW_CFA_undefined:
	case DW_CFA_same_value:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_GNU_args_size:
		return "l";
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
	case DW_CFA_register:
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
	case DW_CFA_GNU_negative_offset_extended:
		return "ll";
	case DW_CFA_def_cfa_expression:
		return "e";
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		return "le";
	default:	/* DW_CFA_set_loc too */
		return NULL;
	}
}

/* The same for an expression's operations; b is a branch's distance. */
static const char *expression_operands(uint8_t opcode)
{
	switch (opcode) {
	case DW_OP_deref:
	case DW_OP_dup ... DW_OP_over:
	case DW_OP_swap:
	case DW_OP_rot:
	case DW_OP_abs ... DW_OP_plus:
	case DW_OP_shl ... DW_OP_xor:
	case DW_OP_eq ... DW_OP_ne:
	case DW_OP_lit0 ... DW_OP_reg31:
	case DW_OP_nop:
		return "";
	case DW_OP_const1u:
	case DW_OP_const1s:
	case DW_OP_pick:
	case DW_OP_deref_size:
		return "1";
	case DW_OP_const2u:
	case DW_OP_const2s:
		return "2";
	case DW_OP_const4u:
	case DW_OP_const4s:
		return "4";
	case DW_OP_const8u:
	case DW_OP_const8s:
		return "8";
	case DW_OP_constu:
	case DW_OP_consts:
	case DW_OP_plus_uconst:
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_regx:
		return "l";
	case DW_OP_bregx:
		return "ll";
	case DW_OP_skip:
	case DW_OP_bra:
		return "b";
	default:
		return NULL;
	}
}

static void skip_number(struct jit_cursor *in, char operand)
{
	if (operand == 'l')
		jit_cursor__uleb(in);
	else
		jit_cursor__take(in, operand - '0');
}

/* libunwind would follow a loop for ever, so branches must go forward, to an operation's start. */
static bool expression_is_sound(struct jit_cursor in)
{
	bool is_target[MAX_EXPRESSION_SIZE + 1] = { false };
	const uint8_t *start = in.at;

	if (jit_cursor__left(&in) > MAX_EXPRESSION_SIZE)
		return false;
	while (jit_cursor__left(&in)) {
		const char *operand;

		is_target[in.at - start] = false;
		operand = expression_operands(jit_cursor__u8(&in));
		if (!operand)
			return false;
		if (*operand == 'b') {
			uint16_t distance = jit_cursor__u16(&in);

			if (distance > jit_cursor__left(&in))
				return false;
			is_target[in.at - start + distance] = true;
			continue;
		}
		while (*operand)
			skip_number(&in, *operand++);
	}
	return jit_cursor__ok(&in) && !memchr(is_target, true, in.end - start);
}

/* Steps over an instruction. Returns whether it is sound. */
static bool skip_instruction(struct jit_cursor *program)
{
	const char *operand = cfa_operands(jit_cursor__u8(program));

	for (; operand && *operand; operand++) {
		uint64_t size;

		if (*operand != 'e') {
			skip_number(program, *operand);
			continue;
		}
		size = jit_cursor__uleb(program);
		if (!expression_is_sound(jit_cursor__items(program, size, 1)))
			return false;
	}
	return operand && jit_cursor__ok(program);
}

bool jit_cfa_program__is_sound(struct jit_cursor program)
{
	while (jit_cursor__left(&program)) {
		if (!skip_instruction(&program))
			return false;
	}
	return jit_cursor__ok(&program);
}

struct cfa_row {
	uint64_t reg, offset;
	uint64_t fp_slot;	/* as in DW_CFA_offset; 0 if it is not saved */
	bool was_inside;	/* the slot has been at or above the stack pointer */
	bool is_mended;
};

struct mender {
	uint64_t sp, fp, word;
	struct cfa_row rows[4];	/* the current one, over those that are remembered */
	unsigned int depth;
};

/* Returns false for an instruction whose effect on the CFA or the frame pointer is not followed. */
static bool run_instruction(struct mender *mender, struct jit_cursor in)
{
	struct cfa_row *row = &mender->rows[mender->depth];
	uint8_t opcode = jit_cursor__u8(&in);

	if (opcode == (DW_CFA_offset | mender->fp) || opcode == (DW_CFA_restore | mender->fp)) {
		*row = (struct cfa_row){ row->reg, row->offset, jit_cursor__uleb(&in), false, false };
	} else if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_register) {
		row->reg = jit_cursor__uleb(&in);
		row->offset = opcode == DW_CFA_def_cfa ? jit_cursor__uleb(&in) : row->offset;
	} else if (opcode == DW_CFA_def_cfa_offset) {
		row->offset = jit_cursor__uleb(&in);
	} else if (opcode == DW_CFA_remember_state && mender->depth + 1 < JIT_COUNT(mender->rows)) {
		mender->rows[++mender->depth] = *row;
	} else if (opcode == DW_CFA_restore_state && mender->depth) {
		mender->depth--;
	} else {
		return opcode <= DW_CFA_advance_loc4 || (opcode & PRIMARY_OPCODE_MASK);
	}
	return true;
}

static void mend_row(struct mender *mender, struct jit_buf *out)
{
	struct cfa_row *row = &mender->rows[mender->depth];
	bool is_below = row->reg == mender->sp && row->fp_slot > row->offset / mender->word;

	row->was_inside |= !is_below;
	if (!row->was_inside || is_below == row->is_mended)
		return;
	row->is_mended = is_below;
	jit_buf__u8(out, is_below ? DW_CFA_same_value : DW_CFA_offset | mender->fp);
	jit_buf__uleb(out, is_below ? mender->fp : row->fp_slot);
}

static bool is_advance(uint8_t opcode)
{
	return (opcode & PRIMARY_OPCODE_MASK) == DW_CFA_advance_loc ||
	       (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4);
}

/* Runs @program, and with @out also copies it there. Returns whether all of it was followed. */
static bool mend(struct mender *mender, struct jit_cursor program, struct jit_buf *out)
{
	while (jit_cursor__left(&program)) {
		struct jit_cursor instruction = program;

		skip_instruction(&program);
		instruction.end = program.at;
		if (out && is_advance(*instruction.at))
			mend_row(mender, out);
		if (out)
			jit_buf__bytes(out, instruction.at, jit_cursor__left(&instruction));
		if (!run_instruction(mender, instruction))
			return false;
	}
	if (out)
		mend_row(mender, out);
	return true;
}

struct jit_cursor jit_cfa_program__mend(struct jit_cursor program, const struct jit_cie *cie,
					const struct jit_arch *arch, struct jit_buf *room)
{
	struct mender mender = { 0 };

	if (!arch || cie->data_align != -(int64_t)arch->address_size)
		return program;
	mender.sp = jit_arch__dwarf_number(arch, arch->sp);
	mender.fp = jit_arch__dwarf_number(arch, arch->fp);
	mender.word = arch->address_size;
	room->size = 0;
	if (!mend(&mender, cie->program, NULL) || mender.rows[0].fp_slot || mender.depth ||
	    !mend(&mender, program, room) || room->failed)
		return program;
	return jit_cursor(room->data, room->size, program.swap);
}
