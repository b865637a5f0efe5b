/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Clears away the logs that did not come to our folder: those of a program that is linked
 * statically, that a wrapper started without our library, or whose calls that does not see.
 */
#ifndef JIT_COMMANDS_RECORD_REMOVE_LOGS_H
#define JIT_COMMANDS_RECORD_REMOVE_LOGS_H

#include <time.h>

#include "descendants.h"
#include "switches.h"

/* A time that is later than that of every file so far, and no later than that of any to come. */
struct timespec jit_logs__now(void);

/*
 * Removes the logs that @descendants created, no earlier than @since, only because of our
 * switches. Returns 0 or -ENOMEM; a file that can't be removed is a warning.
 */
int jit_logs__remove(const struct jit_descendants *descendants, const struct jit_switchboard *board,
		     struct timespec since, struct jit_diag *diag);

/* Removes the logs that the library has created in /tmp: all, or those that have stayed empty. */
void jit_logs__remove_made(const struct jit_workspace *workspace, bool only_empty);

#endif /* JIT_COMMANDS_RECORD_REMOVE_LOGS_H */
