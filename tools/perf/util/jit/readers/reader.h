/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The thread that takes snapshots on one processor. It sleeps until a sample there signals it. By
 * waking on that very processor it stops the sampled thread, without ptrace, for as long as it reads.
 */
#ifndef JIT_READERS_READER_H
#define JIT_READERS_READER_H

#include <semaphore.h>

#include "interpreters.h"
#include "ring.h"

struct jit_cpu;

/* What the readers share. */
struct jit_machine {
	JIT_ARRAY(struct jit_cpu) cpus;
	struct jit_interpreters *interpreters;
	uint64_t log_span;
	bool reads_waits;
	const char *folder;	/* for their logs */
};

struct jit_cpu {
	const struct jit_machine *machine;
	int number;
	struct jit_ring tasks, switches;

	pthread_t thread;
	pid_t tid;		/* of its reader; 0 if that has not been started */
	sem_t is_ready;
	bool must_stop;
	int err;		/* why its reader gave up, once it has been stopped; or 0 */
};

/* Returns 0 or a negative errno. */
int jit_cpu__start_reader(struct jit_cpu *cpu);
/* Waits until the reader, if there is one, has written all that it has. */
void jit_cpu__stop_reader(struct jit_cpu *cpu);

/* Starts a thread that no signal is delivered to. Returns 0 or a negative errno. */
int jit_thread__start(pthread_t *thread, const char *name, void *(*run)(void *), void *context);

#endif /* JIT_READERS_READER_H */
