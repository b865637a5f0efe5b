/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of a recording, each made whole. The kernel may defer the user's part of a callchain
 * to a record of its own, which is joined to its samples here.
 */
#ifndef JIT_STACKS_SAMPLES_H
#define JIT_STACKS_SAMPLES_H

#include "../recording/waits.h"

struct jit_whole_sample {
	struct jit_sample fields;
	struct jit_cursor deferred;	/* the user's part of the callchain; u64 each */
	uint64_t deferred_time;		/* when that part was taken, or 0 */
	bool lacks_deferred;		/* that part was promised, and never came */
	uint64_t number;		/* how many SAMPLE records, also made-up ones, precede it */
	enum jit_wait_kind wait;
};

/*
 * Calls @take for each readable sample. They come in file order, but for those that wait for a
 * deferred callchain. Stops at the first error, and returns it.
 */
int jit_samples__for_each(struct jit_recording *recording,
			  int (*take)(void *context, const struct jit_whole_sample *sample),
			  void *context, struct jit_diag *diag);

#endif /* JIT_STACKS_SAMPLES_H */
