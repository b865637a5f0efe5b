/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up the samples of the pprof files of one run.
 *
 * A dataset takes all the functions of a run at once, so the frames, stacks and entries wait in a
 * stage until the last file is read. Texts, threads and events go straight to the dataset.
 */
#ifndef JIT_PROFILE_PPROF_STAGE_H
#define JIT_PROFILE_PPROF_STAGE_H

#include "../base/diag.h"
#include "dataset.h"
#include "filter.h"

struct jit_pprof_opts {
	const struct jit_filter *filter;
	const char *column;	/* of another tool's files, if they have it; or NULL */
	bool is_base, no_inline;
	bool keep_samples, slice_times;	/* as for a profile */
	bool keep_labels;	/* give the entries tags, with their samples' labels */
	bool keep_dates;	/* and with their files' times */
};

struct jit_pprof_stage {
	struct jit_dataset *data;
	const struct jit_pprof_opts *opts;
	uint32_t run;
	/* Its functions, frames, stacks, entries and moments refer to each other, and to @data's rest. */
	struct jit_dataset staged;
	struct jit_intern function_keys, entry_keys;
	JIT_ARRAY(uint32_t) last_moments;	/* by entry, or JIT_NONE */
	JIT_ARRAY(uint32_t) events;		/* those of @data that the run has */
	struct jit_table event_by_name;
};

/* Adds @entry to its like, as of @time from the start of the run. Returns 0 or -ENOMEM. */
int jit_pprof_stage__count(struct jit_pprof_stage *stage, const struct jit_data_entry *entry,
			   uint64_t time);
/* Copies all that is staged to the dataset. Returns 0 or -ENOMEM. */
int jit_pprof_stage__commit(struct jit_pprof_stage *stage);
void jit_pprof_stage__free(struct jit_pprof_stage *stage);

#endif /* JIT_PROFILE_PPROF_STAGE_H */
