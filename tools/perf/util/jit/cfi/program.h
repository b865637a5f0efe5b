/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_CFI_PROGRAM_H
#define JIT_CFI_PROGRAM_H

#include "../base/arch.h"
#include "../base/buf.h"
#include "producer.h"

/* Each of the processor's names for this opcode toggles a state, and takes no operand. */
#define JIT_CFA_NEGATE_RA_STATE	0x2d

/*
 * Whether a producer's CFA @program can be copied into an image: it is whole, it names no address,
 * and an unwinder that runs it comes to an end.
 */
bool jit_cfa_program__is_sound(struct jit_cursor program);

/*
 * Producers leave the frame pointer's rule in force after it is popped. Its slot is then below the
 * stack pointer, where a sample has no copy, and the stack would end there. Returns a version of
 * the sound @program, in @room, that takes it from its register instead; or else @program.
 */
struct jit_cursor jit_cfa_program__mend(struct jit_cursor program, const struct jit_cie *cie,
					const struct jit_arch *arch, struct jit_buf *room);

#endif /* JIT_CFI_PROGRAM_H */
