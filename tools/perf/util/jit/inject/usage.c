// SPDX-License-Identifier: GPL-2.0
#include "usage.h"

#define MIN_CACHE_LINES (1 << 13)
#define MAX_CACHE_LINES (1 << 20)
/* A use this small is cached for all of its addresses at once. */
#define CACHED_WHOLE (32 << JIT_USAGE_CACHE_SHIFT)
#define LIBRARY_SIZE (64 << 10)

/* A mapping of ours may span the gaps between code, so words that point there count as well. */
static void mark_filter(bool *filter, const struct jit_placements *placements)
{
	const struct jit_strata *strata = &placements->strata;
	uint64_t marked = UINT64_MAX;

	for (uint32_t i = 1; i < strata->bounds.count; i++) {
		uint64_t start = strata->bounds.at[i - 1], end = strata->bounds.at[i];
		uint64_t first = start >> JIT_USAGE_FILTER_SHIFT, last = end >> JIT_USAGE_FILTER_SHIFT;
		struct jit_cell cell = JIT_EVERYWHERE;

		if (last == marked || end - start > JIT_MAX_CODE_SIZE ||
		    (end - start > JIT_IMAGE_GAP && !jit_strata__top(strata, start, JIT_NEVER, &cell)))
			continue;
		for (marked = last; first <= last; first++)
			filter[jit_usage__filter_index(first)] = true;
	}
}

int jit_usage__init(struct jit_usage *usage, const struct jit_processes *all)
{
	/* An empty cache line points at this, which holds nothing. */
	struct jit_use nothing = { 0 };
	uint64_t functions = 0, lines = MIN_CACHE_LINES;

	for (uint32_t i = 0; i < all->list.count; i++)
		functions += all->list.at[i]->loaded.list.count + all->list.at[i]->listed.list.count;
	while (lines < jit_min(functions, MAX_CACHE_LINES))
		lines *= 2;
	memset(usage, 0, sizeof(*usage));
	usage->index.cache_mask = lines - 1;
	usage->index.cache = calloc(lines, sizeof(*usage->index.cache));
	usage->index.filter = calloc(1 << JIT_USAGE_FILTER_BITS, sizeof(*usage->index.filter));
	if (!usage->index.cache || !usage->index.filter)
		return -ENOMEM;
	for (uint32_t i = 0; i < all->list.count; i++) {
		mark_filter(usage->index.filter, &all->list.at[i]->loaded);
		mark_filter(usage->index.filter, &all->list.at[i]->listed);
	}
	return jit_array__push(&usage->uses, nothing);
}

static void free_indices(struct jit_usage *usage)
{
	jit_table__free(&usage->index.by_cell);
	free(usage->index.cache);
	free(usage->index.filter);
	usage->index.cache = NULL;
	usage->index.filter = NULL;
}

void jit_usage__free(struct jit_usage *usage)
{
	free_indices(usage);
	jit_array__free(&usage->uses);
}

/* Returns the index of the use, or 0 after a failed allocation. */
static uint32_t find_or_add(struct jit_usage *usage, const struct jit_process *process, uint64_t addr,
			    uint64_t time)
{
	struct jit_use use = { .process = process, .first = JIT_NEVER, .slot = JIT_NONE };
	const struct jit_cell *cell = &use.answer.cell;
	uint64_t key;

	jit_timeline__ask(process, addr, time, &use.answer);
	if (use.answer.err)
		usage->index.err = use.answer.err;
	key = jit_mix(jit_mix(process->number, cell->start), cell->from);
	use.same_key = jit_table__get(&usage->index.by_cell, key);
	for (uint32_t i = use.same_key; i != JIT_NONE; i = usage->uses.at[i].same_key) {
		struct jit_use *known = &usage->uses.at[i];

		if (known->process == process && !memcmp(&known->answer.cell, cell, sizeof(*cell)))
			return i;
	}

	if (jit_array__push(&usage->uses, use) ||
	    jit_table__set(&usage->index.by_cell, key, usage->uses.count - 1))
		usage->index.err = -ENOMEM;
	usage->index.spare = use;
	return usage->index.err ? 0 : usage->uses.count - 1;
}

/* Samples in a library are spread over more lines than the cache could keep. */
static uint32_t find_wide_first(struct jit_usage *usage, const struct jit_process *process,
				uint64_t addr, uint64_t time)
{
	const struct jit_cell *cell;
	uint32_t index;

	for (int i = 0; i < JIT_USAGE_WIDE; i++) {
		if (jit_use__holds(&usage->uses.at[usage->index.wide[i]], process, addr, time))
			return usage->index.wide[i];
	}
	index = find_or_add(usage, process, addr, time);
	cell = &usage->uses.at[index].answer.cell;
	if (cell->end - cell->start > LIBRARY_SIZE)
		usage->index.wide[usage->index.nr_wide++ % JIT_USAGE_WIDE] = index;
	return index;
}

struct jit_use *jit_usage__find(struct jit_usage *usage, const struct jit_process *process,
				uint64_t addr, uint64_t time)
{
	uint32_t index = find_wide_first(usage, process, addr, time);
	const struct jit_cell *cell = &usage->uses.at[index].answer.cell;
	bool whole = cell->end - cell->start <= CACHED_WHOLE;
	uint64_t line = (whole ? cell->start : addr) >> JIT_USAGE_CACHE_SHIFT;
	uint64_t last = (whole ? cell->end - 1 : addr) >> JIT_USAGE_CACHE_SHIFT;

	if (!index)
		return &usage->index.spare;
	for (; line <= last; line++) {
		uint32_t *cached = jit_usage__cached(usage, process, line << JIT_USAGE_CACHE_SHIFT);

		cached[1] = cached[0] == index ? cached[1] : cached[0];
		cached[0] = index;
	}
	return &usage->uses.at[index];
}

void jit_usage__flush(struct jit_usage *usage)
{
	const struct jit_touch *end = usage->index.queue + usage->index.queued;

	for (const struct jit_touch *touch = usage->index.queue; touch < end; touch++) {
		const struct jit_use *use = &usage->uses.at[*touch->cached];

		__builtin_prefetch(use);
		__builtin_prefetch(&use->answer.cell.until);
	}
	for (const struct jit_touch *touch = usage->index.queue; touch < end; touch++) {
		uint64_t addr = touch->addr;
		struct jit_use *use = jit_usage__touch(usage, touch->process, addr, touch->time);

		if (touch->kind == JIT_TOUCH_IP)
			use->samples++;
		if (addr == use->answer.cell.start && addr && touch->kind == JIT_TOUCH_WORD)
			jit_usage__touch(usage, touch->process, addr - 1, touch->time);
	}
	usage->index.queued = 0;
}

/* Each touch may become a use, which takes some 200 bytes in the end. */
#define SPARE_TOUCHES (1 << 23)
#define TOUCHES_PER_PLACEMENT 16

static uint64_t touches_allowed(const struct jit_processes *all)
{
	uint64_t placements = 0;

	jit_array__for_each(process, &all->list)
		placements += (uint64_t)(*process)->loaded.list.count + (*process)->listed.list.count;
	return SPARE_TOUCHES + TOUCHES_PER_PLACEMENT * placements;
}

/* Follows each address of @placement through time, for as long as it is the code there. */
static void touch_placement(struct jit_usage *usage, const struct jit_process *process,
			    const struct jit_placement *placement, uint64_t *allowed)
{
	uint64_t born = jit_max(placement->layer.time, process->started);

	for (uint64_t addr = placement->layer.start, next; addr < placement->layer.end; addr = next) {
		uint64_t time = born;

		next = UINT64_MAX;
		while (time < process->replaced && !usage->index.err && *allowed) {
			const struct jit_answer *answer;

			--*allowed;
			answer = &jit_usage__touch(usage, process, addr, time)->answer;
			next = jit_min(next, answer->cell.end);
			if (answer->verdict == JIT_VERDICT_NAMED &&
			    answer->placement->code != placement->code)
				break;
			time = answer->cell.until;
		}
	}
}

/* A child that only goes on to exec does not need its parent's code all over again. */
static bool runs_inherited_code(const struct jit_process *process, const struct jit_processes *all)
{
	const struct jit_process *next = jit_processes__find(all, process->pid, process->replaced);

	return next == process || next->parent;
}

bool jit_usage__touch_all(struct jit_usage *usage, const struct jit_processes *all)
{
	uint64_t allowed = touches_allowed(all);

	usage->took_all = true;
	for (uint32_t i = 0; i < all->list.count && allowed; i++) {
		const struct jit_process *process = all->list.at[i], *owner = process;

		do {
			jit_array__for_each(placement, &owner->loaded.list) {
				if (placement->code)
					touch_placement(usage, process, placement, &allowed);
			}
			jit_array__for_each(placement, &owner->listed.list)
				touch_placement(usage, process, placement, &allowed);
			owner = owner->parent;
		} while (owner && runs_inherited_code(process, all));
	}
	return allowed;
}

int jit_usage__finish(struct jit_usage *usage)
{
	struct order {
		uint64_t start, process;
		uint32_t use;
	};
	JIT_ARRAY(struct order) order = { 0 };
	__typeof__(usage->uses) sorted = { 0 };
	uint32_t count;
	int err;

	jit_usage__flush(usage);
	count = usage->uses.count - 1;
	err = usage->index.err;
	free_indices(usage);
	if (!jit_array__reserve(&order, count) || !jit_array__reserve(&sorted, count))
		err = -ENOMEM;
	for (uint32_t i = 1; i <= count && !err; i++) {
		const struct jit_use *use = &usage->uses.at[i];

		order.at[order.count++] = (struct order){ use->answer.cell.start,
							  use->process->number, i };
	}
	if (!err)
		err = jit_array__sort(&order, start);
	if (!err)
		err = jit_array__sort(&order, process);
	for (uint32_t i = 0; i < count && !err; i++)
		sorted.at[sorted.count++] = usage->uses.at[order.at[i].use];
	jit_array__free(&order);
	jit_array__free(&usage->uses);
	usage->uses = sorted;
	return err;
}

void jit_tally__add(struct jit_tally *tally, const struct jit_use *use)
{
	const struct jit_answer *answer = &use->answer;
	enum jit_backing backing = answer->mapping ? answer->mapping->backing : JIT_BACKING_FILE;

	if (answer->verdict == JIT_VERDICT_DOUBTFUL) {
		tally->in_jit_code += use->samples;
		tally->doubtful += use->samples;
	} else if (answer->placement || backing == JIT_BACKING_IMAGE) {
		tally->in_jit_code += use->samples;
		tally->named += use->samples;
	} else if (backing == JIT_BACKING_MEMORY) {
		tally->in_jit_code += use->samples;
	}
	if (answer->verdict == JIT_VERDICT_AMBIGUOUS)
		tally->ambiguous += use->samples;
}
