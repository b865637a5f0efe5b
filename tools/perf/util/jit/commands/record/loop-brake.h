/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Once a thread of -p has ended, perf 6.1 to 6.12 and some later ones poll its event without pause, and
 * take a whole processor. A recording that stays on can't have that, so such a perf is stopped between
 * short turns in which it drains its buffers. The kernel goes on sampling meanwhile.
 */
#ifndef JIT_COMMANDS_RECORD_LOOP_BRAKE_H
#define JIT_COMMANDS_RECORD_LOOP_BRAKE_H

#include <sys/types.h>

#include "loop-stream.h"

/* All zeros is one that has not been needed. */
struct jit_brake {
	unsigned int busy_spells;	/* in a row, in which perf was busy without cause */
	bool is_stopped;
	uint64_t pause;			/* the length of the next; 0 until the first */
	/* As they were at the start of this spell or turn. */
	uint64_t since, cpu_time, bytes, rounds;
};

/* Call it after reading @stream. Returns the most milliseconds until the next call. */
int jit_brake__tend(struct jit_brake *brake, pid_t perf, const struct jit_stream *stream);
/* Lets perf run, until the next call of that. */
void jit_brake__release(struct jit_brake *brake, pid_t perf);

#endif /* JIT_COMMANDS_RECORD_LOOP_BRAKE_H */
