/* SPDX-License-Identifier: GPL-2.0 */
/* Explaining a runtime that was told to log its code, and logged none. */
#ifndef JIT_COMMANDS_RECORD_SILENCE_H
#define JIT_COMMANDS_RECORD_SILENCE_H

#include <time.h>

#include "family.h"
#include "options.h"

/*
 * Warns only if none of @family has logged a function since @since: a script that merely starts
 * the real program is of no interest. Call it before the logs are removed.
 */
void jit_silence__explain(const struct jit_family *family, const struct jit_record_options *options,
			  struct timespec since, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_SILENCE_H */
