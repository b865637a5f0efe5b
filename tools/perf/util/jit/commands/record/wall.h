/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --wall: the event that samples each wait. A sample has a copy of the stack, so a program that
 * switches all the time would write gigabytes a second. That event is therefore held back whenever
 * they come too fast. The waits of those times still count: see recording/waits.h.
 */
#ifndef JIT_COMMANDS_RECORD_WALL_H
#define JIT_COMMANDS_RECORD_WALL_H

#include "../../readers/events.h"
#include "raw.h"
#include "switch-meter.h"

/* How often, in milliseconds, the guard must look. */
#define JIT_WALL_TICK_MS 5

/* All zeros is one that is off. */
struct jit_wall {
	char event[80];		/* for perf's -e */
	pid_t perf;
	struct jit_perf_events events;
	bool has_sought_events;
	struct jit_switch_meter switches;
	uint64_t looked;	/* when, on CLOCK_MONOTONIC */
	uint64_t size;		/* of the recording, then */
	int64_t credit;		/* the waits that may still be sampled at once */
	bool is_held, has_warned;
	uint64_t held_bytes;	/* what it has grown by while the event was held back */
};

/* Chooses the event, or says why this user can have none. */
int jit_wall__begin(struct jit_wall *wall, struct jit_diag *diag);
void jit_wall__guard(struct jit_wall *wall, struct jit_raw *raw, uint64_t now, struct jit_diag *diag);
void jit_wall__free(struct jit_wall *wall);

#endif /* JIT_COMMANDS_RECORD_WALL_H */
