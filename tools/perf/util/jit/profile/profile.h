/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's samples, added up. check and archive read it; the other views read dataset.h.
 *
 * A stack is kept once, as its caller's stack and one more frame, and is known by its number. An
 * entry adds up the samples that have one event, thread and stack. So a profile grows with the
 * distinct stacks, not with the samples.
 */
#ifndef JIT_PROFILE_PROFILE_H
#define JIT_PROFILE_PROFILE_H

#include "../stacks/walk.h"
#include "filter.h"

struct jit_profile_stack {
	uint32_t caller;	/* a lower number, or JIT_NONE at the root */
	uint32_t frame;
};

/* It has no padding, since it is its own key. */
struct jit_entry_key {
	uint32_t event;		/* an index into the recording's attrs, and into @events */
	uint32_t process;	/* its number, or JIT_NONE if only samples mention it */
	uint32_t pid, tid;
	uint32_t thread_name;	/* a text of the frames */
	uint32_t stack;
	uint16_t end;		/* enum jit_stack_end */
	uint16_t is_unwound;
};

struct jit_entry {
	struct jit_entry_key key;
	uint64_t samples;
	uint64_t weight;	/* the sum of their periods */
};

struct jit_event {
	uint32_t name;		/* a text of the frames */
	uint64_t samples, weight;
	/* How many more samples there would be, had the user been allowed to sample the kernel. */
	uint64_t unsampled;
};

#define JIT_UNSAMPLED_LABEL "[kernel, not sampled]"

/* A slice is a millisecond, doubled until this many cover the recording. */
#define JIT_SLICES 256

struct jit_timed_sample {
	uint64_t time, weight;
	uint32_t entry;
	uint32_t count;		/* 1, unless the samples of a slice of time are added up */
};

struct jit_profile_opts {
	struct jit_input_opts input;
	struct jit_stacks_opts wanted;
	bool keep_samples;	/* fill @samples, which does grow with them */
	bool slice_times;	/* but no further than to JIT_SLICES for each entry */
	struct jit_filter filter;	/* the caller's, to free */
};

struct jit_profile {
	struct jit_profile_opts opts;
	struct jit_analysis analysis;
	struct jit_stacks walker;
	JIT_ARRAY(struct jit_event) events;
	JIT_ARRAY(struct jit_profile_stack) stacks;
	JIT_ARRAY(struct jit_entry) entries;
	JIT_ARRAY(struct jit_timed_sample) samples;
	/* Of all samples, filtered or not. Zeros unless the options need them, and there are times. */
	uint64_t first_time, duration;
	uint64_t slice;
};

/*
 * Opens the recording and walks every sample. @profile must not move, and must be freed even if
 * this fails. @diag must outlive it.
 */
int jit_profile__read(struct jit_profile *profile, const struct jit_profile_opts *opts,
		      struct jit_diag *diag);
void jit_profile__free(struct jit_profile *profile);

static inline struct jit_frames *jit_profile__frames(struct jit_profile *profile)
{
	return &profile->walker.locations.frames;
}

/* The innermost frame of @stack. */
static inline const struct jit_frame *jit_profile__top(const struct jit_profile *profile,
						       uint32_t stack)
{
	return &profile->walker.locations.frames.list.at[profile->stacks.at[stack].frame];
}

#endif /* JIT_PROFILE_PROFILE_H */
