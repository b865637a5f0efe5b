/* SPDX-License-Identifier: GPL-2.0 */
/* The records that we add to a recording. */
#ifndef JIT_OUTPUTS_EVENTS_H
#define JIT_OUTPUTS_EVENTS_H

#include "../model/plan.h"
#include "../recording/rounds.h"
#include "../recording/writer.h"

/* An MMAP2 of ours. Without an image it takes one back: by @mapping, or else by a blank. */
struct jit_mmap {
	struct jit_layer layer;
	const struct jit_process *process;
	const struct jit_image *image;
	const struct jit_mapping *mapping;
	uint64_t pgoff;
	uint64_t not_before;	/* a position in the recording */
	bool may_lead;		/* it would be as right one nanosecond earlier */
};

struct jit_mmaps {
	JIT_ARRAY(struct jit_mmap) list;
};

/* Chooses the mappings with which perf gives each use its answer; see mmaps.c. */
int jit_mmaps__plan(struct jit_mmaps *mmaps, const struct jit_usage *usage,
		    const struct jit_plan *plan);

/* Adds the records for @mmaps, which it sorts, and for the build-ids. Returns 0 or -ENOMEM. */
int jit_events__add(struct jit_additions *additions, struct jit_mmaps *mmaps,
		    const struct jit_plan *plan, const struct jit_recording *recording,
		    const struct jit_rounds *rounds);

#endif /* JIT_OUTPUTS_EVENTS_H */
