// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses our mappings. Each use needs one before its first sample, but perf inserts mappings in
 * linear time, so neighbours share: where all samples ever want the same image, one mapping spans
 * them all, and is repeated only when a real mapping has covered it.
 */
#include "events.h"

struct moment {
	uint64_t time;
	const struct jit_use *use;
};

struct mapper {
	struct jit_mmaps *mmaps;
	const struct jit_plan *plan;
	JIT_ARRAY(struct moment) moments;
	/* For each process so far, the addresses that it ever had an image at: in order, and apart. */
	JIT_ARRAY(struct jit_layer) mapped;
	struct jit_table first_mapped, last_mapped;
	int err;
};

/* Uses from @first up to @last, which together cover the addresses from @start up to @end. */
struct group {
	const struct jit_use *first, *last;
	uint64_t start, end;
	bool agree;	/* they all want the same */
};

static const struct jit_image *image_of(const struct mapper *mapper, const struct jit_use *use)
{
	const struct jit_plan *plan = mapper->plan;

	return use->slot == JIT_NONE ? NULL : &plan->images.at[plan->slots.at[use->slot].image];
}

/* What to add to an address of @use for its offset in the image. */
static uint64_t shift_of(const struct mapper *mapper, const struct jit_use *use)
{
	return use->slot == JIT_NONE ? 0 : mapper->plan->slots.at[use->slot].vaddr -
					   use->answer.placement->layer.start;
}

static bool want_the_same(const struct mapper *mapper, const struct jit_use *a,
			  const struct jit_use *b)
{
	return image_of(mapper, a) == image_of(mapper, b) && shift_of(mapper, a) == shift_of(mapper, b);
}

static void add(struct mapper *mapper, struct jit_added_mmap mmap)
{
	if (!mapper->err)
		mapper->err = jit_array__push(&mapper->mmaps->list, mmap);
}

/* A mapping for @use. At the very time of a real mapping or a fork, it has to come second. */
static struct jit_added_mmap mmap_for(const struct jit_use *use, uint64_t start, uint64_t end)
{
	const struct jit_mapping *real = use->answer.mapping;
	struct jit_added_mmap mmap = { .layer = { start, end, use->first }, .process = use->process };

	if (real && real->layer.time == use->first)
		mmap.not_before = real->seq;
	else if (use->first == use->process->started && !use->samples)
		mmap.layer.time++;
	mmap.layer.time = jit_max(mmap.layer.time, 1);
	mmap.may_lead = use->first - use->answer.cell.from > 1;
	return mmap;
}

static void map_image(struct mapper *mapper, const struct jit_use *use, uint64_t start, uint64_t end)
{
	struct jit_added_mmap mmap = mmap_for(use, start, end);

	mmap.image = image_of(mapper, use);
	mmap.pgoff = start + shift_of(mapper, use);
	add(mapper, mmap);
}

/* Whether @use may have inherited a mapping of ours through a fork. */
static bool ancestor_mapped(const struct mapper *mapper, const struct jit_use *use)
{
	const struct jit_cell *cell = &use->answer.cell;
	const struct jit_mapping *real = use->answer.mapping;

	for (const struct jit_process *child = use->process; child->parent; child = child->parent) {
		uint32_t first = jit_table__get(&mapper->first_mapped, child->parent->number);
		uint32_t last = jit_table__get(&mapper->last_mapped, child->parent->number);
		size_t before;

		if (real && real->layer.time > child->started)
			break;
		if (first == last)
			continue;
		before = jit_count_up_to(mapper->mapped.at + first, last - first,
					 sizeof(struct jit_layer), 0, cell->end - 1);
		if (before && mapper->mapped.at[first + before - 1].end > cell->start)
			return true;
	}
	return false;
}

/* Keeps a name away from a use that has none, if an image @was_mapped there or perf has a map. */
static void map_nothing(struct mapper *mapper, const struct jit_use *use, bool was_mapped)
{
	const struct jit_answer *answer = &use->answer;
	struct jit_added_mmap mmap = mmap_for(use, answer->cell.start, answer->cell.end);
	const struct jit_mapping *real = answer->mapping;
	bool in_file = real && real->backing != JIT_BACKING_MEMORY;
	bool blank = use->process->saw_map && !in_file && answer->verdict != JIT_VERDICT_NOTHING;

	if (!blank && !was_mapped && !ancestor_mapped(mapper, use))
		return;
	if (real && !blank) {
		mmap.mapping = real;
		mmap.pgoff = real->pgoff + (answer->cell.start - real->layer.start);
	}
	add(mapper, mmap);
}

static void map_one_by_one(struct mapper *mapper, const struct group *group)
{
	uint64_t mapped_from = JIT_NEVER;

	for (const struct jit_use *use = group->first; use < group->last; use++) {
		if (use->slot != JIT_NONE) {
			map_image(mapper, use, use->answer.cell.start, use->answer.cell.end);
			mapped_from = jit_min(mapped_from, use->first);
		}
	}
	for (const struct jit_use *use = group->first; use < group->last; use++) {
		if (use->slot == JIT_NONE)
			map_nothing(mapper, use, mapped_from < use->first);
	}
}

/*
 * Maps all of @group before its first sample. A real mapping that comes later covers ours, so ours
 * is repeated for the first use that lies in such a mapping.
 */
static void map_together(struct mapper *mapper, const struct group *group)
{
	/* Our latest mapping covers the real ones from before this time; 0 if there is none yet. */
	uint64_t mapped_at = 0;

	mapper->moments.count = 0;
	for (const struct jit_use *use = group->first; use < group->last && !mapper->err; use++) {
		struct moment moment = { use->first, use };

		mapper->err = jit_array__push(&mapper->moments, moment);
	}
	if (!mapper->err)
		mapper->err = jit_array__sort(&mapper->moments, time);
	jit_array__for_each(moment, &mapper->moments) {
		const struct jit_mapping *real = moment->use->answer.mapping;

		if (mapped_at && (!real || real->layer.time < mapped_at))
			continue;
		map_image(mapper, moment->use, group->start, group->end);
		/*
		 * Ours was put after a real mapping of the same time, and so covers that too. Any other
		 * may be dated a nanosecond early (see @may_lead), but never at 0.
		 */
		if (real && real->layer.time == moment->time)
			mapped_at = moment->time + 1;
		else
			mapped_at = jit_max(moment->time, 2) - 1;
	}
}

/* The uses from @first on whose addresses overlap. */
static struct group overlapping(const struct mapper *mapper, const struct jit_use *first,
				const struct jit_use *limit)
{
	struct group group = {
		first, first + 1, first->answer.cell.start, first->answer.cell.end, true,
	};

	for (; group.last < limit && group.last->answer.cell.start < group.end; group.last++) {
		group.end = jit_max(group.end, group.last->answer.cell.end);
		group.agree &= want_the_same(mapper, first, group.last);
	}
	return group;
}

static void map_code(struct mapper *mapper, const struct jit_use *first, const struct jit_use *limit)
{
	while (first < limit) {
		struct group group = overlapping(mapper, first, limit);
		bool shares = group.agree && first->slot != JIT_NONE;

		while (shares && group.last < limit && want_the_same(mapper, first, group.last)) {
			struct group next = overlapping(mapper, group.last, limit);

			if (!next.agree)
				break;
			group.last = next.last;
			group.end = next.end;
		}
		if (shares)
			map_together(mapper, &group);
		else
			map_one_by_one(mapper, &group);
		if (shares || !group.agree) {
			struct jit_layer range = { group.start, group.end, 0 };

			if (!mapper->err)
				mapper->err = jit_array__push(&mapper->mapped, range);
		}
		first = group.last;
	}
}

/* Maps the unwinding tables of the image of @code with it, and again when they get covered. */
static void map_tables(struct mapper *mapper, struct jit_added_mmap code, uint64_t until)
{
	const struct jit_image *image = code.image;
	const struct jit_process *process = code.process;
	struct jit_added_mmap tables = code;

	tables.layer.start = image->base + image->file.unwind_vaddr;
	tables.layer.end = tables.layer.start + image->file.unwind_size;
	tables.pgoff = image->file.unwind_offset;
	add(mapper, tables);
	for (size_t i = jit_array__count_up_to(&process->mappings, layer.time, code.layer.time - 1);
	     i < process->mappings.count && process->mappings.at[i].layer.time < until; i++) {
		const struct jit_mapping *real = &process->mappings.at[i];

		if (real->layer.end <= tables.layer.start || real->layer.start >= tables.layer.end)
			continue;
		tables.layer.time = real->layer.time;
		tables.not_before = real->seq;
		tables.may_lead = false;
		add(mapper, tables);
	}
}

/* Notes in @last_use, for each image, which of the @uses lasts longest. */
static void find_last_uses(struct mapper *mapper, const struct jit_use *uses, uint32_t count,
			   struct jit_table *last_use)
{
	for (uint32_t i = 0; i < count && !mapper->err; i++) {
		const struct jit_image *image = image_of(mapper, &uses[i]);
		uint32_t known = jit_table__get(last_use, (uintptr_t)image);

		if (image && image->file.unwind_size &&
		    (known == JIT_NONE || uses[known].answer.cell.until < uses[i].answer.cell.until))
			mapper->err = jit_table__set(last_use, (uintptr_t)image, i);
	}
}

static void map_all_tables(struct mapper *mapper, uint32_t first, const struct jit_use *uses,
			   uint32_t count)
{
	uint32_t last = mapper->mmaps->list.count;
	struct jit_table last_use = { 0 };

	find_last_uses(mapper, uses, count, &last_use);
	if (first < last && !mapper->err)
		mapper->err = jit_sort(mapper->mmaps->list.at + first, last - first,
				       sizeof(struct jit_added_mmap), offsetof(struct jit_added_mmap, layer.time));
	for (uint32_t i = first; i < last && !mapper->err; i++) {
		const struct jit_image *image = mapper->mmaps->list.at[i].image;
		uint32_t use = jit_table__get(&last_use, (uintptr_t)image);

		if (use == JIT_NONE)
			continue;
		mapper->err = jit_table__set(&last_use, (uintptr_t)image, JIT_NONE);
		map_tables(mapper, mapper->mmaps->list.at[i], uses[use].answer.cell.until);
	}
	jit_table__free(&last_use);
}

int jit_mmaps__plan(struct jit_mmaps *mmaps, const struct jit_usage *usage,
		    const struct jit_plan *plan)
{
	struct mapper mapper = { .mmaps = mmaps, .plan = plan };

	/* Parents come before their children. */
	for (uint32_t first = 0, last; first < usage->uses.count && !mapper.err; first = last) {
		const struct jit_use *uses = usage->uses.at;
		uint32_t number = uses[first].process->number, first_mmap = mmaps->list.count;

		for (last = first; last < usage->uses.count && uses[last].process->number == number;)
			last++;
		mapper.err = jit_table__set(&mapper.first_mapped, number, mapper.mapped.count);
		map_code(&mapper, uses + first, uses + last);
		map_all_tables(&mapper, first_mmap, uses + first, last - first);
		if (!mapper.err)
			mapper.err = jit_table__set(&mapper.last_mapped, number, mapper.mapped.count);
	}
	jit_array__free(&mapper.moments);
	jit_array__free(&mapper.mapped);
	jit_table__free(&mapper.first_mapped);
	jit_table__free(&mapper.last_mapped);
	return mapper.err;
}
