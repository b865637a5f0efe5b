/* SPDX-License-Identifier: GPL-2.0 */
/* The records that we add to a recording. */
#ifndef JIT_INJECT_EVENTS_H
#define JIT_INJECT_EVENTS_H

#include "plan.h"
#include "rounds.h"
#include "../recording/writer.h"

/*
 * An MMAP2 of ours. One without an @image covers an earlier one that had: it repeats the real
 * @mapping, or if that is NULL, maps a blank.
 */
struct jit_added_mmap {
	struct jit_layer layer;
	const struct jit_process *process;
	const struct jit_image *image;
	const struct jit_mapping *mapping;
	uint64_t pgoff;
	uint64_t not_before;	/* a seq in the recording */
	bool may_lead;		/* it would be as right one nanosecond earlier */
};

struct jit_mmaps {
	JIT_ARRAY(struct jit_added_mmap) list;
};

/*
 * Follows each mapping of memory that holds a copy of a file's code with one of that file, so that
 * perf finds its symbols. Call it before all other additions. Returns 0 or -ENOMEM.
 */
int jit_events__restore_files(struct jit_additions *additions, const struct jit_recording *recording,
			      const struct jit_processes *all);

/* Chooses the mappings with which perf gives each use its answer; see mmaps.c. */
int jit_mmaps__plan(struct jit_mmaps *mmaps, const struct jit_usage *usage,
		    const struct jit_plan *plan);

void jit_added_mmap__write(struct jit_buf *out, const struct jit_added_mmap *mmap,
			   const struct jit_recording *recording);
/* Adds @images to the table of build-ids, unless the recording does without one. */
void jit_events__list_images(struct jit_additions *additions, const struct jit_recording *recording,
			     const struct jit_processes *all, const struct jit_image *images,
			     uint32_t count);
/* Adds the records for @mmaps, which it sorts, and for the build-ids. Returns 0 or -ENOMEM. */
int jit_events__add(struct jit_additions *additions, struct jit_mmaps *mmaps,
		    const struct jit_plan *plan, const struct jit_recording *recording,
		    const struct jit_rounds *rounds);

#endif /* JIT_INJECT_EVENTS_H */
