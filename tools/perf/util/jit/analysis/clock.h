/* SPDX-License-Identifier: GPL-2.0 */
/* Relates a recording's clock to a dump's, and to the calendar. */
#ifndef JIT_ANALYSIS_CLOCK_H
#define JIT_ANALYSIS_CLOCK_H

#include "sideband.h"
#include "../logs/dump.h"

/* Turns a dump's times into the recording's, give or take @slack. */
struct jit_clock {
	const struct jit_counter *counter;	/* or NULL */
	uint64_t unit;				/* of a stamp, in nanoseconds */
	uint64_t from, to;			/* one moment, in the dump's clock and in the recording's */
	uint64_t slack;
	/* NULL if the stamps fit the recording; else why not, as "was recorded without -k mono". */
	const char *fault;
	/* They seem to be of the recording's clock, but lie outside the life of the process. */
	bool misses_life;
};

/* All that can tell what the stamps of a dump mean. */
struct jit_clock_evidence {
	const struct jit_recording *recording;
	const struct jit_sideband *sideband;
	const struct jit_process *process;
	const struct jit_dump *dump;
	uint64_t epoch;				/* see jit_clock__epoch() */
	uint64_t marked, marked_last;		/* when the process mapped the dump; 0 if unknown */
};

/*
 * Finds the @clock of a dump. Its header is only a hint: the clock is the first under which the
 * stamps lie within the life of the process. If there is none, they are aligned by estimate, and if
 * their unit is in doubt as well, the slack is JIT_ANY_TIME.
 */
void jit_clock__find(struct jit_clock *clock, const struct jit_clock_evidence *evidence);

uint64_t jit_clock__convert(const struct jit_clock *clock, uint64_t time);

/* What to add to the recording's times for nanoseconds since 1970; 0 if that is unknown. */
uint64_t jit_clock__epoch(const struct jit_recording *recording, const struct jit_sideband *sideband);

/* Whether a file was last written before @time, in nanoseconds since 1970. */
bool jit_written_before(const struct stat *st, uint64_t time);

#endif /* JIT_ANALYSIS_CLOCK_H */
