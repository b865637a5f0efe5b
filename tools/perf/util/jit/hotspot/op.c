// SPDX-License-Identifier: GPL-2.0
#include "op.h"

#include "../../../arch/x86/util/jit-insn.h"

uint32_t jit_op__decode(struct jit_op *op, const uint8_t *code, uint32_t left)
{
	struct jit_x86_insn insn;

	if (!jit_x86_insn__parse(&insn, code, left))
		return 0;
	*op = (struct jit_op){
		.opcode = insn.opcode + (insn.map == JIT_X86_0F ? JIT_OP_0F : 0),
		.wide = insn.is_wide, .memory = insn.has_modrm && insn.rm == JIT_X86_NO_REGISTER,
		.reg = insn.reg, .base = insn.rm,
		.displacement = insn.displacement, .immediate = (int32_t)insn.immediate,
	};
	if (insn.is_vex || insn.map > JIT_X86_0F)
		op->opcode = JIT_OP_OTHER;
	if (op->memory)
		op->base = insn.has_index ? JIT_NO_REG : insn.base;
	return insn.size;
}
