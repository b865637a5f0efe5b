// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

#include "../../base/diag.h"

int jit_flame_tree__frame(struct jit_flame_tree *tree, struct jit_str name,
			  enum jit_flame_kind kind, struct jit_flame_frame *frame)
{
	struct jit_buf safe = { 0 };
	int err = -ENOMEM;

	jit_buf__printable(&safe, name.size ? name : jit_str("[unnamed]"));
	if (!safe.failed)
		err = jit_intern__add(&tree->names,
				      (struct jit_str){ (char *)safe.data, safe.size },
				      &frame->name);
	frame->kind = kind;
	jit_buf__free(&safe);
	return err < 0 ? err : 0;
}

static int count_leaf(struct jit_flame_tree *tree, uint32_t node, enum jit_flame_kind kind)
{
	struct jit_flame_event added = { .node = node };

	jit_array__for_each(event, &tree->events) {
		if (event->node == node) {
			event->leaves[kind]++;
			return 0;
		}
	}
	added.leaves[kind] = 1;
	return jit_array__push(&tree->events, added);
}

/* Adds the child if it is new. Returns JIT_NONE if memory ran out. */
static uint32_t find_child(struct jit_flame_tree *tree, uint32_t parent, uint32_t name)
{
	const struct jit_flame_node added = {
		.name = name, .parent = parent, .first_child = JIT_NONE, .next = JIT_NONE,
	};
	uint64_t edge = (uint64_t)parent << 32 | name;
	uint32_t child = jit_table__get(&tree->edges, edge);

	if (child != JIT_NONE)
		return child;
	child = tree->nodes.count;
	if (jit_array__push(&tree->nodes, added) || jit_table__set(&tree->edges, edge, child))
		return JIT_NONE;
	return child;
}

int jit_flame_tree__add(struct jit_flame_tree *tree, const struct jit_flame_frame *frames,
			size_t count)
{
	uint32_t node = JIT_NONE;

	while (count--) {
		uint32_t parent = node;

		node = find_child(tree, parent, frames[count].name);
		if (node == JIT_NONE ||
		    (parent == JIT_NONE && count_leaf(tree, node, frames[0].kind)))
			return -ENOMEM;
		tree->nodes.at[node].samples[frames[count].kind]++;
		tree->nodes.at[node].self += !count;
	}
	return 0;
}

static int compare_names(const void *a, const void *b, void *names)
{
	return strcmp(jit_intern__text(names, *(const uint32_t *)a).data,
		      jit_intern__text(names, *(const uint32_t *)b).data);
}

/* Each name's place in the alphabet, in an array for the caller to free. */
static uint32_t *rank_names(struct jit_intern *names)
{
	uint32_t count = names->entries.count;
	uint32_t *ranks = calloc(count + 1, 2 * sizeof(*ranks)), *sorted;

	if (!ranks)
		return NULL;
	sorted = ranks + count;
	for (uint32_t i = 0; i < count; i++)
		sorted[i] = i;
	qsort_r(sorted, count, sizeof(*sorted), compare_names, names);
	for (uint32_t i = 0; i < count; i++)
		ranks[sorted[i]] = i;
	return ranks;
}

int jit_flame_tree__order(struct jit_flame_tree *tree)
{
	uint32_t count = tree->nodes.count, *ranks = rank_names(&tree->names);
	uint64_t *keys = calloc(count + 1, sizeof(*keys));
	int err = ranks && keys ? 0 : -ENOMEM;

	for (uint32_t i = 0; !err && i < count; i++)
		keys[i] = (uint64_t)ranks[tree->nodes.at[i].name] << 32 | i;
	err = err ?: jit_sort(keys, count, sizeof(*keys), 0);
	while (!err && count--) {
		uint32_t index = (uint32_t)keys[count];
		struct jit_flame_node *node = &tree->nodes.at[index];

		if (node->parent == JIT_NONE)
			continue;
		node->next = tree->nodes.at[node->parent].first_child;
		tree->nodes.at[node->parent].first_child = index;
	}
	free(keys);
	free(ranks);
	return err;
}

uint32_t jit_flame_tree__next(const struct jit_flame_tree *tree, uint32_t node, uint32_t *depth)
{
	const struct jit_flame_node *at = &tree->nodes.at[node];

	if (at->first_child != JIT_NONE) {
		++*depth;
		return at->first_child;
	}
	for (; *depth && at->next == JIT_NONE; --*depth)
		at = &tree->nodes.at[at->parent];
	return *depth ? at->next : JIT_NONE;
}

uint64_t jit_flame_node__total(const struct jit_flame_node *node)
{
	uint64_t total = 0;

	for (int kind = 0; kind < JIT_FLAME_KINDS; kind++)
		total += node->samples[kind];
	return total;
}

void jit_flame_tree__free(struct jit_flame_tree *tree)
{
	jit_intern__free(&tree->names);
	jit_table__free(&tree->edges);
	jit_array__free(&tree->nodes);
	jit_array__free(&tree->events);
}
