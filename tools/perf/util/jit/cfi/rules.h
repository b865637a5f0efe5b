/* SPDX-License-Identifier: GPL-2.0 */
/* Writes traced frames as DWARF CFA programs. */
#ifndef JIT_CFI_RULES_H
#define JIT_CFI_RULES_H

#include "../base/buf.h"
#include "frames.h"
#include "producer.h"

/* Appends a step over @distance bytes of code. */
void jit_rules__advance(struct jit_buf *out, uint32_t distance);

/* Appends the rules at a function's entry, and fills in the rest of the @cie that holds them. */
void jit_rules__write_entry(struct jit_buf *out, const struct jit_arch *arch, struct jit_cie *cie);

/* Appends the rules from @offset up to the first byte with no known frame, and returns that. */
uint32_t jit_rules__write(struct jit_buf *out, const struct jit_arch *arch,
			  const struct jit_frames *frames, uint32_t offset);

#endif /* JIT_CFI_RULES_H */
