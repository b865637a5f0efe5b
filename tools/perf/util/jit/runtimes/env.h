/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to our environment, which the recorded command inherits. All return 0 or -ENOMEM. */
#ifndef JIT_RUNTIMES_ENV_H
#define JIT_RUNTIMES_ENV_H

#include "../base/diag.h"

/* Sets a variable, and notes that for -v. */
int jit_env__set(const char *name, const char *value, struct jit_diag *diag);
/* Leaves a variable alone if the user has given it a value. */
int jit_env__set_default(const char *name, const char *value, struct jit_diag *diag);
/* Puts @ours first in a list whose later items override earlier ones, so that the user's win. */
int jit_env__prepend(const char *name, const char *ours, const char *separator,
		     struct jit_diag *diag);

#endif /* JIT_RUNTIMES_ENV_H */
