/* SPDX-License-Identifier: GPL-2.0 */
/* The `perf record` command line: our defaults, the user's options, and the command. */
#ifndef JIT_COMMANDS_RECORD_PERF_LINE_H
#define JIT_COMMANDS_RECORD_PERF_LINE_H

#include "raw.h"
#include "run.h"
#include "switches.h"

struct jit_perf_line {
	/* The caller fills these in, and zeros the rest. */
	const struct jit_switchboard *board;
	const struct jit_session *session;
	const struct jit_raw *raw;
	bool needs_clock;	/* the event, unless the user has chosen one, must count time */
	const char *waiting;	/* the event that samples waits, or "" */
	bool dwarf;			/* how stacks are taken, if the user has not chosen */

	bool compresses;		/* perf is told to, by the user or by us */
	struct jit_words words;		/* ends with NULL; some point to what follows */
	char self[PATH_MAX], rate[16], buffer[16];
};

/* Fills in the rest. Free @line in any case. */
int jit_perf_line__build(struct jit_perf_line *line, struct jit_diag *diag);
void jit_perf_line__free(struct jit_perf_line *line);

#endif /* JIT_COMMANDS_RECORD_PERF_LINE_H */
