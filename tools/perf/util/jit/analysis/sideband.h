/* SPDX-License-Identifier: GPL-2.0 */
/* The first pass over a recording: everything but its samples. */
#ifndef JIT_ANALYSIS_SIDEBAND_H
#define JIT_ANALYSIS_SIDEBAND_H

#include "../recording/counter.h"
#include "../model/process.h"
#include "../model/threads.h"
#include "../recording/cpu-time.h"
#include "../recording/recording.h"

struct jit_sideband {
	struct jit_processes processes;
	struct jit_threads threads;
	/*
	 * The kernel's own address space, as the only process here. Its files are the kernel and
	 * its modules. A mapping of memory is a function that the kernel made, and has that one's
	 * name.
	 */
	struct jit_processes kernel;
	uint64_t lost;		/* samples and other records that perf had no room for */
	struct jit_cpu_time cpu_time;	/* zeros, unless time in the kernel could not be sampled */
	struct jit_counter counter;
	bool has_counter;
	uint64_t last_time;	/* the latest that is known without reading the samples */
	/* Why samples cannot tell which code was run, as "has an AUX trace"; or NULL. */
	const char *opaque;
};

/* @sideband starts as all zeros. Free it even if this fails. */
int jit_sideband__read(struct jit_sideband *sideband, struct jit_recording *recording,
		       struct jit_diag *diag);
void jit_sideband__free(struct jit_sideband *sideband);

#endif /* JIT_ANALYSIS_SIDEBAND_H */
