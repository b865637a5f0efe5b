/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc knows of a recorded process that still runs. */
#ifndef JIT_ANALYSIS_LIVE_H
#define JIT_ANALYSIS_LIVE_H

#include "../model/process.h"

struct jit_live {
	uid_t owner;
	uint32_t own_pid;	/* as it sees itself, in its pid namespace */
	uint64_t started;	/* nanoseconds since 1970 */
};

/* Returns false unless its pid still means @process. @epoch is from jit_clock__epoch(). */
bool jit_live__probe(struct jit_live *live, const struct jit_process *process, uint64_t epoch);

#endif /* JIT_ANALYSIS_LIVE_H */
