// SPDX-License-Identifier: GPL-2.0
#include "unwind_space.h"

#define TABLE_ALIGN 16
/* Unwinders read whole words, and libunwind a few of them past a table's end. */
#define TABLE_MARGIN 64

static int take(struct jit_unwind_space *space, uint64_t start, uint64_t end)
{
	struct jit_layer range = { start, end, 0 };

	return jit_array__push(&space->taken, range);
}

static void join(struct jit_unwind_space *space)
{
	uint32_t count = 0;
	struct jit_layer *taken = space->taken.at;

	jit_array__for_each(range, &space->taken) {
		if (count && range->start <= taken[count - 1].end)
			taken[count - 1].end = jit_max(taken[count - 1].end, range->end);
		else
			taken[count++] = *range;
	}
	space->taken.count = count;
}

static const struct jit_process *root_of(const struct jit_process *process)
{
	while (process->parent)
		process = process->parent;
	return process;
}

/*
 * Takes the files and the code of @process. Anonymous memory may be covered: a recording lists so
 * much of it that no other address might be within reach.
 */
static int take_process(struct jit_unwind_space *space, const struct jit_process *process)
{
	int err = 0;

	jit_array__for_each(mapping, &process->mappings) {
		if (!err && mapping->backing != JIT_BACKING_MEMORY)
			err = take(space, mapping->layer.start, mapping->layer.end);
	}
	jit_array__for_each(placement, &process->loaded.list) {
		if (!err)
			err = take(space, placement->layer.start, placement->layer.end);
	}
	return err;
}

static int take_image(struct jit_unwind_space *space, const struct jit_image *image)
{
	uint64_t tables = image->base + image->file.unwind_vaddr;
	int err = take(space, image->base, image->base + image->end);

	if (!err && image->file.unwind_size)
		err = take(space, tables, tables + image->file.unwind_size + TABLE_MARGIN);
	return err;
}

/* Forks inherit mappings, so the tables must suit every process that descends from @root. */
static int survey(struct jit_unwind_space *space, const struct jit_plan *plan,
		  const struct jit_process *root)
{
	int err = 0;

	space->root = root;
	space->taken.count = 0;
	jit_array__for_each(process, &plan->all->list) {
		if (!err && root_of(*process) == root)
			err = take_process(space, *process);
	}
	jit_array__for_each(image, &plan->images) {
		if (!err && root_of(image->owner) == root)
			err = take_image(space, image);
	}
	if (!err)
		err = jit_array__sort(&space->taken, start);
	if (!err)
		join(space);
	return err;
}

int jit_unwind_space__reserve(struct jit_unwind_space *space, const struct jit_plan *plan,
			    const struct jit_image *image, uint64_t size, uint64_t *vaddr)
{
	const struct jit_process *root = root_of(image->owner);
	int err = space->root == root ? 0 : survey(space, plan, root);
	size_t next;

	*vaddr = 0;
	if (err)
		return err;
	size += TABLE_MARGIN;
	next = jit_array__count_up_to(&space->taken, start, image->base);
	for (; next && next <= space->taken.count; next++) {
		struct jit_layer *before = &space->taken.at[next - 1];
		uint64_t start = jit_round_up(before->end, TABLE_ALIGN);

		if (start - image->base + size > INT32_MAX)
			break;
		if (next == space->taken.count || start + size <= before[1].start) {
			before->end = start + size;
			*vaddr = start - image->base;
			break;
		}
	}
	return 0;
}

void jit_unwind_space__free(struct jit_unwind_space *space)
{
	jit_array__free(&space->taken);
}
