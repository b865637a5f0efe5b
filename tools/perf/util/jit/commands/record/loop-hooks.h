/* SPDX-License-Identifier: GPL-2.0 */
/* --exec: runs the user's command for each finished file. Nothing here waits for one. */
#ifndef JIT_COMMANDS_RECORD_LOOP_HOOKS_H
#define JIT_COMMANDS_RECORD_LOOP_HOOKS_H

#include "../../base/spawn.h"
#include "../args.h"

#define JIT_HOOKS_AT_ONCE 4

struct jit_hook {
	struct jit_child child;
	char *path;		/* NULL if this place is free */
	uint64_t deadline;	/* 0 once it has been killed */
};

/* All zeros is a set that runs nothing. */
struct jit_hooks {
	struct jit_buf script;
	struct jit_words environment;
	uint64_t timeout;
	JIT_ARRAY(char *) waiting;
	struct jit_hook running[JIT_HOOKS_AT_ONCE];
};

/* The command gets the environment as it is now, before any switch is set. Returns 0 or -ENOMEM. */
int jit_hooks__begin(struct jit_hooks *hooks, const char *command, uint64_t interval);
void jit_hooks__add(struct jit_hooks *hooks, const char *path, struct jit_diag *diag);
/* Starts those that can be, and ends those that are late. Returns whether any is left. */
bool jit_hooks__tend(struct jit_hooks *hooks, struct jit_diag *diag);
/* Kills those that are left. */
void jit_hooks__free(struct jit_hooks *hooks, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LOOP_HOOKS_H */
