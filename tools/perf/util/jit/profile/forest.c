// SPDX-License-Identifier: GPL-2.0
#include "forest.h"

int jit_forest__enter(struct jit_forest *forest, uint32_t label, uint32_t *node)
{
	const struct jit_forest_node added = { *node, label };

	*node = jit_edges__get(&forest->edges, added.caller, label);
	if (*node != JIT_NONE)
		return 0;
	*node = forest->nodes.count;
	if (jit_array__push(&forest->nodes, added))
		return -ENOMEM;
	return jit_edges__add(&forest->edges, added.caller, label, *node);
}

void jit_forest__free(struct jit_forest *forest)
{
	jit_array__free(&forest->nodes);
	jit_edges__free(&forest->edges);
}

int jit_forest_order__init(struct jit_forest_order *order, const struct jit_forest *forest)
{
	size_t count = forest->nodes.count;
	uint32_t *next_free, next_root = 0;

	order->nodes = calloc(count + 1, 3 * sizeof(uint32_t));
	if (!order->nodes)
		return -ENOMEM;
	order->places = order->nodes + count;
	order->sizes = order->places + count;
	for (size_t i = count; i--;) {
		order->sizes[i]++;
		if (forest->nodes.at[i].caller != JIT_NONE)
			order->sizes[forest->nodes.at[i].caller] += order->sizes[i];
	}
	/* Each node takes its range from what is left of its caller's. */
	next_free = order->nodes;
	for (size_t i = 0; i < count; i++) {
		uint32_t caller = forest->nodes.at[i].caller;
		uint32_t *room = caller == JIT_NONE ? &next_root : &next_free[caller];

		order->places[i] = *room;
		*room += order->sizes[i];
		next_free[i] = order->places[i] + 1;
	}
	for (size_t i = 0; i < count; i++)
		order->nodes[order->places[i]] = i;
	return 0;
}

void jit_forest_order__free(struct jit_forest_order *order)
{
	free(order->nodes);
	memset(order, 0, sizeof(*order));
}
