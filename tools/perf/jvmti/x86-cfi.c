// SPDX-License-Identifier: GPL-2.0
#include "x86-cfi.h"

enum {
	CFA_ADVANCE_LOC = 0x40, CFA_ADVANCE_LOC2 = 0x03, CFA_ADVANCE_LOC4 = 0x04,
	CFA_OFFSET = 0x80, CFA_UNDEFINED = 0x07, CFA_SAME_VALUE = 0x08, CFA_REGISTER = 0x09,
	CFA_DEF_CFA = 0x0c, CFA_DEF_CFA_OFFSET = 0x0e, CFA_DEF_CFA_EXPRESSION = 0x0f,
	CFA_EXPRESSION = 0x10, OP_DEREF = 0x06, OP_BREG0 = 0x70,
};

#define COLUMN_RBP 6
#define COLUMN_RSP 7
#define COLUMN_RIP 16
#define WORD 8

static const struct jit_cfi_rule lost = { JIT_CFI_LOST, 0, 0 }, same = { JIT_CFI_SAME, 0, 0 };

static uint8_t column_of(int reg)
{
	static const uint8_t first[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return reg < 8 ? first[reg] : reg & 15;
}

/* Addresses @place from rbp if that can be trusted, as it stays put, and otherwise from rsp. */
static struct jit_cfi_rule reach(const struct jit_frame *frame, int32_t place)
{
	if (place == JIT_UNKNOWN)
		return lost;
	if (frame->fp != JIT_UNKNOWN && !frame->fp_pushes)
		return (struct jit_cfi_rule){ JIT_CFI_MEMORY, JIT_RBP, place - frame->fp };
	if (frame->sp != JIT_UNKNOWN && place >= frame->sp)
		return (struct jit_cfi_rule){ JIT_CFI_MEMORY, JIT_RSP, place - frame->sp };
	return lost;
}

static struct jit_cfi_rule sp_rule(const struct jit_frame *frame)
{
	struct jit_cfi_rule rule;

	if (frame->caller_sp >= 0)
		return (struct jit_cfi_rule){ JIT_CFI_REGISTER, frame->caller_sp, 0 };
	if (frame->caller_sp == JIT_SP_IN_FRAME)
		return frame->fp == JIT_UNKNOWN ? lost : reach(frame, frame->fp - WORD);
	/* Method handle linkers pop an argument, which leaves rsp above the origin. */
	rule = reach(frame, frame->fp == JIT_UNKNOWN && frame->sp > 0 ? frame->sp : 0);
	if (rule.kind != JIT_CFI_LOST)
		rule.kind = JIT_CFI_REGISTER;
	return rule;
}

static struct jit_cfi_rule slot_rule(const struct jit_frame *frame, int32_t slot)
{
	if (frame->caller_sp == JIT_SP_AT_ORIGIN && slot != JIT_UNKNOWN && slot < 0 &&
	    slot % WORD == 0)
		return (struct jit_cfi_rule){ JIT_CFI_NEAR_CFA, 0, slot };
	return reach(frame, slot);
}

static void write_expression(struct jit_buf *out, const struct jit_cfi_rule *rule, bool deref)
{
	size_t start = out->size;

	jit_buf__u8(out, 0);
	jit_buf__u8(out, OP_BREG0 + column_of(rule->reg));
	jit_buf__sleb(out, rule->offset);
	if (deref)
		jit_buf__u8(out, OP_DEREF);
	if (!out->failed)
		out->data[start] = out->size - start - 1;
}

static void write_sp(struct jit_cfi *cfi, const struct jit_cfi_rule *rule)
{
	if (rule->kind == JIT_CFI_MEMORY) {
		jit_buf__u8(cfi->out, CFA_DEF_CFA_EXPRESSION);
		write_expression(cfi->out, rule, true);
		return;
	}
	if (cfi->sp.kind == rule->kind && cfi->sp.reg == rule->reg) {
		jit_buf__u8(cfi->out, CFA_DEF_CFA_OFFSET);
	} else {
		jit_buf__u8(cfi->out, CFA_DEF_CFA);
		jit_buf__u8(cfi->out, column_of(rule->reg));
	}
	jit_buf__uleb(cfi->out, rule->offset);
}

static void write_column(struct jit_buf *out, uint8_t column, const struct jit_cfi_rule *rule)
{
	static const uint8_t opcodes[] = {
		[JIT_CFI_LOST] = CFA_UNDEFINED, [JIT_CFI_SAME] = CFA_SAME_VALUE,
		[JIT_CFI_REGISTER] = CFA_REGISTER, [JIT_CFI_MEMORY] = CFA_EXPRESSION,
	};

	if (rule->kind == JIT_CFI_NEAR_CFA) {
		jit_buf__u8(out, CFA_OFFSET | column);
		jit_buf__uleb(out, rule->offset / -WORD);
		return;
	}
	jit_buf__u8(out, opcodes[rule->kind]);
	jit_buf__u8(out, column);
	if (rule->kind == JIT_CFI_REGISTER)
		jit_buf__u8(out, column_of(rule->reg));
	else if (rule->kind == JIT_CFI_MEMORY)
		write_expression(out, rule, false);
}

static void advance(struct jit_cfi *cfi, uint32_t offset)
{
	uint32_t distance = offset - cfi->offset;

	if (distance > UINT16_MAX) {
		jit_buf__u8(cfi->out, CFA_ADVANCE_LOC4);
		jit_buf__u32(cfi->out, distance);
	} else if (distance >= CFA_ADVANCE_LOC) {
		jit_buf__u8(cfi->out, CFA_ADVANCE_LOC2);
		jit_buf__u16(cfi->out, distance);
	} else if (distance) {
		jit_buf__u8(cfi->out, CFA_ADVANCE_LOC | distance);
	}
	cfi->offset = offset;
}

static bool differs(const struct jit_cfi_rule *a, const struct jit_cfi_rule *b)
{
	return a->kind != b->kind || a->reg != b->reg || a->offset != b->offset;
}

void jit_cfi__row(struct jit_cfi *cfi, uint32_t offset, const struct jit_frame *frame)
{
	struct jit_cfi_rule sp = sp_rule(frame), ip = slot_rule(frame, frame->return_slot);
	struct jit_cfi_rule bp = slot_rule(frame, frame->rbp_slot);

	if (ip.kind == JIT_CFI_LOST && frame->return_reg != JIT_NO_REG)
		ip = (struct jit_cfi_rule){ JIT_CFI_REGISTER, frame->return_reg, 0 };
	if (bp.kind == JIT_CFI_LOST)
		bp = same;
	/* An undefined return address ends the walk, which is better than a guess. */
	if (sp.kind == JIT_CFI_LOST) {
		sp = cfi->sp;
		ip = lost;
	}
	if (!differs(&sp, &cfi->sp) && !differs(&ip, &cfi->ip) && !differs(&bp, &cfi->bp))
		return;
	advance(cfi, offset);
	if (differs(&sp, &cfi->sp))
		write_sp(cfi, &sp);
	if (differs(&ip, &cfi->ip))
		write_column(cfi->out, COLUMN_RIP, &ip);
	if (differs(&bp, &cfi->bp))
		write_column(cfi->out, COLUMN_RBP, &bp);
	cfi->sp = sp;
	cfi->ip = ip;
	cfi->bp = bp;
}

void jit_cfi__begin(struct jit_cfi *cfi, struct jit_buf *out, uint64_t address, uint64_t size)
{
	static const uint8_t cie[] = {
		20, 0, 0, 0, 0, 0, 0, 0,	/* length, id */
		1, 'z', 'R', 0,			/* version, augmentation */
		1, 0x80 - WORD, COLUMN_RIP,	/* units of code and data, return address column */
		1, 0,				/* FDEs hold absolute addresses */
		CFA_DEF_CFA, COLUMN_RSP, WORD, CFA_OFFSET | COLUMN_RIP, 1,
		CFA_SAME_VALUE, COLUMN_RBP,
	};

	*cfi = (struct jit_cfi){
		.out = out, .fde = sizeof(cie), .bp = same,
		.sp = { JIT_CFI_REGISTER, JIT_RSP, WORD }, .ip = { JIT_CFI_NEAR_CFA, 0, -WORD },
	};
	out->size = 0;
	jit_buf__bytes(out, cie, sizeof(cie));
	jit_buf__u32(out, 0);
	jit_buf__u32(out, out->size);
	jit_buf__u64(out, address);
	jit_buf__u64(out, size);
	jit_buf__u8(out, 0);
}

void jit_cfi__end(struct jit_cfi *cfi)
{
	jit_buf__align(cfi->out, WORD);
	jit_buf__set_u32(cfi->out, cfi->fde, cfi->out->size - cfi->fde - sizeof(uint32_t));
	jit_buf__u32(cfi->out, 0);
}
