/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the samples of a pprof file, with their frames and labels. It may be ours or another tool's. */
#ifndef JIT_PROFILE_PPROF_SAMPLES_H
#define JIT_PROFILE_PPROF_SAMPLES_H

#include "pprof-file.h"
#include "pprof-stage.h"

/* Adds those that pass the filter to @stage, as of @time from the start of the run. */
int jit_pprof_samples__read(struct jit_pprof_stage *stage, const struct jit_pprof_file *file,
			    uint64_t time, struct jit_diag *diag);

#endif /* JIT_PROFILE_PPROF_SAMPLES_H */
