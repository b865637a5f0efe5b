/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_ARM64_PROLOGUE_H
#define JIT_ARM64_PROLOGUE_H

#include "../../../util/jit/base/arch.h"
#include "../../../util/jit/cfi/insn.h"

/* Instructions, perf and DWARF all number these alike. */
#define JIT_ARM64_FP	29
#define JIT_ARM64_LR	30
#define JIT_ARM64_SP	31

/* See struct jit_arch. */
bool jit_arm64_decode(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn);
bool jit_arm64_find_branch(const uint8_t *code, uint32_t size, struct jit_branch *branch);
void jit_arm64_aim_branch(uint8_t *code, const struct jit_branch *branch);

#endif /* JIT_ARM64_PROLOGUE_H */
