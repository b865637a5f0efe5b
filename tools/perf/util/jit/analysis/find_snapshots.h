/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the snapshots of a recording, and matches them with its samples.
 *
 * A sample wakes a reader, which takes the sampled thread's processor from it. As a rule the thread
 * is still in the kernel by then, so the snapshot shows the very moment of the sample. It does not
 * if the scheduler let the thread run on first. Only the delay can tell the two apart.
 */
#ifndef JIT_ANALYSIS_FIND_SNAPSHOTS_H
#define JIT_ANALYSIS_FIND_SNAPSHOTS_H

#include "../logs/snapshots.h"
#include "finder.h"

/* Reads the logs in the folders that @opts names into the empty @all. Returns 0 or a negative errno. */
int jit_snapshots__find(struct jit_snapshots *all, struct jit_recording *recording,
			const struct jit_input_opts *opts, struct jit_diag *diag);

struct jit_snapshot_match {
	const struct jit_taken *taken;	/* the thread's first after the sample, unless that is late */
	bool is_same_moment;
	bool has_neighbour;		/* the snapshot before or after the sample has frames */
};

struct jit_snapshot_match jit_snapshots__match(const struct jit_snapshots *all, uint32_t tid,
					       uint64_t time, bool is_wait);

#endif /* JIT_ANALYSIS_FIND_SNAPSHOTS_H */
