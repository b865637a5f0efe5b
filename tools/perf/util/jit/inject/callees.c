// SPDX-License-Identifier: GPL-2.0
#include "callees.h"

#include <inttypes.h>
#include <sys/mman.h>

static const struct jit_answer *ask(struct jit_callees *callees, uint64_t addr, uint64_t time)
{
	struct jit_answer *answer = &callees->recent[jit_mix(0, addr) % JIT_COUNT(callees->recent)];

	if (jit_cell__holds(&answer->cell, addr, time))
		return answer;
	for (size_t i = 0; i < JIT_COUNT(callees->wide); i++) {
		if (jit_cell__holds(&callees->wide[i].cell, addr, time))
			return &callees->wide[i];
	}
	jit_timeline__ask(callees->image->owner, addr, time, answer);
	if (answer->err)
		callees->err = answer->err;
	if (answer->cell.end - answer->cell.start > JIT_IMAGE_GAP)
		callees->wide[callees->nr_wide++ % JIT_COUNT(callees->wide)] = *answer;
	return answer;
}

/* Where the image has the byte at @target of @placement, or 0. Its slots are in order of address. */
static uint64_t find_vaddr(const struct jit_callees *callees, const struct jit_placement *placement,
			   uint64_t target)
{
	const struct jit_plan *plan = callees->plan;
	uint64_t start = placement->layer.start;
	uint32_t low = 0, high = callees->image->count;
	const struct jit_slot *slot;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (jit_plan__slot(plan, callees->image, middle)->addr <= start)
			low = middle;
		else
			high = middle;
	}
	slot = jit_plan__slot(plan, callees->image, low);
	if (slot->addr != start ||
	    (slot->code != placement->code && !jit_code__is_twin(slot->code, placement->code)))
		return 0;
	return slot->vaddr + (target - start);
}

void jit_callees__find(void *context, uint64_t target, struct jit_callee *callee)
{
	struct jit_callees *callees = context;
	const struct jit_slot *caller = callees->caller;
	const struct jit_answer *answer = ask(callees, target, caller->loaded);
	const struct jit_mapping *mapping;

	/* The bytes are as they were at the load, but a callee of the same batch may come after. */
	if (answer->verdict == JIT_VERDICT_ABSENT)
		answer = ask(callees, target, caller->used);
	mapping = answer->mapping;
	if (answer->placement) {
		callee->name = jit_code__name(answer->placement->code);
		callee->vaddr = find_vaddr(callees, answer->placement, target);
	} else if (mapping && (mapping->prot & PROT_EXEC) && mapping->backing == JIT_BACKING_FILE) {
		/* perf takes the first "+0x" in a label for the start of an offset into the symbol. */
		snprintf(callees->text, sizeof(callees->text), "%.*s:%#" PRIx64, NAME_MAX,
			 jit_path__name(jit_str(mapping->name)).data,
			 target - jit_mapping__base(mapping));
		callee->name = jit_str(callees->text);
	}
}
