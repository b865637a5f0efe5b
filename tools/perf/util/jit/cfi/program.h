/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_CFI_PROGRAM_H
#define JIT_CFI_PROGRAM_H

#include "../base/cursor.h"

/* Each of the processor's names for this opcode toggles a state, and takes no operand. */
#define JIT_CFA_NEGATE_RA_STATE	0x2d

/*
 * Whether a producer's CFA @program can be copied into an image: it is whole, it names no address,
 * and an unwinder that runs it comes to an end.
 */
bool jit_cfa_program__is_sound(struct jit_cursor program);

#endif /* JIT_CFI_PROGRAM_H */
