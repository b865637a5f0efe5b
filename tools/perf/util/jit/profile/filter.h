/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples are wanted. Whatever reads samples asks this, before it adds them up. */
#ifndef JIT_PROFILE_FILTER_H
#define JIT_PROFILE_FILTER_H

#include "../base/table.h"

/* All zeros takes every sample. */
struct jit_filter {
	struct jit_table pids, tids;	/* sets of ids; an empty one takes any */
	const char *thread;		/* a thread's whole name, or NULL */
	bool has_times;
	uint64_t from, before;		/* in nanoseconds from a run's first sample */
	bool has_dates;			/* those two count from 1970 instead */
};

static inline bool jit_filter__is_set(const struct jit_filter *filter)
{
	return filter->pids.count || filter->tids.count || filter->thread || filter->has_times;
}

static inline bool jit_filter__takes_ids(const struct jit_filter *filter, uint32_t pid, uint32_t tid)
{
	return (!filter->pids.count || jit_table__get(&filter->pids, pid) != JIT_NONE) &&
	       (!filter->tids.count || jit_table__get(&filter->tids, tid) != JIT_NONE);
}

static inline bool jit_filter__takes_time(const struct jit_filter *filter, uint64_t time)
{
	return !filter->has_times || (time >= filter->from && time < filter->before);
}

static inline bool jit_filter__takes(const struct jit_filter *filter, uint32_t pid, uint32_t tid,
				     uint64_t elapsed)
{
	return jit_filter__takes_ids(filter, pid, tid) && jit_filter__takes_time(filter, elapsed);
}

/* This is asked apart, since finding a thread's name costs more than the rest. */
static inline bool jit_filter__takes_thread(const struct jit_filter *filter, struct jit_str name)
{
	return !filter->thread || jit_str__equal(name, jit_str(filter->thread));
}

static inline void jit_filter__free(struct jit_filter *filter)
{
	jit_table__free(&filter->pids);
	jit_table__free(&filter->tids);
}

#endif /* JIT_PROFILE_FILTER_H */
