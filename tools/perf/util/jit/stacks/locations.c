// SPDX-License-Identifier: GPL-2.0
#include "locations.h"

#include <sys/mman.h>

#include "describe.h"
#include "functions.h"

#define RECENT_BITS 16

/* The location at an address of a process, or of the kernel, from @from until @until. */
struct jit_recent_location {
	const void *space;
	uint64_t address, from, until;
	uint32_t index;
};

/* It has no padding. */
struct key {
	uint64_t holder, offset;
};

int jit_locations__init(struct jit_locations *set, const struct jit_analysis *analysis,
			const struct jit_input_opts *input, struct jit_stacks_opts wanted,
			struct jit_diag *diag)
{
	int err;

	*set = (struct jit_locations){ .diag = diag, .wanted = wanted, .kernel.dsos = &set->dsos };
	err = jit_dsos__init(&set->dsos, analysis, input);
	set->recent = calloc(1 << RECENT_BITS, sizeof(*set->recent));
	if (err || !set->recent)
		return -ENOMEM;
	return jit_resolved__read(&set->resolved, &set->dsos, &set->frames,
				  wanted.of_jit & JIT_WANT_LINES, diag);
}

void jit_locations__free(struct jit_locations *set)
{
	jit_array__for_each(location, &set->list)
		jit_rules__delete(location->rules);
	jit_array__free(&set->list);
	jit_array__free(&set->frame_ids);
	jit_array__free(&set->calls.list);
	jit_intern__free(&set->keys);
	free(set->recent);
	jit_annex_set__free(&set->annexes);
	jit_logged_set__free(&set->logged);
	jit_resolved__free(&set->resolved);
	jit_kernel__free(&set->kernel);
	jit_dsos__free(&set->dsos);
	jit_frames__free(&set->frames);
}

/* Returns 1 if @location is new, and has been added without frames; 0 if not, or -ENOMEM. */
static int find_or_add(struct jit_locations *set, const void *holder, struct jit_location location,
		       uint32_t *index)
{
	const struct key key = { holder ? (uintptr_t)holder : location.origin, location.offset };
	int added = jit_intern__add(&set->keys, (struct jit_str){ (const char *)&key, sizeof(key) },
				    index);

	location.first_frame = set->frame_ids.count;
	return added > 0 && jit_array__push(&set->list, location) ? -ENOMEM : added;
}

static int count_frames(struct jit_locations *set, uint32_t index, int err)
{
	set->list.at[index].nr_frames = set->frame_ids.count - set->list.at[index].first_frame;
	return err;
}

/*
 * As for perf, an image has the last word on the addresses that it is mapped at. The logs speak
 * for a process that has none, and may describe code inside a file, as V8's builtins are.
 */
static int find_holder(struct jit_locations *set, struct jit_site *site, uint64_t time,
		       struct jit_location *location, struct jit_cell *cell)
{
	const struct jit_process *process = site->process;
	const struct jit_mapping *mapping;
	struct jit_answer answer;
	int err;

	jit_timeline__ask(process, site->address, time, &answer);
	mapping = site->mapping = answer.mapping;
	*cell = answer.cell;
	if (answer.placement && !process->is_injected &&
	    (!mapping || mapping->backing != JIT_BACKING_IMAGE)) {
		location->origin = JIT_ORIGIN_JIT;
		location->offset = site->address - answer.placement->layer.start;
		return jit_logged_set__get(&set->logged, answer.placement->code, &location->logged,
					   set->diag);
	}
	if (!mapping || !(mapping->prot & PROT_EXEC))
		return 0;
	location->origin = mapping->backing == JIT_BACKING_FILE ? JIT_ORIGIN_NATIVE :
								  JIT_ORIGIN_JIT;
	if (mapping->backing == JIT_BACKING_MEMORY)
		return 0;
	location->offset = site->address - jit_mapping__base(mapping);
	err = jit_dsos__get(&set->dsos, process, mapping, &location->dso);
	return err ? err : jit_dsos__seek(&set->dsos, location->dso);
}

static struct jit_recent_location *recent_at(const struct jit_locations *set, const void *space,
					     uint64_t address)
{
	return &set->recent[(address ^ (uintptr_t)space << 8) * 0x9e3779b97f4a7c15ULL >>
			    (64 - RECENT_BITS)];
}

static bool holds(const struct jit_recent_location *recent, const void *space, uint64_t address,
		  uint64_t time)
{
	return recent->address == address && recent->space == space &&
	       time - recent->from < recent->until - recent->from;
}

int jit_locations__in_process(struct jit_locations *set, const struct jit_process *process,
			      uint64_t address, uint64_t time, uint32_t *index)
{
	struct jit_recent_location *recent = recent_at(set, process, address);
	struct jit_site site = { process, address, NULL };
	struct jit_location location = { 0 };
	struct jit_cell cell = JIT_EVERYWHERE;
	int err, added;

	if (holds(recent, process, address, time)) {
		*index = recent->index;
		return 0;
	}
	err = process ? find_holder(set, &site, time, &location, &cell) : 0;
	if (err)
		return err;
	added = find_or_add(set, location.dso ? (void *)location.dso : location.logged, location,
			    index);
	if (added > 0)
		added = count_frames(set, *index,
				     jit_describe__user(set, &set->list.at[*index], &site));
	if (!added)
		*recent = (struct jit_recent_location){ process, address, cell.from, cell.until,
							*index };
	return added;
}

int jit_locations__in_kernel(struct jit_locations *set, uint64_t address, uint64_t time,
			     uint32_t *index)
{
	struct jit_recent_location *recent = recent_at(set, &set->kernel, address);
	const struct jit_location location = { .origin = JIT_ORIGIN_KERNEL };
	struct jit_kernel_symbol found = { .cell = JIT_EVERYWHERE };
	int added = 0;

	if (holds(recent, &set->kernel, address, time)) {
		*index = recent->index;
		return 0;
	}
	if (!set->wanted.no_kernel_names)
		added = jit_kernel__find(&set->kernel, address, time, &found);
	/* The kernel's frames have no lines, so a whole function is one location. */
	if (!added)
		added = find_or_add(set, found.name ? (const void *)found.name : found.dso,
				    location, index);
	if (added > 0)
		added = count_frames(set, *index, jit_describe__kernel(set, found.name, found.dso));
	if (!added)
		*recent = (struct jit_recent_location){
			&set->kernel, address, found.cell.from, found.cell.until, *index,
		};
	return added;
}

int jit_locations__of_frame(struct jit_locations *set, const struct jit_frame *frame, uint32_t *index)
{
	uint32_t id;
	int added = jit_frames__add(&set->frames, frame, &id);

	/* Any pointer of our own serves as the holder of all these. */
	if (!added)
		added = find_or_add(set, set->recent,
				    (struct jit_location){ .offset = id, .origin = JIT_ORIGIN_JIT }, index);
	return added > 0 ? count_frames(set, *index, jit_array__push(&set->frame_ids, id)) : added;
}

int jit_locations__of_remark(struct jit_locations *set, const char *label, uint32_t *index)
{
	struct jit_frame frame = { .file = JIT_NONE, .dso = JIT_NONE, .kind = JIT_FRAME_OTHER };
	int err = jit_functions__plain(&set->frames, jit_str(label), JIT_ORIGIN_NONE, &frame.function);

	return err ? err : jit_locations__of_frame(set, &frame, index);
}

int jit_locations__read_rules(struct jit_location *location, const struct jit_arch *arch)
{
	Dwarf_Frame *frame = NULL;
	uint64_t address;
	int err = 0;

	location->has_read_rules = true;
	if (location->logged)
		err = jit_logged__rules(location->logged, location->offset, &frame);
	else if (location->dso && jit_dso__address(location->dso, location->offset, &address))
		frame = jit_dso__rules(location->dso, address);
	if (!frame)
		return err;
	location->rules = jit_rules__new(frame, arch);
	return location->rules ? 0 : -ENOMEM;
}
