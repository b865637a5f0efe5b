// SPDX-License-Identifier: GPL-2.0
#include "strata.h"

/* The segments of a layer, the last excluded. */
struct extent {
	uint32_t first, last;
};

struct edge {
	uint64_t addr;
	uint32_t layer;
	bool is_end;
};

static const struct jit_layer *layer_at(const struct jit_strata *strata, uint32_t index)
{
	return (const void *)(strata->layers + index * strata->layer_size);
}

static int cut_segments(struct jit_strata *strata, uint32_t count, struct extent *extents)
{
	JIT_ARRAY(struct edge) edges = { 0 };
	int err = -ENOMEM;

	if (jit_array__reserve(&edges, 2ULL * count) &&
	    jit_array__reserve(&strata->bounds, 2ULL * count) && edges.at) {
		for (uint32_t i = 0; i < count; i++) {
			edges.at[edges.count++] = (struct edge){ layer_at(strata, i)->start, i, false };
			edges.at[edges.count++] = (struct edge){ layer_at(strata, i)->end, i, true };
		}
		err = jit_array__sort(&edges, addr);
	}
	for (uint32_t i = 0; i < edges.count && !err; i++) {
		const struct edge *edge = &edges.at[i];

		if (!i || edge->addr != edge[-1].addr)
			strata->bounds.at[strata->bounds.count++] = edge->addr;
		if (edge->is_end)
			extents[edge->layer].last = strata->bounds.count - 1;
		else
			extents[edge->layer].first = strata->bounds.count - 1;
	}
	jit_array__free(&edges);
	return err;
}

/* Without lists yet, counts @layer at @node. With them, fills the node's list from its end. */
static void enlist(struct jit_strata *strata, size_t node, uint32_t layer)
{
	if (strata->lists)
		strata->lists[--strata->list_at[node]] = layer;
	else
		strata->list_at[node]++;
}

static void enlist_all(struct jit_strata *strata, const struct extent *extents, uint32_t count)
{
	for (uint32_t layer = count; layer--;) {
		uint32_t first = extents[layer].first, last = extents[layer].last;

		for (size_t *level = strata->level_at; first < last; level++, first /= 2, last /= 2) {
			if (first % 2)
				enlist(strata, *level + first++, layer);
			if (last % 2)
				enlist(strata, *level + --last, layer);
		}
	}
}

static int grow_tree(struct jit_strata *strata, const struct extent *extents, uint32_t count)
{
	uint64_t total = 0;
	uint32_t widest = 1;
	size_t nodes = 0;

	/* Code that nothing overlaps is one segment wide, and then one level is all it takes. */
	for (uint32_t i = 0; i < count; i++)
		widest = jit_max(widest, extents[i].last - extents[i].first);
	for (; widest; widest /= 2) {
		nodes += (strata->bounds.count >> strata->levels) + 1;
		strata->level_at[++strata->levels] = nodes;
	}
	strata->list_at = calloc(nodes + 1, sizeof(*strata->list_at));
	if (!strata->list_at)
		return -ENOMEM;

	enlist_all(strata, extents, count);
	for (size_t node = 0; node <= nodes; node++) {
		total += strata->list_at[node];
		strata->list_at[node] = total;
	}
	strata->lists = total < JIT_NONE ? calloc(total + 1, sizeof(*strata->lists)) : NULL;
	if (!strata->lists)
		return -ENOMEM;
	enlist_all(strata, extents, count);
	return 0;
}

int jit_strata__build(struct jit_strata *strata, const void *layers, uint32_t count, size_t size)
{
	struct extent *extents;
	int err;

	*strata = (struct jit_strata){ .layers = layers, .layer_size = size };
	if (!count)
		return 0;
	extents = calloc(count, sizeof(*extents));
	if (!extents)
		return -ENOMEM;
	err = cut_segments(strata, count, extents);
	if (!err)
		err = grow_tree(strata, extents, count);
	free(extents);
	if (err)
		jit_strata__free(strata);
	return err;
}

void jit_strata__free(struct jit_strata *strata)
{
	jit_array__free(&strata->bounds);
	free(strata->list_at);
	free(strata->lists);
	memset(strata, 0, sizeof(*strata));
}

/* The top one of the layers before the index @limit that were laid by @time. */
static const void *search(const struct jit_strata *strata, uint64_t addr, uint64_t time,
			  uint32_t limit, struct jit_cell *cell)
{
	const uint64_t *bounds = strata->bounds.at;
	size_t above = jit_count_up_to(bounds, strata->bounds.count, sizeof(*bounds), 0, addr);
	const struct jit_layer *top = NULL;

	if (above)
		cell->start = jit_max(cell->start, bounds[above - 1]);
	if (above < strata->bounds.count)
		cell->end = jit_min(cell->end, bounds[above]);

	for (uint32_t level = 0; above && level < strata->levels; level++) {
		const uint32_t *node = &strata->list_at[strata->level_at[level] + ((above - 1) >> level)];
		uint32_t low = node[0], high = node[1];

		while (low < high) {
			uint32_t middle = low + (high - low) / 2, index = strata->lists[middle];

			if (index < limit && layer_at(strata, index)->time <= time)
				low = middle + 1;
			else
				high = middle;
		}
		if (low < node[1])
			jit_cell__during(cell, 0, layer_at(strata, strata->lists[low])->time);
		if (low > node[0] && (!top || layer_at(strata, strata->lists[low - 1]) > top))
			top = layer_at(strata, strata->lists[low - 1]);
	}
	if (top)
		jit_cell__during(cell, top->time, JIT_NEVER);
	return top;
}

const void *jit_strata__top(const struct jit_strata *strata, uint64_t addr, uint64_t time,
			    struct jit_cell *cell)
{
	return search(strata, addr, time, JIT_NONE, cell);
}

const void *jit_strata__below(const struct jit_strata *strata, uint64_t addr, const void *above)
{
	struct jit_cell unused = JIT_EVERYWHERE;

	return search(strata, addr, JIT_NEVER,
		      ((const char *)above - strata->layers) / strata->layer_size, &unused);
}
