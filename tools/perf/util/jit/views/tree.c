// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

#include "branches.h"

/* Namesakes are counted under their parent node, and under these. */
#define ANYWHERE JIT_NONE
#define IN_JIT_CODE (JIT_NONE - 1)

/* Branches that differ only in lines and tiers share their node. */
struct branch {
	uint32_t node;
	enum jit_frame_kind kind;
	uint64_t weight;	/* of the samples that end here; later the width of all under it */
};

struct builder {
	struct jit_tree *tree;
	struct jit_dataset *data;
	struct jit_branches all;
	struct branch *branches;	/* for each of @all */
	struct jit_forest merged;	/* for each node; labelled with a function or a text */
	uint64_t samples;
};

static uint64_t edge(uint32_t from, uint32_t to)
{
	return (uint64_t)from << 32 | to;
}

static int merge_branch(struct builder *builder, struct jit_forest_node it, struct branch *branch)
{
	struct jit_tree_node added = { .first_child = JIT_NONE, .next = JIT_NONE };

	branch->kind = JIT_FRAME_OTHER;
	if (!(it.label & JIT_BRANCH_TEXT)) {
		const struct jit_data_frame *frame = jit_dataset__top(builder->data, it.label);

		branch->kind = frame->kind;
		it.label = frame->function;
	}
	added.parent = it.caller == JIT_NONE ? JIT_NONE : builder->branches[it.caller].node;
	branch->node = added.parent;
	if (jit_forest__enter(&builder->merged, it.label, &branch->node))
		return -ENOMEM;
	return branch->node < builder->tree->nodes.count ? 0 :
		jit_array__push(&builder->tree->nodes, added);
}

static int merge_branches(struct builder *builder)
{
	const struct jit_forest *all = &builder->all.forest;
	int err = 0;

	builder->branches = calloc(all->nodes.count, sizeof(*builder->branches));
	if (!builder->branches)
		return -ENOMEM;
	for (uint32_t i = 0; i < all->nodes.count && !err; i++)
		err = merge_branch(builder, all->nodes.at[i], &builder->branches[i]);
	jit_edges__free(&builder->merged.edges);
	for (uint32_t i = 0; i < builder->data->entries.count; i++) {
		const struct jit_data_entry *entry = &builder->data->entries.at[i];
		struct branch *branch;

		if (builder->all.of_entry[i] == JIT_NONE)
			continue;
		branch = &builder->branches[builder->all.of_entry[i]];
		branch->weight = jit_add_capped(branch->weight, entry->weight);
		builder->samples += entry->samples;
	}
	return err;
}

/* Counts one more under @key, but no further than 2. */
static int count_up(struct jit_table *counts, uint64_t key)
{
	return jit_table__set(counts, key, jit_table__get(counts, key) == JIT_NONE ? 1 : 2);
}

/*
 * A function gets its long name where its short one would pass for another's. For native code that
 * is only beside a namesake, so that C++ reads as it does in perf. JIT code is told apart anywhere.
 */
static int count_namesakes(const struct builder *builder, struct jit_table *counts)
{
	const struct jit_data_function *functions = builder->data->functions.at;
	int err = 0;

	jit_array__for_each(function, &builder->data->functions) {
		if (!err)
			err = count_up(counts, edge(ANYWHERE, function->name));
		if (!err && function->origin == JIT_ORIGIN_JIT)
			err = count_up(counts, edge(IN_JIT_CODE, function->name));
	}
	jit_array__for_each(node, &builder->merged.nodes) {
		if (!err && !(node->label & JIT_BRANCH_TEXT) &&
		    jit_table__get(counts, edge(ANYWHERE, functions[node->label].name)) == 2)
			err = count_up(counts, edge(node->caller, functions[node->label].name));
	}
	return err;
}

static int add_name(struct builder *builder, uint32_t label, bool is_long, uint32_t *name)
{
	uint32_t text;
	int err = label & JIT_BRANCH_TEXT ?
		  jit_dataset__printable(builder->data, label & ~JIT_BRANCH_TEXT, &text) :
		  jit_dataset__spell(builder->data, label, is_long, &text);

	if (!err)
		err = jit_intern__add(&builder->tree->names, jit_dataset__text(builder->data, text),
				      name);
	return err < 0 ? err : 0;
}

static int name_nodes(struct builder *builder)
{
	struct jit_table counts = { 0 }, names = { 0 };
	int err = count_namesakes(builder, &counts);

	for (uint32_t i = 0; i < builder->merged.nodes.count && !err; i++) {
		struct jit_tree_node *node = &builder->tree->nodes.at[i];
		uint32_t label = builder->merged.nodes.at[i].label;
		bool is_long = false;

		if (!(label & JIT_BRANCH_TEXT)) {
			const struct jit_data_function *it = &builder->data->functions.at[label];

			is_long = jit_table__get(&counts, edge(node->parent, it->name)) == 2 ||
				  (it->origin == JIT_ORIGIN_JIT &&
				   jit_table__get(&counts, edge(IN_JIT_CODE, it->name)) == 2);
		}
		node->name = jit_table__get(&names, edge(is_long, label));
		if (node->name != JIT_NONE)
			continue;
		err = add_name(builder, label, is_long, &node->name);
		if (!err)
			err = jit_table__set(&names, edge(is_long, label), node->name);
	}
	jit_table__free(&counts);
	jit_table__free(&names);
	return err;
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

/* Links the children of each node in the order of their names. @keys has room for all nodes. */
static int link_nodes(struct jit_tree *tree, uint64_t *keys)
{
	uint32_t count = tree->nodes.count, *ranks = rank_names(&tree->names);
	int err;

	if (!ranks)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++)
		keys[i] = edge(ranks[tree->nodes.at[i].name], i);
	free(ranks);
	err = jit_sort(keys, count, sizeof(*keys), 0);
	while (!err && count--) {
		uint32_t index = (uint32_t)keys[count];
		struct jit_tree_node *node = &tree->nodes.at[index];

		if (node->parent == JIT_NONE)
			continue;
		node->next = tree->nodes.at[node->parent].first_child;
		tree->nodes.at[node->parent].first_child = index;
	}
	return err;
}

/*
 * Turns the branches' weights into whole widths. It is their running sum that is rounded, from left
 * to right, so that no node is off by more than 1 however many small ones are under it.
 */
static int scale_weights(struct builder *builder, uint64_t *places)
{
	long double sum = 0, total = 0;
	JIT_ARRAY(uint64_t) order = { 0 };
	uint32_t depth = 0, place = 0;
	uint64_t given = 0;
	int err = 0;

	for (uint32_t at = 0; at != JIT_NONE; at = jit_tree__next(builder->tree, at, &depth))
		places[at] = place++;
	for (uint32_t i = 0; i < builder->all.forest.nodes.count && !err; i++) {
		total += builder->branches[i].weight;
		if (builder->branches[i].weight)
			err = jit_array__push(&order, edge(places[builder->branches[i].node], i));
	}
	if (!err)
		err = jit_sort(order.at, order.count, sizeof(*order.at), 0);
	for (uint32_t i = 0; i < order.count && !err; i++) {
		struct branch *branch = &builder->branches[(uint32_t)order.at[i]];

		sum += branch->weight;
		branch->weight = (uint64_t)(sum / total * builder->samples + 0.5) - given;
		given += branch->weight;
		builder->tree->nodes.at[branch->node].self += branch->weight;
	}
	jit_array__free(&order);
	return err;
}

static void add_up(struct builder *builder)
{
	for (uint32_t i = builder->all.forest.nodes.count; i--;) {
		const struct branch *branch = &builder->branches[i];

		builder->tree->nodes.at[branch->node].widths[branch->kind] += branch->weight;
		if (i)
			builder->branches[builder->all.forest.nodes.at[i].caller].weight += branch->weight;
	}
}

static int measure(struct builder *builder)
{
	uint64_t *scratch = calloc(builder->tree->nodes.count + 1, sizeof(*scratch));
	int err = scratch ? link_nodes(builder->tree, scratch) : -ENOMEM;

	if (!err)
		err = scale_weights(builder, scratch);
	if (!err)
		add_up(builder);
	free(scratch);
	return err;
}

static uint64_t microseconds(const struct builder *builder)
{
	uint64_t weight = 0;

	for (uint32_t i = 0; builder->branches && i < builder->all.forest.nodes.count; i++)
		weight = jit_add_capped(weight, builder->branches[i].weight);
	return weight / 1000;
}

int jit_tree__build(struct jit_tree *tree, struct jit_dataset *data, uint32_t event)
{
	struct builder builder = { .tree = tree, .data = data };
	int err;

	memset(tree, 0, sizeof(*tree));
	err = jit_branches__build(&builder.all, data, event, false);
	if (!err)
		err = merge_branches(&builder);
	if (!err)
		err = name_nodes(&builder);
	if (data->events.at[event].has_waits)
		builder.samples = microseconds(&builder);
	if (!err)
		err = measure(&builder);
	jit_branches__free(&builder.all);
	jit_forest__free(&builder.merged);
	free(builder.branches);
	return err;
}

void jit_tree__free(struct jit_tree *tree)
{
	jit_intern__free(&tree->names);
	jit_array__free(&tree->nodes);
}

uint32_t jit_tree__next(const struct jit_tree *tree, uint32_t node, uint32_t *depth)
{
	const struct jit_tree_node *at = &tree->nodes.at[node];

	if (at->first_child != JIT_NONE) {
		++*depth;
		return at->first_child;
	}
	for (; *depth && at->next == JIT_NONE; --*depth)
		at = &tree->nodes.at[at->parent];
	return *depth ? at->next : JIT_NONE;
}
