// SPDX-License-Identifier: GPL-2.0
#include "jit-hotspot-rules.h"

#define WORD 8

static const struct jit_cfi_rule lost = { .kind = JIT_RULE_UNDEFINED };

static struct jit_cfi_rule in_register(int reg)
{
	return (struct jit_cfi_rule){ JIT_RULE_REGISTER, jit_x86_perf_register(reg), 0 };
}

static struct jit_cfi_rule at_register(int reg, int32_t offset)
{
	return (struct jit_cfi_rule){ JIT_RULE_AT_REGISTER, jit_x86_perf_register(reg), offset };
}

/* Addresses @place from rbp if that can be trusted, as it stays put, and otherwise from rsp. */
static struct jit_cfi_rule reach(const struct jit_jvm_frame *frame, int32_t place)
{
	if (place == JIT_UNKNOWN)
		return lost;
	if (frame->fp != JIT_UNKNOWN && !frame->fp_pushes)
		return at_register(JIT_RBP, place - frame->fp);
	if (frame->sp != JIT_UNKNOWN && place >= frame->sp)
		return at_register(JIT_RSP, place - frame->sp);
	return lost;
}

static struct jit_cfi_rule sp_rule(const struct jit_jvm_frame *frame)
{
	struct jit_cfi_rule rule;

	if (frame->caller_sp >= 0)
		return in_register(frame->caller_sp);
	if (frame->caller_sp == JIT_SP_IN_FRAME)
		return frame->fp == JIT_UNKNOWN ? lost : reach(frame, frame->fp - WORD);
	/* Method handle linkers pop an argument, which leaves rsp above the origin. */
	rule = reach(frame, frame->fp == JIT_UNKNOWN && frame->sp > 0 ? frame->sp : 0);
	if (rule.kind != JIT_RULE_UNDEFINED)
		rule.kind = JIT_RULE_REGISTER;
	return rule;
}

static struct jit_cfi_rule slot_rule(const struct jit_jvm_frame *frame, int32_t slot)
{
	if (frame->caller_sp == JIT_SP_AT_ORIGIN && slot != JIT_UNKNOWN && slot < 0 &&
	    slot % WORD == 0)
		return (struct jit_cfi_rule){ JIT_RULE_AT_CFA, 0, slot };
	return reach(frame, slot);
}

void jit_jvm_frame__write(const struct jit_jvm_frame *frame, uint32_t offset,
			  struct jit_cfi_writer *writer)
{
	struct jit_cfi_row row = {
		.cfa = sp_rule(frame),
		.ra = slot_rule(frame, frame->return_slot),
		.fp = slot_rule(frame, frame->rbp_slot),
	};

	if (row.ra.kind == JIT_RULE_UNDEFINED && frame->return_reg != JIT_NO_REG)
		row.ra = in_register(frame->return_reg);
	if (row.fp.kind == JIT_RULE_UNDEFINED)
		row.fp.kind = JIT_RULE_SAME;
	/* An undefined return address ends the walk, which is better than a guess. */
	if (row.cfa.kind == JIT_RULE_UNDEFINED) {
		row.cfa = writer->row.cfa;
		row.ra = lost;
	}
	jit_cfi_writer__row(writer, offset, &row);
}
