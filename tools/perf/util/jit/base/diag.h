/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages for the user. A function that takes a struct jit_diag reports its own failure, except
 * for -ENOMEM and -EINTR, which are left to jit_diag__conclude().
 */
#ifndef JIT_BASE_DIAG_H
#define JIT_BASE_DIAG_H

#include <stdio.h>

#include "text.h"

enum jit_level { JIT_LEVEL_ERROR, JIT_LEVEL_WARNING, JIT_LEVEL_SUMMARY, JIT_LEVEL_NOTE };

/* With neither @out nor @sink, all messages are discarded. */
struct jit_diag {
	FILE *out;
	/*
	 * If set, gets every message in place of @out, whatever the verbosity. @id is a warning's
	 * kind, and NULL at other levels. @text has no prefix, and is not yet safe for a terminal.
	 */
	void (*sink)(struct jit_diag *diag, enum jit_level level, const char *id, const char *text);
	void *context;		/* for @sink */
	int verbosity;		/* below 0: no summary or progress; above 0: notes too */
	unsigned int warnings, errors;

	/* The progress line. */
	uint64_t began_ms, drawn_ms;
	bool drawn;
};

/* Returns @err, a negative errno, for the caller to pass on. */
int jit_diag__error(struct jit_diag *diag, int err, const char *format, ...) JIT_PRINTF(3, 4);
/* The same for a failed system call: the text of errno is appended, and -errno returned. */
int jit_diag__errno(struct jit_diag *diag, const char *format, ...) JIT_PRINTF(2, 3);
/* @id names the kind of warning for programs, as "dump-missing" does. */
void jit_diag__warn(struct jit_diag *diag, const char *id, const char *format, ...)
	JIT_PRINTF(3, 4);
/* Shown unless quiet. */
void jit_diag__say(struct jit_diag *diag, const char *format, ...) JIT_PRINTF(2, 3);
/* Shown only if verbose. */
void jit_diag__note(struct jit_diag *diag, const char *format, ...) JIT_PRINTF(2, 3);

/* Hands a finished message to @diag. A sink uses it to pass one on. */
void jit_diag__send(struct jit_diag *diag, enum jit_level level, const char *id, const char *text);

/*
 * Shows how far @task is, on a terminal, once work has taken a second; with a @total of 0, as a
 * count. It reads the clock, so call it for every few thousand items.
 */
void jit_diag__progress(struct jit_diag *diag, const char *task, uint64_t done, uint64_t total);

/* Ends a command: erases the progress line and reports @err if nothing has. Returns @err. */
int jit_diag__conclude(struct jit_diag *diag, int err);

#endif /* JIT_BASE_DIAG_H */
