/* SPDX-License-Identifier: GPL-2.0 */
/* Events of our own on one processor. They take no samples, and only tell what some threads do. */
#ifndef JIT_READERS_RING_H
#define JIT_READERS_RING_H

#include <sys/types.h>

#include "../base/array.h"

enum jit_ring_kind {
	JIT_RING_TASKS,		/* forks, execs, exits and mappings of code; each can be polled for */
	JIT_RING_SWITCHES,	/* context switches. The newest overwrite the oldest. It begins off */
};

/* All zeros is one that follows nothing. */
struct jit_ring {
	JIT_ARRAY(int) fds;	/* the first has the buffer */
	void *map;
	size_t size;		/* of its records */
};

/* Follows the thread @tid, and all that it starts, too. Returns 0 or a negative errno. */
int jit_ring__follow(struct jit_ring *ring, enum jit_ring_kind kind, pid_t tid, int cpu);
void jit_ring__switch_on(const struct jit_ring *ring, bool is_on);
void jit_ring__free(struct jit_ring *ring);

/* Takes the oldest record of a ring of tasks, cut to @room bytes. Returns its size, or 0. */
size_t jit_ring__take(struct jit_ring *ring, void *record, size_t room);

struct jit_switch {
	uint32_t pid, tid;
	uint64_t time;		/* on CLOCK_MONOTONIC */
	bool is_out;
};

/* How many switches there have been. */
uint64_t jit_ring__count(const struct jit_ring *ring);
/* Gives the switch with that @number, from 0. Returns false if it is not, or no longer, there. */
bool jit_ring__switch(const struct jit_ring *ring, uint64_t number, struct jit_switch *found);

#endif /* JIT_READERS_RING_H */
