/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_X86_INSN_H
#define JIT_X86_INSN_H

#include "../../../util/jit/cfi/insn.h"

enum jit_x86_map { JIT_X86_ONE_BYTE, JIT_X86_0F, JIT_X86_0F38, JIT_X86_0F3A };

#define JIT_X86_NO_REGISTER	(-1)

/* The fields of a 64-bit instruction. Register numbers include their extension bits. */
struct jit_x86_insn {
	uint32_t size;
	unsigned int map;
	uint8_t opcode;
	uint8_t rex;
	bool is_wide, is_16_bit, is_vex, has_modrm, has_index;
	int reg;		/* ModRM's reg field, or the register in the opcode */
	int rm;			/* the register operand, if there is no memory operand */
	int base;		/* of the memory operand */
	int32_t displacement;
	int64_t immediate;
};

/* Splits the instruction at @code. Returns false if it is invalid or longer than @size. */
bool jit_x86_insn__parse(struct jit_x86_insn *insn, const uint8_t *code, uint32_t size);

/* See struct jit_arch. */
bool jit_x86_decode(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn);

#endif /* JIT_X86_INSN_H */
