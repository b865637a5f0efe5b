/* SPDX-License-Identifier: GPL-2.0 */
/* Just enough x86-64 decoding to follow the stack pointer through HotSpot's code. */
#ifndef JIT_JVMTI_X86_INSN_H
#define JIT_JVMTI_X86_INSN_H

#include "../util/jit/base/base.h"

/* Registers as instructions number them. */
enum { JIT_RAX, JIT_RCX, JIT_RDX, JIT_RBX, JIT_RSP, JIT_RBP, JIT_R13 = 13, JIT_NO_REG = -1 };

/* Added to an opcode that follows 0F, and the opcode of every vector instruction. */
#define JIT_INSN_0F	0x100
#define JIT_INSN_OTHER	0x200

struct jit_insn {
	int opcode;
	bool wide;		/* has 64-bit operands */
	bool memory;		/* the r/m operand is [@base + @displacement] */
	int reg;		/* ModRM's other operand, or the register that is in the opcode */
	int base;		/* JIT_NO_REG if the address has an index, or no base */
	int32_t displacement;
	int32_t immediate;	/* 0 if it has 64 bits */
};

/* Returns the instruction's size, or 0 if it is invalid or longer than @left. */
size_t jit_insn__decode(struct jit_insn *insn, const uint8_t *code, size_t left);

#endif /* JIT_JVMTI_X86_INSN_H */
