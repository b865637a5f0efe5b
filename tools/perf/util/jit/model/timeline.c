// SPDX-License-Identifier: GPL-2.0
#include "timeline.h"

#include <sys/mman.h>

/* A chain of twins longer than this is not followed, and counts as ambiguous. */
#define MAX_TWINS 256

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

int jit_timeline__index(struct jit_processes *all)
{
	int err = 0;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		struct jit_process *process = all->list.at[i];

		err = add_files(process) ?: jit_array__sort(&process->loaded.list, layer.time);
		err = err ?: jit_strata__build_array(&process->loaded.strata, &process->loaded.list);
		err = err ?: jit_strata__build_array(&process->listed.strata, &process->listed.list);
	}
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

static void ask_maps(const struct jit_process *process, uint64_t addr, struct jit_answer *answer)
{
	for (; process && !answer->placement; process = process->parent) {
		const struct jit_strata *rows = &process->listed.strata;
		const struct jit_placement *row = jit_strata__top(rows, addr, 0, &answer->cell), *below;

		if (!row)
			continue;
		below = jit_strata__below(rows, addr, row);
		answer->hides_a_row = below && !jit_code__is_twin(below->code, row->code);
		answer->verdict = JIT_VERDICT_NAMED;
		answer->placement = row;
		answer->owner = process;
	}
}

void jit_timeline__ask(const struct jit_process *process, uint64_t addr, uint64_t time,
		       struct jit_answer *answer)
{
	*answer = (struct jit_answer){ .cell = JIT_EVERYWHERE };
	jit_cell__during(&answer->cell, process->started, process->replaced);
	answer->mapping = jit_process__mapping(process, addr, time, &answer->cell);
	ask_dumps(process, addr, time, answer);

	/* A map has no times, so it yields to a dump and to a file's own symbols. */
	if (answer->verdict == JIT_VERDICT_NOTHING &&
	    (!answer->mapping || answer->mapping->backing != JIT_BACKING_FILE))
		ask_maps(process, addr, answer);
}
