// SPDX-License-Identifier: GPL-2.0
#include "tally.h"

const char *const jit_way_labels[JIT_WAYS] = {
	[JIT_WAY_INTERPRETED] = "interpreted",	[JIT_WAY_BASELINE] = "baseline tier",
	[JIT_WAY_MIDDLE] = "middle tier",	[JIT_WAY_OPTIMIZED] = "optimized tier",
	[JIT_WAY_COMPILED] = "compiled",	[JIT_WAY_INLINED] = "inlined",
	[JIT_WAY_NATIVE] = "native",		[JIT_WAY_KERNEL] = "kernel",
	[JIT_WAY_UNKNOWN] = "other",
};

enum jit_way jit_data_frame__way(const struct jit_data_frame *frame)
{
	static const uint8_t by_tier[JIT_TIERS] = {
		[JIT_TIER_UNKNOWN] = JIT_WAY_COMPILED,	[JIT_TIER_INTERPRETED] = JIT_WAY_INTERPRETED,
		[JIT_TIER_BASELINE] = JIT_WAY_BASELINE,	[JIT_TIER_MIDDLE] = JIT_WAY_MIDDLE,
		[JIT_TIER_OPTIMIZED] = JIT_WAY_OPTIMIZED,
	};
	static const uint8_t by_kind[JIT_FRAME_KINDS] = {
		[JIT_FRAME_INLINED] = JIT_WAY_INLINED,	[JIT_FRAME_INTERPRETER] = JIT_WAY_INTERPRETED,
		[JIT_FRAME_NATIVE] = JIT_WAY_NATIVE,	[JIT_FRAME_KERNEL] = JIT_WAY_KERNEL,
		[JIT_FRAME_OTHER] = JIT_WAY_UNKNOWN,
	};

	return frame->kind == JIT_FRAME_JIT ? by_tier[frame->tier] : by_kind[frame->kind];
}

int jit_tally__init(struct jit_tally *tally, const struct jit_dataset *data)
{
	*tally = (struct jit_tally){
		.data = data,
		.keys = calloc(data->stacks.nodes.count + 1UL, sizeof(*tally->keys)),
		.stacks = calloc(data->stacks.nodes.count + 1UL, sizeof(*tally->stacks)),
	};
	if (!tally->keys || !tally->stacks)
		return -ENOMEM;
	return jit_forest_order__init(&tally->order, &data->stacks);
}

void jit_tally__free(struct jit_tally *tally)
{
	jit_forest_order__free(&tally->order);
	free(tally->keys);
	free(tally->stacks);
}

void jit_tally__take(struct jit_tally *tally, uint32_t event, uint32_t first_run, uint32_t count)
{
	const struct jit_dataset *data = tally->data;

	memset(tally->stacks, 0, data->stacks.nodes.count * sizeof(*tally->stacks));
	memset(tally->activities, 0, sizeof(tally->activities));
	tally->samples = 0;
	tally->weight = 0;
	jit_array__for_each(entry, &data->entries) {
		if (entry->event != event || entry->run - first_run >= count)
			continue;
		tally->samples += entry->samples;
		tally->weight += entry->weight;
		tally->activities[entry->activity] += entry->weight;
		tally->stacks[entry->stack].self += entry->weight;
	}
	for (uint32_t i = data->stacks.nodes.count; i--;) {
		tally->stacks[i].total += tally->stacks[i].self;
		if (jit_dataset__caller(data, i) != JIT_NONE)
			tally->stacks[jit_dataset__caller(data, i)].total += tally->stacks[i].total;
	}
}

struct jit_amount *jit_tally__add_up(const struct jit_tally *tally, uint32_t count)
{
	struct jit_amount *amounts = calloc(count + 1UL, sizeof(*amounts) + sizeof(uint32_t));
	uint32_t *counted_to;	/* by key: the places before this are in its total already */

	if (!amounts)
		return NULL;
	counted_to = (uint32_t *)(amounts + count);
	for (uint32_t place = 0; place < tally->data->stacks.nodes.count; place++) {
		uint32_t stack = tally->order.nodes[place], key = tally->keys[stack];

		if (key == JIT_NONE)
			continue;
		amounts[key].self += tally->stacks[stack].self;
		if (place < counted_to[key])
			continue;
		amounts[key].total += tally->stacks[stack].total;
		counted_to[key] = place + tally->order.sizes[stack];
	}
	return amounts;
}
