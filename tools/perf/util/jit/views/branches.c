// SPDX-License-Identifier: GPL-2.0
#include "branches.h"

struct builder {
	struct jit_forest *forest;
	const struct jit_dataset *data;
	struct jit_edges known;		/* from a stack to its branch, by what that stands on */
	JIT_ARRAY(uint32_t) path;
};

/* Moves @*branch from a root to @stack. Only the frames that are new under that root cost time. */
static int enter_stack(struct builder *builder, uint32_t stack, uint32_t *branch)
{
	uint32_t root = *branch, known = JIT_NONE;
	int err = 0;

	for (; stack != JIT_NONE && !err; stack = jit_dataset__caller(builder->data, stack)) {
		known = jit_edges__get(&builder->known, stack, root);
		if (known != JIT_NONE)
			break;
		err = jit_array__push(&builder->path, stack);
	}
	if (known != JIT_NONE)
		*branch = known;
	while (!err && builder->path.count) {
		struct jit_forest_node added = { *branch, builder->path.at[--builder->path.count] };

		*branch = builder->forest->nodes.count;
		err = jit_array__push(&builder->forest->nodes, added);
		if (!err)
			err = jit_edges__add(&builder->known, added.label, root, *branch);
	}
	return err;
}

static int add_entry(struct builder *builder, const struct jit_data_entry *entry, bool mark_cuts,
		     uint32_t *branch)
{
	int err = 0;

	*branch = 0;
	if (entry->thread != JIT_NONE)
		err = jit_forest__enter(builder->forest,
					builder->data->threads.at[entry->thread].name |
					JIT_BRANCH_TEXT, branch);
	if (!err && mark_cuts && entry->cut != JIT_NONE)
		err = jit_forest__enter(builder->forest, entry->cut | JIT_BRANCH_TEXT, branch);
	return err ? err : enter_stack(builder, entry->stack, branch);
}

int jit_branches__build(struct jit_branches *branches, const struct jit_dataset *data,
			uint32_t event, bool mark_cuts)
{
	struct builder builder = { .forest = &branches->forest, .data = data };
	uint32_t root = JIT_NONE;
	int err;

	*branches = (struct jit_branches){
		.of_entry = calloc(data->entries.count + 1UL, sizeof(*branches->of_entry)),
	};
	err = branches->of_entry ? jit_forest__enter(builder.forest, JIT_BRANCH_TEXT, &root) : -ENOMEM;
	for (uint32_t i = 0; i < data->entries.count && !err; i++) {
		branches->of_entry[i] = JIT_NONE;
		if (event == JIT_NONE || data->entries.at[i].event == event)
			err = add_entry(&builder, &data->entries.at[i], mark_cuts,
					&branches->of_entry[i]);
	}
	jit_edges__free(&branches->forest.edges);
	jit_edges__free(&builder.known);
	jit_array__free(&builder.path);
	return err;
}

void jit_branches__free(struct jit_branches *branches)
{
	jit_forest__free(&branches->forest);
	free(branches->of_entry);
	branches->of_entry = NULL;
}
