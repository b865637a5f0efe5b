/* SPDX-License-Identifier: GPL-2.0 */
/* A process that waits to clear up after us, should we be killed. */
#ifndef JIT_COMMANDS_RECORD_JANITOR_H
#define JIT_COMMANDS_RECORD_JANITOR_H

#include <sys/types.h>

struct jit_janitor {
	pid_t pid;	/* or 0 */
	int lifeline;	/* the only end through which its pipe can be written */
};

/*
 * If we end before jit_janitor__dismiss(), the janitor kills our child @perf and calls @clear_up
 * with its copy of @context. Without the memory for a process, there is no janitor.
 */
void jit_janitor__hire(struct jit_janitor *janitor, pid_t perf, void (*clear_up)(void *context),
		       void *context);
void jit_janitor__dismiss(struct jit_janitor *janitor);

#endif /* JIT_COMMANDS_RECORD_JANITOR_H */
