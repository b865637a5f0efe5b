// SPDX-License-Identifier: GPL-2.0
#include "resolved-lists.h"

/* A thread that went back to an earlier name needs each of its samples looked at. */
static int add_each_sample(const struct jit_resolution *resolution, const struct jit_table *tids,
			   struct jit_resolved *resolved)
{
	int err = 0;

	for (uint64_t i = 0; tids->count && i < jit_spool__count(&resolution->spool) && !err; i++) {
		size_t count;
		const uint64_t *words = jit_spool__get(&resolution->spool, i, &count);
		struct jit_resolved_thread thread;

		if (!words || jit_table__get(tids, words[JIT_SPOOLED_THREAD] >> 32) == JIT_NONE)
			continue;
		thread = (struct jit_resolved_thread){
			words[JIT_SPOOLED_THREAD] >> 32, words[JIT_SPOOLED_TIME],
			(uint32_t)words[JIT_SPOOLED_THREAD],
		};
		err = jit_array__push(&resolved->threads, thread);
	}
	return err;
}

/* Keeps only the entries that change a thread's name. It has the kernel's to begin with. */
static void keep_changes(struct jit_resolved *resolved)
{
	uint64_t tid = UINT64_MAX;
	uint32_t kept = 0, name = JIT_NONE;

	jit_array__for_each(thread, &resolved->threads) {
		bool changes = thread->name != (thread->tid == tid ? name : JIT_NONE);

		tid = thread->tid;
		name = thread->name;
		if (changes)
			resolved->threads.at[kept++] = *thread;
	}
	resolved->threads.count = kept;
}

int jit_resolution__name_threads(struct jit_resolution *resolution, struct jit_resolved *resolved)
{
	struct jit_table interleaved = { 0 };
	int err = jit_array__sort(&resolution->spans, first);

	if (!err)
		err = jit_array__sort(&resolution->spans, tid);
	for (uint32_t i = 0; i < resolution->spans.count && !err; i++) {
		const struct jit_named_span *span = &resolution->spans.at[i];
		struct jit_resolved_thread thread = { span->tid, span->first, span->name };

		if (i && span[-1].tid == span->tid && span[-1].last >= span->first)
			err = jit_table__set(&interleaved, span->tid, 0);
		if (!err)
			err = jit_array__push(&resolved->threads, thread);
	}
	if (!err)
		err = add_each_sample(resolution, &interleaved, resolved);
	jit_table__free(&interleaved);
	if (!err)
		err = jit_array__sort(&resolved->threads, time);
	if (!err)
		err = jit_array__sort(&resolved->threads, tid);
	if (!err)
		keep_changes(resolved);
	return err;
}

int jit_resolution__count_compiled(const struct jit_resolution *resolution,
				   struct jit_resolved *resolved)
{
	const struct jit_frames *frames = &resolution->stacks.locations.frames;
	JIT_ARRAY(uint64_t) keys = { 0 };
	int err = 0;

	jit_array__for_each(copied, &resolution->copied) {
		uint64_t key = (uint64_t)copied->process->pid << 32 | copied->function;

		if (!err && !frames->functions.at[copied->function].is_stub)
			err = jit_array__push(&keys, key);
	}
	if (!err)
		err = jit_sort(keys.at, keys.count, sizeof(*keys.at), 0);
	for (uint32_t first = 0, last = 0; first < keys.count && !err; first = last) {
		struct jit_resolved_count item = { keys.at[first] >> 32, keys.at[first], 0 };

		while (last < keys.count && keys.at[last] == keys.at[first])
			last++;
		item.count = last - first;
		if (item.count > 1)
			err = jit_array__push(&resolved->compiled, item);
	}
	jit_array__free(&keys);
	return err;
}
