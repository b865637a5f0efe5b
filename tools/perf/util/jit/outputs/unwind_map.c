// SPDX-License-Identifier: GPL-2.0
#include "unwind_map.h"

#define TABLE_ALIGN 16
/* Unwinders read whole words, and libunwind a few of them past a table's end. */
#define TABLE_MARGIN 64

static int take(struct jit_unwind_map *map, uint64_t start, uint64_t end)
{
	struct jit_layer range = { start, end, 0 };

	return jit_array__push(&map->taken, range);
}

static void join(struct jit_unwind_map *map)
{
	uint32_t count = 0;

	jit_array__for_each(range, &map->taken) {
		if (count && range->start <= map->taken.at[count - 1].end)
			map->taken.at[count - 1].end = jit_max(map->taken.at[count - 1].end, range->end);
		else
			map->taken.at[count++] = *range;
	}
	map->taken.count = count;
}

static const struct jit_process *root_of(const struct jit_process *process)
{
	while (process->parent)
		process = process->parent;
	return process;
}

/* Plain memory is fair game: a recording lists so much of it that there may be nothing else. */
static int take_process(struct jit_unwind_map *map, const struct jit_process *process)
{
	int err = 0;

	jit_array__for_each(mapping, &process->mappings) {
		if (!err && mapping->backing != JIT_BACKING_MEMORY)
			err = take(map, mapping->layer.start, mapping->layer.end);
	}
	jit_array__for_each(placement, &process->loaded.list)
		err = err ?: take(map, placement->layer.start, placement->layer.end);
	return err;
}

static int take_image(struct jit_unwind_map *map, const struct jit_image *image)
{
	uint64_t tables = image->base + image->unwind_vaddr;

	return take(map, image->base, image->base + image->end) ?:
	       image->unwind_size ? take(map, tables, tables + image->unwind_size + TABLE_MARGIN) : 0;
}

/* Forks inherit mappings, so the tables must suit every process that descends from @root. */
static int survey(struct jit_unwind_map *map, const struct jit_plan *plan,
		  const struct jit_process *root)
{
	int err = 0;

	map->root = root;
	map->taken.count = 0;
	jit_array__for_each(process, &plan->all->list) {
		if (!err && root_of(*process) == root)
			err = take_process(map, *process);
	}
	jit_array__for_each(image, &plan->images) {
		if (!err && root_of(image->owner) == root)
			err = take_image(map, image);
	}
	err = err ?: jit_array__sort(&map->taken, start);
	if (!err)
		join(map);
	return err;
}

int jit_unwind_map__reserve(struct jit_unwind_map *map, const struct jit_plan *plan,
			    const struct jit_image *image, uint64_t size, uint64_t *vaddr)
{
	const struct jit_process *root = root_of(image->owner);
	int err = map->root == root ? 0 : survey(map, plan, root);
	size_t next;

	*vaddr = 0;
	if (err)
		return err;
	size += TABLE_MARGIN;
	next = jit_array__count_up_to(&map->taken, start, image->base);
	for (; next && next <= map->taken.count; next++) {
		struct jit_layer *before = &map->taken.at[next - 1];
		uint64_t start = jit_round_up(before->end, TABLE_ALIGN);

		if (start - image->base + size > INT32_MAX)
			break;
		if (next == map->taken.count || start + size <= before[1].start) {
			before->end = start + size;
			*vaddr = start - image->base;
			break;
		}
	}
	return 0;
}

void jit_unwind_map__free(struct jit_unwind_map *map)
{
	jit_array__free(&map->taken);
}
