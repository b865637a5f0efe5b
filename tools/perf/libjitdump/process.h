/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What all users of the library in a process share, even users of separate copies of it. */
#ifndef LIBJITDUMP_PROCESS_H
#define LIBJITDUMP_PROCESS_H

#include <pthread.h>

#include "inherit.h"

/* In a page that a forked child finds zeroed: unlocked, whatever other threads were doing. */
struct jitdump_guard {
	pthread_mutex_t lock;
	uint32_t pid;
};

/* Copies share this only if they agree on the number. Raise it when any of these structs change. */
#define JITDUMP_PROCESS_LAYOUT 1

/* Set in the value of code that has moved, or has more tables than lines. */
#define JITDUMP_NO_MORE_LINES (1ULL << 63)

struct jitdump_process {
	struct jitdump_guard *guard;
	int cancel_state;		/* of the thread that has the lock */
	unsigned int users;
	bool counter;			/* which clock the dump uses */
	struct jitdump_table *code;	/* an entry's value is the offset of its records */
	uint32_t last_index;
	uint32_t inherited_index;	/* loads up to this one are in another file */
	struct jitdump_ancestors ancestors;
	struct jitdump_file file;
	struct jitdump_fd map;
	bool map_started;
	char folder[PATH_MAX];		/* empty for the default */
};

/* Finds or makes the state, which then lasts as long as the process. NULL if out of memory. */
struct jitdump_process *jitdump_process__get(void);

/* Also holds off thread cancellation, and in a new child stops writing to the parent's files. */
void jitdump_process__lock(struct jitdump_process *process);
void jitdump_process__unlock(struct jitdump_process *process);

/* The calling thread's id. Needs the lock. */
uint32_t jitdump_process__tid(const struct jitdump_process *process);

#endif /* LIBJITDUMP_PROCESS_H */
