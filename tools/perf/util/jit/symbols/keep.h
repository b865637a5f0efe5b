/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf keeps a copy of each recorded file in its cache, but only if that has a build-id. This keeps
 * the others, so that a recording has its names after they were rebuilt or upgraded.
 */
#ifndef JIT_SYMBOLS_KEEP_H
#define JIT_SYMBOLS_KEEP_H

#include "../analysis/analysis.h"

/*
 * Copies them to the cache at @root (NULL for perf's own), if they are still the recorded ones. A
 * failure to is one warning. Returns 0 or -ENOMEM.
 */
int jit_files__keep(const struct jit_analysis *analysis, const struct jit_input_opts *input,
		    const char *root, struct jit_diag *diag);

#endif /* JIT_SYMBOLS_KEEP_H */
