/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes, threads and mappings still matter to the intervals that follow. */
#ifndef JIT_COMMANDS_RECORD_LOOP_CARRY_H
#define JIT_COMMANDS_RECORD_LOOP_CARRY_H

#include "../../analysis/analysis.h"

struct jit_carry {
	const struct jit_analysis *analysis;
	uint64_t time;		/* later intervals have no sample before this */

	/* What jit_carry__sift() gives. */
	struct jit_buf records;
	bool *is_needed;	/* by process */
};

/* Keeps those of the @records, all of which the analysis has seen, that are needed. 0 or -ENOMEM. */
int jit_carry__sift(struct jit_carry *carry, struct jit_cursor records);
void jit_carry__free(struct jit_carry *carry);

#endif /* JIT_COMMANDS_RECORD_LOOP_CARRY_H */
