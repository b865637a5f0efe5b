/* SPDX-License-Identifier: GPL-2.0 */
/* The first pass over a recording: everything but its samples. */
#ifndef JIT_RECORDING_SIDEBAND_H
#define JIT_RECORDING_SIDEBAND_H

#include "../inputs/counter.h"
#include "../model/process.h"
#include "recording.h"

struct jit_sideband {
	struct jit_processes processes;
	struct jit_counter counter;
	bool has_counter;
	uint64_t last_time;	/* the latest that is known without reading the samples */
	/* Why samples cannot tell which code was run, as "has an AUX trace"; or NULL. */
	const char *opaque;
};

/* @sideband starts as all zeros. Free its processes even if this fails. */
int jit_sideband__read(struct jit_sideband *sideband, struct jit_recording *recording,
		       struct jit_diag *diag);

#endif /* JIT_RECORDING_SIDEBAND_H */
