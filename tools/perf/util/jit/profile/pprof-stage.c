// SPDX-License-Identifier: GPL-2.0
#include "pprof-stage.h"

#include "match.h"

struct rank {
	uint64_t ordinal;
	uint32_t function;
};

static int add_moment(struct jit_pprof_stage *stage, struct jit_data_moment moment)
{
	uint32_t *place = &stage->last_moments.at[moment.entry];
	struct jit_data_moment *last = *place == JIT_NONE ? NULL : &stage->staged.moments.at[*place];

	if (!last || last->time != moment.time || moment.samples > UINT32_MAX - last->samples) {
		*place = stage->staged.moments.count;
		return jit_array__push(&stage->staged.moments, moment);
	}
	last->samples += moment.samples;
	last->weight = jit_add_capped(last->weight, moment.weight);
	return 0;
}

int jit_pprof_stage__count(struct jit_pprof_stage *stage, const struct jit_data_entry *entry,
			   uint64_t time)
{
	const uint32_t key[] = {
		entry->event, entry->thread, entry->stack, entry->cut, entry->activity, entry->tags,
	};
	struct jit_data_moment moment = {
		.time = time, .weight = entry->weight, .samples = entry->samples,
	};
	int added = jit_intern__add(&stage->entry_keys,
				    (struct jit_str){ (const char *)key, sizeof(key) }, &moment.entry);

	if (added < 0 || (added && (jit_array__push(&stage->staged.entries, *entry) ||
				    jit_array__push(&stage->last_moments, JIT_NONE))))
		return -ENOMEM;
	if (!added) {
		struct jit_data_entry *sum = &stage->staged.entries.at[moment.entry];

		sum->samples += entry->samples;
		sum->weight = jit_add_capped(sum->weight, entry->weight);
	}
	return stage->opts->keep_samples && entry->thread != JIT_NONE ? add_moment(stage, moment) : 0;
}

/* A dataset numbers namesakes as they come, so they go in the order of the numbers that they had. */
static int commit_functions(struct jit_pprof_stage *stage, uint32_t *ids)
{
	uint32_t count = stage->staged.functions.count;
	struct rank *ranks = calloc(count + 1UL, sizeof(*ranks));
	struct jit_data_function *sorted = calloc(count + 1UL, sizeof(*sorted));
	uint32_t *found = calloc(count + 1UL, sizeof(*found));
	int err = ranks && sorted && found ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < count && !err; i++)
		ranks[i] = (struct rank){ stage->staged.functions.at[i].ordinal, i };
	if (!err)
		err = jit_sort(ranks, count, sizeof(*ranks), offsetof(struct rank, ordinal));
	for (uint32_t i = 0; i < count && !err; i++)
		sorted[i] = stage->staged.functions.at[ranks[i].function];
	if (!err)
		err = jit_dataset__match_functions(stage->data, sorted, count, found);
	for (uint32_t i = 0; i < count && !err; i++)
		ids[ranks[i].function] = found[i];
	free(ranks);
	free(sorted);
	free(found);
	return err;
}

static int commit_stacks(struct jit_pprof_stage *stage, const uint32_t *functions, uint32_t *frames,
			 uint32_t *stacks)
{
	const struct jit_dataset *staged = &stage->staged;
	int err = 0;

	for (uint32_t i = 0; i < staged->frames.count && !err; i++) {
		struct jit_data_frame frame = staged->frames.at[i];

		frame.function = functions[frame.function];
		err = jit_dataset__add_frame(stage->data, &frame, &frames[i]);
	}
	for (uint32_t i = 0; i < staged->stacks.nodes.count && !err; i++) {
		const struct jit_forest_node *node = &staged->stacks.nodes.at[i];

		stacks[i] = node->caller == JIT_NONE ? JIT_NONE : stacks[node->caller];
		err = jit_forest__enter(&stage->data->stacks, frames[node->label], &stacks[i]);
	}
	return err;
}

int jit_pprof_stage__commit(struct jit_pprof_stage *stage)
{
	struct jit_dataset *staged = &stage->staged;
	uint32_t first_entry = stage->data->entries.count, *frames, *stacks;
	/* What each of the stage's becomes. One allocation holds them all. */
	uint32_t *functions = calloc(1UL + staged->functions.count + staged->frames.count +
				     staged->stacks.nodes.count, sizeof(*functions));
	int err;

	if (!functions)
		return -ENOMEM;
	frames = functions + staged->functions.count;
	stacks = frames + staged->frames.count;
	err = commit_functions(stage, functions);
	if (!err)
		err = commit_stacks(stage, functions, frames, stacks);
	for (uint32_t i = 0; i < staged->entries.count && !err; i++) {
		staged->entries.at[i].stack = stacks[staged->entries.at[i].stack];
		err = jit_dataset__add_entry(stage->data, &staged->entries.at[i]);
	}
	for (uint32_t i = 0; i < staged->moments.count && !err; i++) {
		staged->moments.at[i].entry += first_entry;
		err = jit_array__push(&stage->data->moments, staged->moments.at[i]);
	}
	free(functions);
	return err;
}

void jit_pprof_stage__free(struct jit_pprof_stage *stage)
{
	jit_dataset__free(&stage->staged);
	jit_intern__free(&stage->function_keys);
	jit_intern__free(&stage->entry_keys);
	jit_array__free(&stage->last_moments);
	jit_array__free(&stage->events);
	jit_table__free(&stage->event_by_name);
}
