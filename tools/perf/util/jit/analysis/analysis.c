// SPDX-License-Identifier: GPL-2.0
#include "analysis.h"

#include "../recording/waits.h"

static int place_copies(struct jit_processes *all)
{
	int err = 0;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		struct jit_process *process = all->list.at[i];
		const struct jit_runtime *runtime = process->dump ? process->dump->runtime : NULL;

		if (runtime && runtime->place_copies)
			err = runtime->place_copies(process);
	}
	return err;
}

int jit_analysis__load(struct jit_analysis *analysis, const struct jit_input_opts *opts,
		       struct jit_diag *diag)
{
	struct jit_recording *recording = &analysis->recording;
	int err;

	memset(analysis, 0, sizeof(*analysis));
	err = jit_recording__open(recording, opts->input, opts->force, diag);
	if (!err)
		err = jit_sideband__read(&analysis->sideband, recording, diag);
	analysis->sideband.last_time = jit_max(analysis->sideband.last_time, opts->ended);
	if (!err && opts->catalogs)
		err = jit_catalogs__aim(opts->catalogs, recording, diag);
	if (!err)
		err = jit_sources__find(&analysis->sources, recording, &analysis->sideband, opts, diag);
	if (!err && (jit_recording__sample_type(recording) & JIT_SAMPLE_STACK_USER))
		err = place_copies(&analysis->sideband.processes);
	if (!err)
		err = jit_timeline__index(&analysis->sideband.processes);
	if (!err)
		err = jit_waits__find(recording, opts->ended, diag);
	if (!err)
		err = jit_snapshots__find(&analysis->snapshots, recording, opts, diag);
	return err;
}

void jit_analysis__free(struct jit_analysis *analysis)
{
	jit_snapshots__free(&analysis->snapshots);
	jit_sources__free(&analysis->sources);
	jit_sideband__free(&analysis->sideband);
	jit_recording__close(&analysis->recording);
}
