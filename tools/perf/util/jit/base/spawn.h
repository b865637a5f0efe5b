/* SPDX-License-Identifier: GPL-2.0 */
/* Running other programs. No shell is involved, so arguments stay what they are. */
#ifndef JIT_BASE_SPAWN_H
#define JIT_BASE_SPAWN_H

#include <signal.h>
#include <sys/types.h>

#include "diag.h"

enum jit_spawn_flags {
	JIT_SPAWN_READ = 1 << 0,	/* its standard output is ours to read, from @out */
	JIT_SPAWN_WRITE = 1 << 1,	/* its standard input is ours to write, to @in */
	JIT_SPAWN_QUIET = 1 << 2,	/* its standard error is discarded */
	JIT_SPAWN_APART = 1 << 3,	/* in a process group of its own, away from Ctrl-C */
	JIT_SPAWN_NO_SIGPIPE = 1 << 4,	/* it starts with SIGPIPE blocked */
};

struct jit_child {
	const char *name;
	pid_t pid;
	FILE *in, *out;
};

/* Set when this program is perf itself, in which our commands follow the word "jit". */
extern bool jit_inside_perf;

/* Where that perf was built to keep its libraries, or NULL. */
extern const char *jit_installed_libdir;

/* The perf to run: $PERF, or else this program if it is one, or else the one on PATH. */
const char *jit_perf_program(void);

/* Starts @argv, which ends with NULL; its first word is looked up on PATH. */
int jit_child__start(struct jit_child *child, const char *const *argv, unsigned int flags,
		     struct jit_diag *diag);

/* Whether it has ended. It has yet to be waited for. */
bool jit_child__has_ended(const struct jit_child *child);

/* Closes the pipes and waits. Returns the exit status, or 128 plus the signal that ended it. */
int jit_child__wait(struct jit_child *child);

/* The same, but any status other than 0 is reported, and returned as -ECHILD. */
int jit_child__finish(struct jit_child *child, struct jit_diag *diag);

/* Ends a child whose work is no longer wanted, and waits for it. */
void jit_child__stop(struct jit_child *child);

/*
 * Runs @argv to its end, which must be a success. Unless @output is NULL, its standard output is
 * appended to it, with an uncounted NUL after that.
 */
int jit_run(const char *const *argv, unsigned int flags, struct jit_buf *output,
	    struct jit_diag *diag);

/* Fills @set with the signals that ask us to stop, less those that we were told to ignore. */
void jit_signals__stops(sigset_t *set);

/* Takes a pending signal of the blocked ones in @set. Returns it, or 0. @info may be NULL. */
int jit_signals__take(const sigset_t *set, siginfo_t *info);

#endif /* JIT_BASE_SPAWN_H */
