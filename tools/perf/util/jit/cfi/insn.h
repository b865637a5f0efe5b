/* SPDX-License-Identifier: GPL-2.0 */
/* An instruction, reduced to what it does to the stack frame and where control goes next. */
#ifndef JIT_CFI_INSN_H
#define JIT_CFI_INSN_H

#include "../base/base.h"

enum jit_flow {
	JIT_FLOW_NEXT,
	JIT_FLOW_CALL,
	JIT_FLOW_BRANCH,	/* to the target or to the next instruction */
	JIT_FLOW_JUMP,
	JIT_FLOW_RETURN,
	JIT_FLOW_STOP,		/* a trap, or a jump to a computed address */
};

/* SP is the stack pointer, FP the frame pointer and RA the return address's register. */
enum jit_effect {
	JIT_SP_ADD,		/* SP += value */
	JIT_SP_FROM_FP,		/* SP = FP + value */
	JIT_SP_LOST,		/* SP = something else */
	JIT_FP_FROM_SP,		/* FP = SP + value */
	JIT_FP_LOST,
	JIT_FP_SAVE,		/* [SP + value] = FP */
	JIT_FP_LOAD,		/* FP = [SP + value] */
	JIT_RA_SAVE,
	JIT_RA_LOAD,
	JIT_RA_LOST,
	JIT_RA_SIGN,		/* pointer authentication: value is 1 to sign, 0 to authenticate */
};

struct jit_insn {
	uint32_t size;
	enum jit_flow flow;
	int64_t target;		/* from the instruction's start */
	unsigned int count;
	struct {
		enum jit_effect kind;
		int32_t value;
	} effects[4];		/* in the order in which they happen */
};

static inline void jit_insn__add(struct jit_insn *insn, enum jit_effect kind, int32_t value)
{
	insn->effects[insn->count].kind = kind;
	insn->effects[insn->count++].value = value;
}

#endif /* JIT_CFI_INSN_H */
