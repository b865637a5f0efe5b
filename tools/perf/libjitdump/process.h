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

/*
 * The value of an entry for code is the offset in the dump of its records, with these flags.
 * NO_MORE_LINES: the code has moved, or has other tables than lines.
 * HAS_LATE_LINES: the offset is that of its newest record of late lines; see late.h.
 */
#define JITDUMP_NO_MORE_LINES	(1ULL << 63)
#define JITDUMP_HAS_LATE_LINES	(1ULL << 62)
#define JITDUMP_OFFSET_MASK	(JITDUMP_HAS_LATE_LINES - 1)

struct jitdump_process {
	struct jitdump_guard *guard;
	int cancel_state;		/* of the thread that has the lock */
	unsigned int users;
	bool counter;			/* which clock the dump uses */
	struct jitdump_table *code;	/* the live code */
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

/* The state, or NULL if this copy of the library has not been used. */
struct jitdump_process *jitdump_process__current(void);

/* Also holds off thread cancellation, and in a new child stops writing to the parent's files. */
void jitdump_process__lock(struct jitdump_process *process);
void jitdump_process__unlock(struct jitdump_process *process);

/* The calling thread's id. Needs the lock. */
uint32_t jitdump_process__tid(const struct jitdump_process *process);

#endif /* LIBJITDUMP_PROCESS_H */
