/* SPDX-License-Identifier: GPL-2.0 */
/* Relates a recording's clock to a dump's, and to the calendar. */
#ifndef JIT_INPUTS_CLOCK_H
#define JIT_INPUTS_CLOCK_H

#include "../recording/sideband.h"
#include "dump.h"

/* Turns a dump's times into the recording's, give or take @slack. */
struct jit_clock {
	const struct jit_counter *counter;	/* or NULL */
	uint64_t from, to;			/* one moment, in the dump's clock and in the recording's */
	uint64_t slack;
};

/* Returns NULL if @clock is exact; else why there is none, as "was recorded without -k mono". */
const char *jit_clock__exact(struct jit_clock *clock, const struct jit_dump *dump,
			     const struct jit_recording *recording,
			     const struct jit_sideband *sideband);

/* Makes do with the time @marked at which @process mapped the dump; 0 if that is unknown. */
void jit_clock__estimate(struct jit_clock *clock, const struct jit_dump *dump,
			 const struct jit_recording *recording, const struct jit_process *process,
			 uint64_t marked);

uint64_t jit_clock__convert(const struct jit_clock *clock, uint64_t time);

/* What to add to the recording's times for nanoseconds since 1970; 0 if that is unknown. */
uint64_t jit_clock__epoch(const struct jit_recording *recording, const struct jit_sideband *sideband);

/* Whether a file was last written before @time, in nanoseconds since 1970. */
bool jit_written_before(const struct stat *st, uint64_t time);

#endif /* JIT_INPUTS_CLOCK_H */
