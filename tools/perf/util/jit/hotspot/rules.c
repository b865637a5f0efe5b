// SPDX-License-Identifier: GPL-2.0
#include "rules.h"

#include <dwarf.h>

#include "../cfi/rules.h"

#define COLUMN_RBP 6
#define COLUMN_RSP 7
#define COLUMN_RIP 16
#define WORD 8

static const struct jit_jvm_rule lost = { JIT_RULE_LOST, 0, 0 }, same = { JIT_RULE_SAME, 0, 0 };

static uint8_t column_of(int reg)
{
	static const uint8_t first[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return reg < 8 ? first[reg] : reg & 15;
}

/* Addresses @place from rbp if that can be trusted, as it stays put, and otherwise from rsp. */
static struct jit_jvm_rule reach(const struct jit_jvm_frame *frame, int32_t place)
{
	if (place == JIT_UNKNOWN)
		return lost;
	if (frame->fp != JIT_UNKNOWN && !frame->fp_pushes)
		return (struct jit_jvm_rule){ JIT_RULE_MEMORY, JIT_RBP, place - frame->fp };
	if (frame->sp != JIT_UNKNOWN && place >= frame->sp)
		return (struct jit_jvm_rule){ JIT_RULE_MEMORY, JIT_RSP, place - frame->sp };
	return lost;
}

static struct jit_jvm_rule sp_rule(const struct jit_jvm_frame *frame)
{
	struct jit_jvm_rule rule;

	if (frame->caller_sp >= 0)
		return (struct jit_jvm_rule){ JIT_RULE_REGISTER, frame->caller_sp, 0 };
	if (frame->caller_sp == JIT_SP_IN_FRAME)
		return frame->fp == JIT_UNKNOWN ? lost : reach(frame, frame->fp - WORD);
	/* Method handle linkers pop an argument, which leaves rsp above the origin. */
	rule = reach(frame, frame->fp == JIT_UNKNOWN && frame->sp > 0 ? frame->sp : 0);
	if (rule.kind != JIT_RULE_LOST)
		rule.kind = JIT_RULE_REGISTER;
	return rule;
}

static struct jit_jvm_rule slot_rule(const struct jit_jvm_frame *frame, int32_t slot)
{
	if (frame->caller_sp == JIT_SP_AT_ORIGIN && slot != JIT_UNKNOWN && slot < 0 &&
	    slot % WORD == 0)
		return (struct jit_jvm_rule){ JIT_RULE_NEAR_CFA, 0, slot };
	return reach(frame, slot);
}

static void write_expression(struct jit_buf *out, const struct jit_jvm_rule *rule, bool deref)
{
	size_t start = out->size;

	jit_buf__u8(out, 0);
	jit_buf__u8(out, DW_OP_breg0 + column_of(rule->reg));
	jit_buf__sleb(out, rule->offset);
	if (deref)
		jit_buf__u8(out, DW_OP_deref);
	if (!out->failed)
		out->data[start] = out->size - start - 1;
}

static void write_sp(struct jit_jvm_rules *rules, const struct jit_jvm_rule *rule)
{
	if (rule->kind == JIT_RULE_MEMORY) {
		jit_buf__u8(rules->out, DW_CFA_def_cfa_expression);
		write_expression(rules->out, rule, true);
		return;
	}
	if (rules->sp.kind == rule->kind && rules->sp.reg == rule->reg) {
		jit_buf__u8(rules->out, DW_CFA_def_cfa_offset);
	} else {
		jit_buf__u8(rules->out, DW_CFA_def_cfa);
		jit_buf__u8(rules->out, column_of(rule->reg));
	}
	jit_buf__uleb(rules->out, rule->offset);
}

static void write_column(struct jit_buf *out, uint8_t column, const struct jit_jvm_rule *rule)
{
	static const uint8_t opcodes[] = {
		[JIT_RULE_LOST] = DW_CFA_undefined, [JIT_RULE_SAME] = DW_CFA_same_value,
		[JIT_RULE_REGISTER] = DW_CFA_register, [JIT_RULE_MEMORY] = DW_CFA_expression,
	};

	if (rule->kind == JIT_RULE_NEAR_CFA) {
		jit_buf__u8(out, DW_CFA_offset | column);
		jit_buf__uleb(out, rule->offset / -WORD);
		return;
	}
	jit_buf__u8(out, opcodes[rule->kind]);
	jit_buf__u8(out, column);
	if (rule->kind == JIT_RULE_REGISTER)
		jit_buf__u8(out, column_of(rule->reg));
	else if (rule->kind == JIT_RULE_MEMORY)
		write_expression(out, rule, false);
}

static bool differs(const struct jit_jvm_rule *a, const struct jit_jvm_rule *b)
{
	return a->kind != b->kind || a->reg != b->reg || a->offset != b->offset;
}

void jit_jvm_rules__row(struct jit_jvm_rules *rules, uint32_t offset,
			const struct jit_jvm_frame *frame)
{
	struct jit_jvm_rule sp = sp_rule(frame), ip = slot_rule(frame, frame->return_slot);
	struct jit_jvm_rule bp = slot_rule(frame, frame->rbp_slot);

	if (ip.kind == JIT_RULE_LOST && frame->return_reg != JIT_NO_REG)
		ip = (struct jit_jvm_rule){ JIT_RULE_REGISTER, frame->return_reg, 0 };
	if (bp.kind == JIT_RULE_LOST)
		bp = same;
	/* An undefined return address ends the walk, which is better than a guess. */
	if (sp.kind == JIT_RULE_LOST) {
		sp = rules->sp;
		ip = lost;
	}
	if (!differs(&sp, &rules->sp) && !differs(&ip, &rules->ip) && !differs(&bp, &rules->bp))
		return;
	jit_rules__advance(rules->out, offset - rules->offset);
	rules->offset = offset;
	if (differs(&sp, &rules->sp))
		write_sp(rules, &sp);
	if (differs(&ip, &rules->ip))
		write_column(rules->out, COLUMN_RIP, &ip);
	if (differs(&bp, &rules->bp))
		write_column(rules->out, COLUMN_RBP, &bp);
	rules->sp = sp;
	rules->ip = ip;
	rules->bp = bp;
}

void jit_jvm_rules__begin(struct jit_jvm_rules *rules, struct jit_cie *cie, struct jit_buf *out)
{
	static const uint8_t at_entry[] = {
		DW_CFA_def_cfa, COLUMN_RSP, WORD,
		DW_CFA_offset | COLUMN_RIP, 1,
		DW_CFA_same_value, COLUMN_RBP,
	};

	*cie = (struct jit_cie){
		.code_align = 1, .data_align = -WORD, .return_column = COLUMN_RIP,
		.program = jit_cursor(at_entry, sizeof(at_entry), false),
	};
	*rules = (struct jit_jvm_rules){
		.out = out, .bp = same,
		.sp = { JIT_RULE_REGISTER, JIT_RSP, WORD }, .ip = { JIT_RULE_NEAR_CFA, 0, -WORD },
	};
}
