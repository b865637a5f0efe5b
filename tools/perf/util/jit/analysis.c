// SPDX-License-Identifier: GPL-2.0
#include "analysis.h"

#include "inputs/builtins.h"

int jit_analysis__load(struct jit_analysis *analysis, const struct jit_inject_opts *opts,
		       struct jit_diag *diag)
{
	struct jit_recording *recording = &analysis->recording;
	int err;

	memset(analysis, 0, sizeof(*analysis));
	err = jit_recording__open(recording, opts->input, opts->force, diag);
	if (!err)
		err = jit_sideband__read(&analysis->sideband, recording, diag);
	if (!err)
		err = jit_sources__find(&analysis->sources, recording, &analysis->sideband, opts, diag);
	if (!err && (jit_recording__sample_type(recording) & JIT_SAMPLE_STACK_USER))
		err = jit_builtins__place_copies(&analysis->sideband.processes);
	if (!err)
		err = jit_timeline__index(&analysis->sideband.processes);
	return err;
}

void jit_analysis__free(struct jit_analysis *analysis)
{
	jit_sources__free(&analysis->sources);
	jit_processes__free(&analysis->sideband.processes);
	jit_recording__close(&analysis->recording);
}
