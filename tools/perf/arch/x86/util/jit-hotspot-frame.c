// SPDX-License-Identifier: GPL-2.0
#include "jit-hotspot-frame.h"

#define WORD 8
/* No frame is this large; it keeps sums from overflowing. */
#define FARTHEST (1 << 28)

struct jit_jvm_frame jit_jvm_frame__entry(void)
{
	return (struct jit_jvm_frame){
		.sp = -WORD, .fp = JIT_UNKNOWN, .return_slot = -WORD, .rbp_slot = JIT_UNKNOWN,
		.copy = JIT_UNKNOWN, .copy_reg = JIT_NO_REG, .return_reg = JIT_NO_REG,
		.caller_sp = JIT_SP_AT_ORIGIN, .sender_reg = JIT_NO_REG,
	};
}

struct jit_jvm_frame jit_jvm_frame__compiled(int32_t size)
{
	struct jit_jvm_frame frame = jit_jvm_frame__entry();

	frame.sp = -size;
	frame.rbp_slot = -2 * WORD;
	return frame;
}

struct jit_jvm_frame jit_jvm_frame__linked(void)
{
	struct jit_jvm_frame frame = jit_jvm_frame__compiled(0);

	frame.sp = JIT_UNKNOWN;
	frame.fp = frame.rbp_slot;
	return frame;
}

static int32_t moved(int32_t place, int64_t by)
{
	int64_t sum = place + by;

	return place == JIT_UNKNOWN || sum < -FARTHEST || sum > FARTHEST ? JIT_UNKNOWN : sum;
}

static bool is_at(int32_t place, int32_t slot)
{
	return place != JIT_UNKNOWN && place == slot;
}

/* Where the register @reg points. */
static int32_t value_of(const struct jit_jvm_frame *frame, int reg)
{
	if (reg == JIT_RSP)
		return frame->sp;
	if (reg == JIT_RBP)
		return frame->fp;
	return reg == frame->copy_reg ? frame->copy : JIT_UNKNOWN;
}

static int32_t address_of(const struct jit_jvm_frame *frame, const struct jit_x86_insn *insn)
{
	return moved(value_of(frame, jit_x86_insn__operand(insn)), insn->displacement);
}

/* What rsp has passed is free for signal handlers, and perf does not copy it. */
static void set_sp(struct jit_jvm_frame *frame, int32_t sp)
{
	frame->sp = sp;
	if (sp != JIT_UNKNOWN && frame->fp == JIT_UNKNOWN && frame->return_slot < sp)
		frame->return_slot = JIT_UNKNOWN;
}

static void store(struct jit_jvm_frame *frame, int32_t place, int reg)
{
	if (place == JIT_UNKNOWN || reg == JIT_NO_REG)
		return;
	if (reg == frame->return_reg && frame->return_slot == JIT_UNKNOWN) {
		frame->return_slot = place;
		frame->return_reg = JIT_NO_REG;
	} else if (reg == JIT_RBP && frame->rbp_slot == JIT_UNKNOWN) {
		frame->rbp_slot = place;
	} else if (reg == frame->caller_sp && is_at(place, moved(frame->fp, -WORD))) {
		*frame = jit_jvm_frame__linked();
		frame->caller_sp = JIT_SP_IN_FRAME;
	}
}

static void push(struct jit_jvm_frame *frame, int reg)
{
	frame->sp = moved(frame->sp, -WORD);
	if (reg == JIT_RBP && frame->fp != JIT_UNKNOWN)
		frame->fp_pushes++;
	else
		store(frame, frame->sp, reg);
}

static void leave(struct jit_jvm_frame *frame)
{
	frame->sp = moved(frame->fp, WORD);
	frame->fp = frame->rbp_slot = JIT_UNKNOWN;
	frame->fp_pushes = 0;
	if (frame->caller_sp == JIT_SP_IN_FRAME && frame->sender_reg != JIT_NO_REG)
		frame->caller_sp = frame->sender_reg;
}

static void pop(struct jit_jvm_frame *frame, int reg)
{
	if (reg == JIT_RBP && frame->fp_pushes) {
		frame->fp_pushes--;
	} else if (reg == JIT_RBP && frame->fp != JIT_UNKNOWN) {
		leave(frame);
		return;
	} else if (reg == JIT_RBP && is_at(frame->sp, frame->rbp_slot)) {
		frame->rbp_slot = JIT_UNKNOWN;
	} else if (is_at(frame->sp, frame->return_slot)) {
		frame->return_reg = reg;
	}
	set_sp(frame, moved(frame->sp, WORD));
}

static void copy(struct jit_jvm_frame *frame, int to, int from)
{
	if (to == JIT_RSP && from == frame->caller_sp) {
		frame->caller_sp = JIT_SP_AT_ORIGIN;
		frame->return_slot = JIT_UNKNOWN;
		frame->sp = 0;
	} else if (to == JIT_RSP) {
		set_sp(frame, value_of(frame, from));
	} else if (from != JIT_RSP) {
		return;
	} else if (to != JIT_RBP) {
		frame->copy_reg = to;
		frame->copy = frame->sp;
	} else if (frame->sp == JIT_UNKNOWN) {
		/* Deoptimisation has built new frames, and links its own to them. */
		*frame = jit_jvm_frame__linked();
	} else if (frame->sp == frame->rbp_slot) {
		frame->fp = frame->sp;
	}
}

static void load(struct jit_jvm_frame *frame, const struct jit_x86_insn *insn)
{
	int32_t place = address_of(frame, insn);

	if (insn->reg == JIT_RSP)
		frame->sp = JIT_UNKNOWN;
	else if (frame->caller_sp == JIT_SP_IN_FRAME && is_at(place, moved(frame->fp, -WORD)))
		frame->sender_reg = insn->reg;
	else if (frame->fp == JIT_UNKNOWN && is_at(place, frame->return_slot))
		frame->return_reg = insn->reg;
	else if (insn->reg == JIT_RBP && frame->fp == JIT_UNKNOWN && is_at(place, frame->rbp_slot))
		frame->rbp_slot = JIT_UNKNOWN;
}

/*
 * Compiled code keeps rsp a multiple of 16 at calls, so the origin is one. The interpreter does
 * not, but then the return address is in a register, and the caller is found through rbp.
 */
static void align(struct jit_jvm_frame *frame, int32_t mask)
{
	bool known = mask == -16 && frame->sp != JIT_UNKNOWN;

	frame->sp = known ? frame->sp & mask : JIT_UNKNOWN;
	if (frame->return_reg != JIT_NO_REG && frame->fp == JIT_UNKNOWN)
		frame->return_slot = JIT_UNKNOWN;
}

static bool step_arithmetic(struct jit_jvm_frame *frame, const struct jit_x86_insn *insn)
{
	enum { ADD = 0, AND = 4, SUB = 5, CMP = 7 };

	if (insn->rm != JIT_RSP || insn->reg == CMP)
		return false;
	if (insn->reg == ADD)
		set_sp(frame, moved(frame->sp, insn->immediate));
	else if (insn->reg == SUB)
		set_sp(frame, moved(frame->sp, -insn->immediate));
	else
		align(frame, insn->reg == AND ? insn->immediate : 0);
	return true;
}

/* Only instructions that name rsp, rbp or a register that holds the caller's state matter. */
static bool step_move(struct jit_jvm_frame *frame, const struct jit_x86_insn *insn)
{
	bool to_reg = jit_x86_insn__key(insn) == 0x8b;
	int other = jit_x86_insn__operand(insn);

	if (!insn->is_wide || (insn->reg != JIT_RSP && other != JIT_RSP && other != JIT_RBP))
		return false;
	if (!jit_x86_insn__has_memory(insn))
		copy(frame, to_reg ? insn->reg : other, to_reg ? other : insn->reg);
	else if (to_reg)
		load(frame, insn);
	else
		store(frame, address_of(frame, insn), insn->reg);
	return true;
}

static bool step_call(struct jit_jvm_frame *frame)
{
	bool held = frame->return_reg != JIT_NO_REG;

	frame->return_reg = JIT_NO_REG;
	return held;
}

bool jit_jvm_frame__step(struct jit_jvm_frame *frame, const struct jit_x86_insn *insn)
{
	enum { CALL = 2, PUSH = 6 };

	switch (jit_x86_insn__key(insn)) {
	case 0x89:
	case 0x8b:
		return step_move(frame, insn);
	case 0x81:
	case 0x83:
		return step_arithmetic(frame, insn);
	case 0x50 ... 0x57:
		push(frame, insn->reg);
		return true;
	case 0x58 ... 0x5f:
		pop(frame, insn->reg);
		return true;
	case 0x68:	/* push imm */
	case 0x6a:
	case 0x9c:	/* pushf */
		push(frame, JIT_NO_REG);
		return true;
	case 0x8f:	/* pop r/m */
	case 0x9d:	/* popf */
		pop(frame, JIT_NO_REG);
		return true;
	case 0xc9:
		leave(frame);
		return true;
	case 0x8d:	/* lea */
		if (insn->reg == JIT_RSP)
			set_sp(frame, address_of(frame, insn));
		return insn->reg == JIT_RSP;
	case 0x03:	/* add, sub reg, r/m */
	case 0x2b:
		if (insn->reg == JIT_RSP)
			frame->sp = JIT_UNKNOWN;
		return insn->reg == JIT_RSP;
	case 0xe8:
		return step_call(frame);
	case 0xff:
		if (insn->reg == PUSH)
			push(frame, JIT_NO_REG);
		return insn->reg == PUSH || (insn->reg == CALL && step_call(frame));
	default:
		return false;
	}
}
