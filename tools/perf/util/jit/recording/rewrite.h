/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rewrites a recording so that each sample has a plain callchain, and no copy of a stack. The
 * splice can only insert, so the new records go to a scratch file, which then stands in for the
 * recording when the output is written. They are not compressed, and a directory's files become
 * one.
 */
#ifndef JIT_RECORDING_REWRITE_H
#define JIT_RECORDING_REWRITE_H

#include "../base/draft.h"
#include "sample.h"
#include "writer.h"

struct jit_rewrite {
	const struct jit_recording *from;
	struct jit_draft scratch;
	/* Records that have yet to be written; the caller may add some. */
	struct jit_buf out;
	uint64_t written;
	uint64_t first_time, last_time;		/* of the samples */
	struct jit_buf aux_index, attrs, event_desc, sample_times;
	/* Once it is finished: the new recording, for jit_recording__write(). */
	struct jit_recording to;
	struct jit_part part;
};

/* All of these return 0 or a negative errno, and report nothing. */

/* The scratch file is made in @folder. Free @rewrite even if this fails. */
int jit_rewrite__begin(struct jit_rewrite *rewrite, const struct jit_recording *from,
		       const char *folder);
/* Adds a @record that is no sample, unless it has no place in the new recording. */
int jit_rewrite__copy(struct jit_rewrite *rewrite, const struct jit_record *record);
/* The most entries that the callchain of @sample may have, which was read from @record. */
size_t jit_rewrite__chain_room(const struct jit_record *record, const struct jit_sample *sample);
/* Adds that sample with its period, and another @ip and callchain. Its other fields stay as they are. */
int jit_rewrite__sample(struct jit_rewrite *rewrite, const struct jit_record *record,
			const struct jit_sample *sample, uint64_t ip, const uint64_t *chain,
			size_t count);
int jit_rewrite__finish(struct jit_rewrite *rewrite);
void jit_rewrite__free(struct jit_rewrite *rewrite);

#endif /* JIT_RECORDING_REWRITE_H */
