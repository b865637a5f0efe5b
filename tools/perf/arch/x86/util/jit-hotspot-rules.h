/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what the walk knows of a frame of HotSpot's into a row of unwinding rules. */
#ifndef JIT_X86_HOTSPOT_RULES_H
#define JIT_X86_HOTSPOT_RULES_H

#include "../../../util/jit/cfi/rules.h"
#include "jit-hotspot-frame.h"

/* Tells @writer that @frame holds from @offset on. */
void jit_jvm_frame__write(const struct jit_jvm_frame *frame, uint32_t offset,
			  struct jit_cfi_writer *writer);

#endif /* JIT_X86_HOTSPOT_RULES_H */
