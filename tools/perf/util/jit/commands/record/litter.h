/* SPDX-License-Identifier: GPL-2.0 */
/* Clearing away the logs that runtimes write where they please: node's, Python's and others'. */
#ifndef JIT_COMMANDS_RECORD_LITTER_H
#define JIT_COMMANDS_RECORD_LITTER_H

#include <time.h>

#include "family.h"

/* A time that is later than that of every file so far, and no later than that of any to come. */
struct timespec jit_litter__now(void);

/*
 * Removes the dumps, maps and side files of @family that were created no earlier than @since.
 * Returns 0 or -ENOMEM; a file that can't be removed is a warning.
 */
int jit_litter__remove(const struct jit_family *family, struct timespec since,
		       struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LITTER_H */
