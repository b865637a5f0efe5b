// SPDX-License-Identifier: GPL-2.0
/* What x86-64 instructions do to the stack frame. */
#include "jit-insn.h"

#define WORD	8

/* The operations that ModRM's reg field selects. */
#define GROUP1_ADD	0
#define GROUP1_SUB	5
#define GROUP1_CMP	7

#define V8_BASELINE_CALL	15
#define V8_BASELINE_END		20

static void clobber(struct jit_insn *out, int reg)
{
	if (reg == JIT_RSP)
		jit_insn__add(out, JIT_SP_LOST, 0);
	else if (reg == JIT_RBP)
		jit_insn__add(out, JIT_FP_LOST, 0);
}

/* Without a REX prefix, byte registers 4 and 5 are AH and CH. */
static void clobber_sized(struct jit_insn *out, const struct jit_x86_insn *in, int reg, bool is_byte)
{
	if (!is_byte || in->rex)
		clobber(out, reg);
}

static void push(struct jit_insn *out, const struct jit_x86_insn *in, int reg)
{
	jit_insn__add(out, in->is_16_bit ? JIT_SP_LOST : JIT_SP_ADD, -WORD);
	if (reg == JIT_RBP)
		jit_insn__add(out, JIT_FP_SAVE, 0);
}

static void pop(struct jit_insn *out, const struct jit_x86_insn *in, int reg)
{
	if (reg == JIT_RBP)
		jit_insn__add(out, JIT_FP_LOAD, 0);
	jit_insn__add(out, in->is_16_bit || reg == JIT_RSP ? JIT_SP_LOST : JIT_SP_ADD, WORD);
}

/* @to = @from + @value */
static void assign(struct jit_insn *out, const struct jit_x86_insn *in, int to, int from,
		   int32_t value)
{
	if (!in->is_wide || in->has_index)
		from = JIT_NO_REG;
	if (to == JIT_RSP && from == JIT_RSP)
		jit_insn__add(out, JIT_SP_ADD, value);
	else if (to == JIT_RSP && from == JIT_RBP)
		jit_insn__add(out, JIT_SP_FROM_FP, value);
	else if (to == JIT_RBP && from == JIT_RSP)
		jit_insn__add(out, JIT_FP_FROM_SP, value);
	else
		clobber(out, to);
}

static bool moves_rbp_on_stack(const struct jit_x86_insn *in)
{
	return in->is_wide && in->reg == JIT_RBP && in->base == JIT_RSP && !in->has_index;
}

static void decode_group1(struct jit_insn *out, const struct jit_x86_insn *in)
{
	int operation = in->reg & 7;

	if (in->opcode != 0x80 && operation == GROUP1_ADD)
		assign(out, in, in->rm, in->rm, in->immediate);
	else if (in->opcode != 0x80 && operation == GROUP1_SUB && in->immediate != INT32_MIN)
		assign(out, in, in->rm, in->rm, -in->immediate);
	else if (operation != GROUP1_CMP)
		clobber_sized(out, in, in->rm, in->opcode == 0x80);
}

static void decode_group5(struct jit_insn *out, const struct jit_x86_insn *in)
{
	int operation = in->reg & 7;

	if (operation < 2)
		clobber_sized(out, in, in->rm, in->opcode == 0xfe);
	else if (operation == 2)
		out->flow = JIT_FLOW_CALL;
	else if (operation == 6)
		push(out, in, in->rm);
	else
		out->flow = JIT_FLOW_STOP;
}

/* Returns false for an instruction that does not steer. */
static bool decode_flow(struct jit_insn *out, const struct jit_x86_insn *in)
{
	out->target = in->size + in->immediate;
	switch (in->map << 8 | in->opcode) {
	case 0x70 ... 0x7f:	/* jcc */
	case 0xe0 ... 0xe3:	/* loop, jrcxz */
	case 0x180 ... 0x18f:
		out->flow = JIT_FLOW_BRANCH;
		return true;
	case 0xe9:
	case 0xeb:
		out->flow = JIT_FLOW_JUMP;
		return true;
	case 0xe8:
		/* A call to the next instruction only pushes its address. */
		if (in->immediate)
			out->flow = JIT_FLOW_CALL;
		else
			jit_insn__add(out, JIT_SP_ADD, -WORD);
		return true;
	case 0xc2:
	case 0xc3:
		out->flow = JIT_FLOW_RETURN;
		return true;
	case 0xc8:		/* enter */
	case 0xca ... 0xcf:	/* far returns, interrupts */
	case 0xf1:
	case 0xf4:		/* hlt */
	case 0x10b:		/* ud2, ud1, ud0 */
	case 0x1b9:
	case 0x1ff:
		out->flow = JIT_FLOW_STOP;
		return true;
	default:
		return false;
	}
}

static void decode_one_byte(struct jit_insn *out, const struct jit_x86_insn *in)
{
	bool is_byte = !(in->opcode & 1);

	switch (in->opcode) {
	case 0x00 ... 0x37:	/* arithmetic, up to cmp */
		if (in->has_modrm)
			clobber_sized(out, in, in->opcode & 2 ? in->reg : in->rm, is_byte);
		/* Zeros are valid code, but what they mean is that the bytes are missing. */
		if (in->size == 2 && !in->opcode && !in->reg && !in->base)
			out->flow = JIT_FLOW_STOP;
		break;
	case 0x50 ... 0x57:
		push(out, in, in->reg);
		break;
	case 0x68:
	case 0x6a:
	case 0x9c:
		push(out, in, JIT_NO_REG);
		break;
	case 0x58 ... 0x5f:
		pop(out, in, in->reg);
		break;
	case 0x8f:
	case 0x9d:
		pop(out, in, in->rm);
		break;
	case 0xc9:		/* leave */
		jit_insn__add(out, JIT_SP_FROM_FP, 0);
		pop(out, in, JIT_RBP);
		break;
	case 0x80 ... 0x83:
		decode_group1(out, in);
		break;
	case 0xfe ... 0xff:
		decode_group5(out, in);
		break;
	case 0x89:
		if (moves_rbp_on_stack(in))
			jit_insn__add(out, JIT_FP_SAVE, in->displacement);
		else
			assign(out, in, in->rm, in->reg, 0);
		break;
	case 0x8b:
		if (moves_rbp_on_stack(in))
			jit_insn__add(out, JIT_FP_LOAD, in->displacement);
		else
			assign(out, in, in->reg, in->rm, 0);
		break;
	case 0x8d:		/* lea */
		assign(out, in, in->reg, in->base, in->displacement);
		break;
	case 0x86 ... 0x87:	/* xchg */
		clobber_sized(out, in, in->reg, is_byte);
		clobber_sized(out, in, in->rm, is_byte);
		break;
	case 0x63:		/* movsxd, imul, xchg, mov */
	case 0x69:
	case 0x6b:
	case 0x90 ... 0x97:
	case 0xb8 ... 0xbf:
		clobber(out, in->reg);
		break;
	case 0x8a:
	case 0xb0 ... 0xb7:
		clobber_sized(out, in, in->reg, true);
		break;
	case 0x88:		/* mov, shifts */
	case 0xc0 ... 0xc1:
	case 0xc6 ... 0xc7:
	case 0xd0 ... 0xd3:
		clobber_sized(out, in, in->rm, is_byte);
		break;
	case 0xf6 ... 0xf7:	/* not, neg */
		if ((in->reg & 6) == 2)
			clobber_sized(out, in, in->rm, is_byte);
		break;
	default:
		break;
	}
}

/* The later opcodes that compilers use to write a general register. */
static void decode_escaped(struct jit_insn *out, const struct jit_x86_insn *in)
{
	switch (in->map << 8 | in->opcode) {
	case 0x140 ... 0x14f:	/* cmov; under VEX, mask operations */
		if (!in->is_vex)
			clobber(out, in->reg);
		break;
	case 0x12c ... 0x12d:	/* cvtsd2si, movmskps, imul, movzx, popcnt, bsf, movsx, pmovmskb */
	case 0x150:
	case 0x1af:
	case 0x1b6 ... 0x1b8:
	case 0x1bc ... 0x1bf:
	case 0x1c8 ... 0x1cf:
	case 0x1d7:
	case 0x2f2:		/* andn, bzhi, mulx, shlx, rorx */
	case 0x2f5 ... 0x2f7:
	case 0x3f0:
		clobber(out, in->reg);
		break;
	case 0x1a0 ... 0x1a1:	/* push and pop of a segment register */
	case 0x1a8 ... 0x1a9:
		clobber(out, JIT_RSP);
		break;
	default:
		break;
	}
}

/*
 * V8's baseline code has a builtin make its frame: mov $size,%ebx; movabs $bytecode,%r12; call.
 * The frame counts from the call's second byte, since unwinders look up a caller at its last.
 */
static bool decode_v8_baseline(struct jit_insn *out, const uint8_t *code, uint32_t size,
			       uint32_t offset)
{
	if (offset >= V8_BASELINE_END || size <= V8_BASELINE_END || code[0] != 0xbb ||
	    code[5] != 0x49 || code[6] != 0xbc || code[V8_BASELINE_CALL] != 0xe8)
		return false;
	out->size = offset ? V8_BASELINE_END - offset : V8_BASELINE_CALL + 1;
	if (!offset) {
		jit_insn__add(out, JIT_SP_ADD, -WORD);
		jit_insn__add(out, JIT_FP_SAVE, 0);
		jit_insn__add(out, JIT_FP_FROM_SP, 0);
	}
	return true;
}

bool jit_x86_decode(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn)
{
	struct jit_x86_insn in;

	if (decode_v8_baseline(insn, code, size, offset))
		return true;
	if (!jit_x86_insn__parse(&in, code + offset, size - offset))
		return false;
	insn->size = in.size;
	if (!in.is_vex && decode_flow(insn, &in))
		return true;
	if (in.map == JIT_X86_ONE_BYTE)
		decode_one_byte(insn, &in);
	else
		decode_escaped(insn, &in);
	return true;
}
