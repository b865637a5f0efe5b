/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Once a thread of -p has ended, perf 6.1 to 6.12 and some later ones poll its event without pause, and
 * take a whole processor from the program. Such a perf is stopped between short turns in which it
 * drains its buffers. The kernel goes on sampling meanwhile.
 *
 * perf takes an order only when it has found all buffers empty. So a turn lasts until it has taken a
 * ping, and a perf that has work to do, or is finishing the file, is never stopped.
 */
#ifndef JIT_COMMANDS_RECORD_BRAKE_H
#define JIT_COMMANDS_RECORD_BRAKE_H

#include "raw.h"
#include "request.h"

/* All zeros is one that does nothing. */
struct jit_brake {
	pid_t perf;
	struct jit_raw *raw;		/* whose orders perf takes */
	uint64_t longest_pause;

	bool has_pinged;
	bool is_stopped;
	unsigned int busy_spells;	/* in a row, in which perf was busy without cause */
	uint64_t pause;			/* the length of the next; 0 until the first */
	/* As they were at the start of this spell or pause. */
	uint64_t since, cpu_time, bytes;
};

/* Leaves @brake as it is unless pauses are safe. perf must not compress: bytes measure its samples. */
void jit_brake__fit(struct jit_brake *brake, const struct jit_request *request, pid_t perf,
		    struct jit_raw *raw);
/* @bytes is all that perf has written. Returns the most milliseconds until the next call. */
int jit_brake__tend(struct jit_brake *brake, uint64_t bytes);
/* Lets perf run, until the next call of that. */
void jit_brake__release(struct jit_brake *brake);

#endif /* JIT_COMMANDS_RECORD_BRAKE_H */
