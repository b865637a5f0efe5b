/* SPDX-License-Identifier: GPL-2.0 */
/* Writes frames as an .eh_frame section with one CIE and one FDE. */
#ifndef JIT_JVMTI_X86_CFI_H
#define JIT_JVMTI_X86_CFI_H

#include "../util/jit/base/buf.h"
#include "x86-frame.h"

/* How to find one value of the caller's. */
struct jit_cfi_rule {
	enum {
		JIT_CFI_LOST,
		JIT_CFI_SAME,
		JIT_CFI_REGISTER,	/* it is @reg + @offset */
		JIT_CFI_MEMORY,		/* it is stored at @reg + @offset */
		JIT_CFI_NEAR_CFA,	/* it is stored at the caller's rsp + @offset */
	} kind;
	int32_t reg, offset;
};

struct jit_cfi {
	struct jit_buf *out;
	size_t fde;		/* where in @out it begins */
	uint32_t offset;	/* of the latest row */
	struct jit_cfi_rule sp, ip, bp;
};

/* Starts the table for @size bytes of code at @address, in the state of jit_frame__entry(). */
void jit_cfi__begin(struct jit_cfi *cfi, struct jit_buf *out, uint64_t address, uint64_t size);
/* @frame holds from @offset on. Offsets never descend. */
void jit_cfi__row(struct jit_cfi *cfi, uint32_t offset, const struct jit_frame *frame);
void jit_cfi__end(struct jit_cfi *cfi);

#endif /* JIT_JVMTI_X86_CFI_H */
