// SPDX-License-Identifier: GPL-2.0
#include "timeline.h"

#include <sys/mman.h>

#include "doubts.h"

/* A chain of twins longer than this is not followed, and counts as ambiguous. */
#define MAX_TWINS 256
/* The same for the rows of a map at one address. */
#define MAX_ROWS 256

/* The kernel reports mprotect() as a mapping: of the same file at the same place. */
static bool only_reprotects(const struct jit_process *process, const struct jit_mapping *mapping)
{
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct jit_mapping *before;

	before = jit_process__mapping(process, mapping->layer.start, mapping->layer.time - 1, &cell);
	return before && !strcmp(before->name, mapping->name) &&
	       before->layer.start - before->pgoff == mapping->layer.start - mapping->pgoff;
}

static bool covers_code_memory(const struct jit_process *process, const struct jit_mapping *mapping)
{
	for (uint64_t addr = mapping->layer.start; addr < mapping->layer.end;) {
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct jit_mapping *before;

		before = jit_process__mapping(process, addr, mapping->layer.time - 1, &cell);
		if (before && before->backing == JIT_BACKING_MEMORY && (before->prot & PROT_EXEC))
			return true;
		addr = cell.end;
	}
	return false;
}

static bool ends_code(const struct jit_process *process, const struct jit_mapping *mapping)
{
	if (mapping->backing != JIT_BACKING_FILE || only_reprotects(process, mapping))
		return false;
	/* Loose times cannot tell code that a file covers from code announced inside the file. */
	return !process->slack || covers_code_memory(process, mapping);
}

static bool inherits_code(const struct jit_process *process)
{
	while ((process = process->parent)) {
		if (process->loaded.list.count)
			return true;
	}
	return false;
}

/* A file that is mapped over code ends it. */
static int add_files(struct jit_process *process)
{
	uint64_t first = inherits_code(process) ? 0 : JIT_NEVER;
	int err = 0;

	jit_array__for_each(placement, &process->loaded.list)
		first = jit_min(first, placement->layer.time);
	jit_array__for_each(mapping, &process->mappings) {
		struct jit_placement file = { mapping->layer, JIT_NEVER, NULL };

		if (!err && mapping->layer.time > first && ends_code(process, mapping))
			err = jit_array__push(&process->loaded.list, file);
	}
	return err;
}

static int index_process(struct jit_process *process)
{
	if (process->map || process->lost_code_reuses) {
		process->doubts = jit_doubts__new(process->map ? process->map : process->dump);
		if (!process->doubts)
			return -ENOMEM;
	}
	if (add_files(process) || jit_array__sort(&process->loaded.list, layer.time) ||
	    jit_strata__build_array(&process->loaded.strata, &process->loaded.list))
		return -ENOMEM;
	return jit_strata__build_array(&process->listed.strata, &process->listed.list);
}

int jit_timeline__index(struct jit_processes *all)
{
	int err = 0;

	for (uint32_t i = 0; i < all->list.count && !err; i++)
		err = index_process(all->list.at[i]);
	return err;
}

/* Whether other code was at @addr before @top. If so, tells from when @top is surely there. */
static bool has_rival(const struct jit_process *process, uint64_t addr,
		      const struct jit_placement *top, uint64_t *certain_from)
{
	const struct jit_placement *oldest = top;

	for (int twins = 0; twins < MAX_TWINS; twins++) {
		const struct jit_placement *below = jit_strata__below(&process->loaded.strata, addr,
								      oldest);

		if (!below && !inherits_code(process))
			return false;
		if (!below || !below->code || !jit_code__is_twin(below->code, top->code))
			break;
		oldest = below;
	}
	*certain_from = jit_add_capped(oldest->layer.time, process->slack);
	return true;
}

/* Asks the dumps of @process alone. Returns whether they have had their say on @addr by @time. */
static bool ask_loaded(const struct jit_process *process, uint64_t addr, uint64_t time,
		       struct jit_answer *answer)
{
	struct jit_cell *cell = &answer->cell, late = { cell->start, cell->end, 0, JIT_NEVER };
	uint64_t slack = process->slack, certain_from;
	const struct jit_placement *top;

	/* With slack, the candidate is the last code that may have been there. */
	top = jit_strata__top(&process->loaded.strata, addr, jit_add_capped(time, slack), &late);
	cell->start = late.start;
	cell->end = late.end;
	jit_cell__during(cell, jit_sub_capped(late.from, slack),
			 late.until == JIT_NEVER ? JIT_NEVER : late.until - slack);
	if (top || late.until != JIT_NEVER)
		answer->verdict = JIT_VERDICT_ABSENT;
	if (!top || !top->code || jit_cell__split(cell, time, jit_add_capped(top->died, slack)))
		return top;

	if (slack && has_rival(process, addr, top, &certain_from) &&
	    !jit_cell__split(cell, time, certain_from)) {
		answer->verdict = JIT_VERDICT_AMBIGUOUS;
	} else {
		answer->verdict = JIT_VERDICT_NAMED;
		answer->placement = top;
		answer->owner = process;
	}
	return true;
}

static void ask_dumps(const struct jit_process *process, uint64_t addr, uint64_t time,
		      struct jit_answer *answer)
{
	/* In shared memory a child sees its parent's later code too; otherwise that of the fork. */
	bool shared = answer->mapping && (answer->mapping->flags & MAP_SHARED);
	struct jit_cell own = answer->cell;
	bool frozen = false;

	while (!ask_loaded(process, addr, time, answer) && process->parent) {
		if (!frozen)
			own = answer->cell;
		if (!shared || answer->mapping->layer.time > process->started) {
			time = process->started;
			frozen = true;
		}
		process = process->parent;
	}
	if (frozen) {
		answer->cell.from = own.from;
		answer->cell.until = own.until;
	}
}

/* A question to the maps of a process and its ancestors. */
struct inquiry {
	uint64_t addr, time;
	struct jit_cell *cell;
	struct jit_suspects suspects;
	const struct jit_process *owner;	/* of the first suspect */
	bool is_settled;			/* the last suspect had surely replaced all before it */
};

/* .NET lists a block of stubs, and then each stub in it. The block is no function of its own. */
static bool is_block_around(const struct jit_placement *row, const struct jit_placement *inner)
{
	return row->layer.start <= inner->layer.start && inner->layer.end <= row->layer.end &&
	       row->code->size > inner->code->size && jit_name__is_stub(jit_code__name(row->code));
}

/* Suspects @row and those under it, down to one that had surely been written, or to row @first. */
static void suspect_rows(struct inquiry *inquiry, const struct jit_process *process,
			 const struct jit_placement *row, uint32_t first, bool heed_times)
{
	const struct jit_placement *rows = process->listed.list.at, *top = row;
	const struct jit_placement *whole = process->listed_whole.at;

	for (int seen = 0; row && row >= rows + first; seen++) {
		if (seen == MAX_ROWS) {
			inquiry->suspects.rest = "others";
			return;
		}
		if (!inquiry->owner)
			inquiry->owner = process;
		if (row == top || !is_block_around(row, top))
			jit_suspects__add(&inquiry->suspects, &whole[row->code - whole->code]);
		if (heed_times && process->arrivals.count &&
		    jit_cell__split(inquiry->cell, inquiry->time, process->arrivals.at[row - rows])) {
			inquiry->is_settled = true;
			return;
		}
		row = jit_strata__below(&process->listed.strata, inquiry->addr, row);
	}
}

static void ask_map(struct inquiry *inquiry, const struct jit_process *process, uint32_t first,
		    bool has_other_name)
{
	const struct jit_strata *rows = &process->listed.strata;
	const struct jit_placement *row;
	struct jit_cell ever = JIT_EVERYWHERE;

	row = jit_strata__top(rows, inquiry->addr, inquiry->time, inquiry->cell);
	if (row && row >= process->listed.list.at + first) {
		suspect_rows(inquiry, process, row, first, true);
	} else if (!has_other_name) {
		/* Code ran there before any row came, so rows come late, and their times tell nothing. */
		row = jit_strata__top(rows, inquiry->addr, JIT_NEVER, &ever);
		suspect_rows(inquiry, process, row, first, false);
	}
	if (process->map_has_gaps && inquiry->suspects.count && !inquiry->is_settled)
		inquiry->suspects.rest = "earlier code";
}

static void ask_maps(struct inquiry *inquiry, const struct jit_process *process, bool shared)
{
	struct jit_cell *cell = inquiry->cell, at_fork = JIT_EVERYWHERE;

	ask_map(inquiry, process, 0, false);
	for (; process->parent && !inquiry->is_settled; process = process->parent) {
		/* What a child inherited does not change, so only the addresses narrow the cell. */
		if (!shared) {
			at_fork.from = 0;
			at_fork.until = JIT_NEVER;
			inquiry->cell = &at_fork;
			inquiry->time = process->started;
		}
		/* A parent's row without a time may be from after the fork, and casts no doubt. */
		if (!inquiry->owner || process->parent->arrivals.count)
			ask_map(inquiry, process->parent, 0, inquiry->owner);
	}
	cell->start = jit_max(cell->start, at_fork.start);
	cell->end = jit_min(cell->end, at_fork.end);
	inquiry->cell = cell;
}

/* The dump of @process has ended, so what it gave as the @answer may have been replaced since. */
static void ask_about_lost_code(struct inquiry *inquiry, const struct jit_process *process,
				const struct jit_answer *answer)
{
	ask_map(inquiry, process, process->first_lost_row, answer->placement);
	if (!answer->placement || inquiry->is_settled)
		return;
	if (process->lost_code_reuses) {
		inquiry->owner = process;
		inquiry->suspects.rest = "later code";
	}
	if (inquiry->owner)
		jit_suspects__add(&inquiry->suspects, answer->placement);
}

static void conclude(const struct inquiry *inquiry, struct jit_answer *answer)
{
	const struct jit_suspects *suspects = &inquiry->suspects;

	if (suspects->count > 1 || suspects->rest) {
		answer->placement = jit_doubts__name(inquiry->owner->doubts, suspects);
		answer->verdict = answer->placement ? JIT_VERDICT_DOUBTFUL : JIT_VERDICT_AMBIGUOUS;
		answer->err = answer->placement ? 0 : -ENOMEM;
		answer->owner = inquiry->owner;
	} else if (suspects->count && (!answer->placement || inquiry->is_settled)) {
		answer->placement = suspects->at[0];
		answer->verdict = JIT_VERDICT_NAMED;
		answer->owner = inquiry->owner;
	}
}

void jit_timeline__ask(const struct jit_process *process, uint64_t addr, uint64_t time,
		       struct jit_answer *answer)
{
	struct inquiry inquiry = { .addr = addr, .time = time, .cell = &answer->cell };
	const struct jit_mapping *mapping;

	*answer = (struct jit_answer){ .cell = JIT_EVERYWHERE };
	jit_cell__during(&answer->cell, process->started, process->replaced);
	mapping = answer->mapping = jit_process__mapping(process, addr, time, &answer->cell);
	ask_dumps(process, addr, time, answer);

	/* A file has its own symbols, and no code in it is ever replaced. */
	if (mapping && mapping->backing == JIT_BACKING_FILE)
		return;
	if (answer->verdict == JIT_VERDICT_NOTHING)
		ask_maps(&inquiry, process, mapping && (mapping->flags & MAP_SHARED));
	else if (process->dump_ends && answer->verdict != JIT_VERDICT_AMBIGUOUS &&
		 jit_cell__split(&answer->cell, time, process->dump_ends))
		ask_about_lost_code(&inquiry, process, answer);
	conclude(&inquiry, answer);
}
