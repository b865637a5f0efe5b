/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Borrows the events that a running perf record has opened, to have each sample signal a thread of
 * ours. An event of our own would sample other moments. perf's buffers are not touched, and it
 * records as ever.
 */
#ifndef JIT_READERS_EVENTS_H
#define JIT_READERS_EVENTS_H

#include <signal.h>

#include "../base/array.h"
#include "readers.h"

#define JIT_SAMPLE_SIGNAL SIGIO

struct jit_perf_event {
	int fd;		/* as perf numbers it */
	int cpu;
	bool samples_waits;
};

struct jit_perf_events {
	int perf;	/* a pidfd, or -1 */
	JIT_ARRAY(struct jit_perf_event) list;
};

/*
 * Finds the events of the perf in @opts, by what it has recorded so far. Returns 0, or a
 * negative errno and @why not. Unless perf is ready for certain, that may be -EAGAIN. Free @events in
 * any case.
 */
int jit_perf_events__find(struct jit_perf_events *events, const struct jit_readers_opts *opts,
			  const char **why);
/* Has each sample on @cpu signal the thread @tid, or none if that is 0. Returns a negative errno. */
int jit_perf_events__direct(const struct jit_perf_events *events, int cpu, pid_t tid);
/* Turns those that sample waits on or off. Returns a negative errno. */
int jit_perf_events__switch_waits(const struct jit_perf_events *events, bool on);
void jit_perf_events__free(struct jit_perf_events *events);

#endif /* JIT_READERS_EVENTS_H */
