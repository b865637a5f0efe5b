/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts the context switches of the recorded program. The recording can't tell how many there
 * are, since perf loses most of them once they come faster than it writes.
 */
#ifndef JIT_COMMANDS_RECORD_SWITCH_METER_H
#define JIT_COMMANDS_RECORD_SWITCH_METER_H

#include <sys/types.h>

#include "../../base/array.h"

struct jit_switch_counter {
	int fd;
	uint64_t count;
};

/* All zeros is one that counts nothing. */
struct jit_switch_meter {
	JIT_ARRAY(struct jit_switch_counter) counters;
	uint32_t next;		/* to be read */
	bool misses_some;	/* a thread has no counter */
};

/* Counts the threads of @pid and all that they start, as far as we may. */
void jit_switch_meter__watch(struct jit_switch_meter *meter, pid_t pid);
/* Returns those not yet returned. With many threads, some are left for the next calls. */
uint64_t jit_switch_meter__take(struct jit_switch_meter *meter);
void jit_switch_meter__free(struct jit_switch_meter *meter);

#endif /* JIT_COMMANDS_RECORD_SWITCH_METER_H */
