/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the logs of a recording that never ends from filling the disk. */
#ifndef JIT_COMMANDS_RECORD_LOOP_LOGS_H
#define JIT_COMMANDS_RECORD_LOOP_LOGS_H

#include "advice.h"
#include "loop-carry.h"

/* Readers begin a new log of snapshots after so many nanoseconds, so that old ones can go. */
#define JIT_LOOP_SNAPSHOTS_SPAN 5000000000ULL

/* Removes what @carry does not need, and warns of a log that has grown large. Returns 0 or -ENOMEM. */
int jit_loop_logs__clear(const struct jit_carry *carry, const struct jit_outcome *outcome,
			 struct jit_diag *diag);
/* After the last interval. Returns 0 or -ENOMEM, and tells whether any process @survives. */
int jit_loop_logs__end(const struct jit_analysis *analysis, struct jit_outcome outcome,
		       bool *survives, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LOOP_LOGS_H */
