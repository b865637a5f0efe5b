/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64 instructions, as far as they matter for following the stack through HotSpot's code. */
#ifndef JIT_HOTSPOT_OP_H
#define JIT_HOTSPOT_OP_H

#include "../base/base.h"

/* Registers as instructions number them. */
enum { JIT_RSP = 4, JIT_RBP = 5, JIT_R13 = 13, JIT_NO_REG = -1 };

/* Added to an opcode that follows 0F, and the opcode of all that come from other maps. */
#define JIT_OP_0F	0x100
#define JIT_OP_OTHER	0x200

struct jit_op {
	int opcode;
	bool wide;		/* has 64-bit operands */
	bool memory;		/* the r/m operand is [@base + @displacement] */
	int reg;		/* ModRM's other operand, or the register that is in the opcode */
	int base;		/* JIT_NO_REG if the address has an index, or no base */
	int32_t displacement;
	int32_t immediate;
};

/* Returns the instruction's size, or 0 if it is invalid or longer than @left. */
uint32_t jit_op__decode(struct jit_op *insn, const uint8_t *code, uint32_t left);

#endif /* JIT_HOTSPOT_OP_H */
