/* SPDX-License-Identifier: GPL-2.0 */
/* What perf inject does besides --jit is left to perf inject, run on the engine's output. */
#ifndef JIT_COMMANDS_THEN_PERF_H
#define JIT_COMMANDS_THEN_PERF_H

#include "../../jit.h"

/*
 * Like jit_inject(), followed by `@perf inject` with @words, each of which ends with a NUL.
 * The images are named after the final output, which appears whole or not at all.
 */
int jit_inject__then_perf(const struct jit_inject_opts *opts, const char *perf,
			  struct jit_str words, struct jit_diag *diag);

#endif /* JIT_COMMANDS_THEN_PERF_H */
