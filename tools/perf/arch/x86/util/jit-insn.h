/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_X86_INSN_H
#define JIT_X86_INSN_H

#include "../../../util/jit/base/arch.h"
#include "../../../util/jit/cfi/insn.h"

enum jit_x86_map { JIT_X86_ONE_BYTE, JIT_X86_0F, JIT_X86_0F38, JIT_X86_0F3A };

/* Registers as instructions number them. */
enum { JIT_RSP = 4, JIT_RBP = 5, JIT_R13 = 13, JIT_NO_REG = -1 };

/* perf's number for the register that instructions call @reg. */
unsigned int jit_x86_perf_register(int reg);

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

/* Added to an opcode that follows 0F, and the key of all that have a VEX or a longer escape. */
#define JIT_X86_KEY_0F		0x100
#define JIT_X86_KEY_OTHER	0x200

/* One number that tells the instructions for general registers apart. */
static inline int jit_x86_insn__key(const struct jit_x86_insn *insn)
{
	if (insn->is_vex || insn->map > JIT_X86_0F)
		return JIT_X86_KEY_OTHER;
	return insn->map == JIT_X86_0F ? JIT_X86_KEY_0F | insn->opcode : insn->opcode;
}

static inline bool jit_x86_insn__has_memory(const struct jit_x86_insn *insn)
{
	return insn->has_modrm && insn->rm == JIT_NO_REG;
}

/* The register in the r/m operand, be that the register or [register + displacement]. */
static inline int jit_x86_insn__operand(const struct jit_x86_insn *insn)
{
	if (!jit_x86_insn__has_memory(insn))
		return insn->rm;
	return insn->has_index ? JIT_NO_REG : insn->base;
}

/* See struct jit_arch. */
bool jit_x86_decode(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn);
bool jit_x86_find_branch(const uint8_t *code, uint32_t size, struct jit_branch *branch);
void jit_x86_aim_branch(uint8_t *code, const struct jit_branch *branch);

#endif /* JIT_X86_INSN_H */
