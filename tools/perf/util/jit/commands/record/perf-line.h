/* SPDX-License-Identifier: GPL-2.0 */
/* The `perf record` command line: our defaults, the user's options, and the command. */
#ifndef JIT_COMMANDS_RECORD_PERF_LINE_H
#define JIT_COMMANDS_RECORD_PERF_LINE_H

#include <limits.h>

#include "options.h"

struct jit_perf_line {
	struct jit_words words;		/* ends with NULL; some point to what follows */
	char self[PATH_MAX], pid[sizeof("-2147483648")];
	char v8_log[PATH_MAX + sizeof("--logfile=/v8.log")];
};

/*
 * @dwarf chooses the stacks, if the user has not; @dumps is a folder for logs. Free @line in any
 * case.
 */
int jit_perf_line__build(struct jit_perf_line *line, const struct jit_record_options *options,
			 bool dwarf, const char *dumps, struct jit_diag *diag);
void jit_perf_line__free(struct jit_perf_line *line);

#endif /* JIT_COMMANDS_RECORD_PERF_LINE_H */
