/* SPDX-License-Identifier: GPL-2.0 */
/* Clearing away the logs that runtimes write where they please: node's, Python's and others'. */
#ifndef JIT_COMMANDS_RECORD_LITTER_H
#define JIT_COMMANDS_RECORD_LITTER_H

#include <sys/types.h>
#include <time.h>

#include "../../base/diag.h"

/* A time that is later than that of every file so far, and no later than that of any to come. */
struct timespec jit_litter__now(void);

/*
 * Removes the dumps, maps and side files of @command and its descendants, as @recording shows
 * them, if they were created no earlier than @since.
 */
void jit_litter__remove(const char *recording, pid_t command, struct timespec since,
			struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LITTER_H */
