/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes unwinding rules as a DWARF CFA program.
 *
 * A row says, for the instructions from some offset on, how to find three values of the caller's:
 * its stack pointer (the CFA), the return address and its frame pointer. Whatever works out a
 * function's frames hands its rows to the writer in order, and the writer emits what has changed.
 */
#ifndef JIT_CFI_RULES_H
#define JIT_CFI_RULES_H

#include "../base/arch.h"
#include "../base/buf.h"
#include "producer.h"

struct jit_cfi_rule {
	enum {
		JIT_RULE_UNDEFINED,
		JIT_RULE_SAME,		/* it is still in its own register */
		JIT_RULE_REGISTER,	/* it is @reg, plus @offset if it is the CFA */
		JIT_RULE_AT_REGISTER,	/* it is stored at @reg + @offset */
		JIT_RULE_AT_CFA,	/* it is stored at the CFA + @offset: whole words below it */
	} kind;
	int32_t reg;			/* in perf's numbering, as the processor's table is */
	int32_t offset;
};

struct jit_cfi_row {
	struct jit_cfi_rule cfa, ra, fp;
	bool ra_is_signed;		/* by pointer authentication */
};

struct jit_cfi_writer {
	const struct jit_arch *arch;
	struct jit_buf *out;
	struct jit_cfi_row row;		/* the latest, which holds from @offset on */
	uint32_t offset;
};

/* Starts a program in @out with the row of a function's entry, and sets @cie to that row. */
void jit_cfi_writer__begin(struct jit_cfi_writer *writer, const struct jit_arch *arch,
			   struct jit_cie *cie, struct jit_buf *out);
/* Makes @row hold from @offset on. Offsets never descend. A failure is left in the buffer. */
void jit_cfi_writer__row(struct jit_cfi_writer *writer, uint32_t offset,
			 const struct jit_cfi_row *row);

#endif /* JIT_CFI_RULES_H */
