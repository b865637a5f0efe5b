/* SPDX-License-Identifier: GPL-2.0 */
/* A recording with its processes, their dumps and maps, and the timeline that these make. */
#ifndef JIT_ANALYSIS_ANALYSIS_H
#define JIT_ANALYSIS_ANALYSIS_H

#include "find_snapshots.h"
#include "../model/timeline.h"

struct jit_analysis {
	struct jit_recording recording;
	struct jit_sideband sideband;
	struct jit_sources sources;
	struct jit_snapshots snapshots;
};

/* Opens the recording, follows its processes and reads their logs. Free @analysis even if this fails. */
int jit_analysis__load(struct jit_analysis *analysis, const struct jit_input_opts *opts,
		       struct jit_diag *diag);
void jit_analysis__free(struct jit_analysis *analysis);

#endif /* JIT_ANALYSIS_ANALYSIS_H */
