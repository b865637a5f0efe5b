// SPDX-License-Identifier: GPL-2.0
/*
 * inject does not unwind, so it takes any pair of words on a stack for an interpreter's frame if
 * one is a method's id, and the other, at the right distance, points into that method.
 */
#include "annexes.h"

#include "../logs/annex.h"

#define WORD 8
/* Most words of a stack are nowhere near a method, which a table of hashed granules shows at once. */
#define GRANULE_SHIFT 14
#define FILTER_BITS 15
/* Most frames of a stack were in the sample before it too. */
#define RECENT_BITS 12

struct jit_kept_annex {
	struct jit_annex annex;
	bool *touched;		/* for each entry of its methods' index; NULL until one is asked for */
	bool filter[1 << FILTER_BITS];
	uint64_t settled[1 << RECENT_BITS];	/* ids that need no look-up: all their methods are marked */
	const struct jit_image *image;	/* that takes it, or NULL */
	const struct jit_source *dump;
};

static size_t filter_index(uint64_t id)
{
	return (id >> GRANULE_SHIFT) * 0x9e3779b97f4a7c15ULL >> (64 - FILTER_BITS);
}

static uint64_t *settled_place(struct jit_kept_annex *kept, uint64_t id)
{
	return &kept->settled[id * 0x9e3779b97f4a7c15ULL >> (64 - RECENT_BITS)];
}

static int get_annex(struct jit_annexes *all, const struct jit_process *process,
		     struct jit_kept_annex **kept)
{
	uint32_t index = jit_table__get(&all->by_process, process->number);

	if (index != JIT_NONE) {
		*kept = all->list.at[index];
		return 0;
	}
	*kept = calloc(1, sizeof(**kept));
	if (!*kept || jit_array__push(&all->list, *kept)) {
		free(*kept);
		return -ENOMEM;
	}
	(*kept)->dump = process->notes.at->dump;
	if (jit_table__set(&all->by_process, process->number, all->list.count - 1))
		return -ENOMEM;
	return jit_annex__read_dumps(&(*kept)->annex, process);
}

static int prepare_touches(struct jit_kept_annex *kept)
{
	if (jit_annex__index_methods(&kept->annex))
		return -ENOMEM;
	jit_array__for_each(entry, &kept->annex.methods.entries)
		kept->filter[filter_index(entry->key)] = true;
	kept->touched = calloc(kept->annex.methods.entries.count + 1, sizeof(*kept->touched));
	return kept->touched ? 0 : -ENOMEM;
}

/* @place is the frame's pointer into the bytecodes, or NULL for an id that is in a register. */
static void touch_method(struct jit_kept_annex *kept, uint64_t id, const uint64_t *place,
			 uint64_t time)
{
	const struct jit_annex_entry *entries = kept->annex.methods.entries.at;
	struct jit_wire_method method;
	struct jit_annex_span span;
	struct jit_str file;
	bool found, is_first, is_last;

	if (*settled_place(kept, id) == id)
		return;
	found = jit_annex__method(&kept->annex, id, time, &method, &file, &span);
	is_first = !span.first || entries[span.first - 1].key != id;
	is_last = span.end == kept->annex.methods.entries.count || entries[span.end].key != id;
	/* If the id was another method's before, leaving this one out would bring that one back. */
	if (found && place && is_first && !jit_wire_method__holds(&method, *place))
		return;
	for (uint32_t i = span.first; i < span.end; i++)
		kept->touched[i] = true;
	if (is_first && is_last)
		*settled_place(kept, id) = id;
}

/* The word at @offset of @stack may be an id. */
static void touch_slot(struct jit_kept_annex *kept, struct jit_cursor stack, size_t offset,
		       uint64_t id, uint64_t time)
{
	const struct jit_wire_layout *layout = &kept->annex.layout;
	uint64_t place;

	/* A frame that is still being built has its method, but not yet its place. */
	jit_cursor__take(&stack, offset + layout->bytecode_slot - layout->method_slot);
	place = jit_cursor__u64(&stack);
	touch_method(kept, id, jit_cursor__ok(&stack) ? &place : NULL, time);
}

static void touch_stack(struct jit_kept_annex *kept, struct jit_cursor stack, uint64_t time)
{
	size_t size = jit_cursor__left(&stack) / WORD * WORD;
	const uint8_t *words = stack.at;
	const bool swap = stack.swap;

	for (size_t offset = 0; offset < size; offset += WORD) {
		uint64_t id;

		memcpy(&id, words + offset, WORD);
		if (swap)
			id = __builtin_bswap64(id);
		if (__builtin_expect(kept->filter[filter_index(id)], 0))
			touch_slot(kept, stack, offset, id, time);
	}
}

void jit_annexes__touch(struct jit_annexes *all, const struct jit_process *process,
			const struct jit_sample *sample)
{
	struct jit_cursor registers = sample->user_regs;
	struct jit_kept_annex *kept;

	if (!process->notes.count || !jit_cursor__left(&sample->stack) || all->err)
		return;
	all->err = get_annex(all, process, &kept);
	if (!all->err && !kept->touched)
		all->err = prepare_touches(kept);
	if (all->err || !kept->annex.has_layout)
		return;
	while (jit_cursor__left(&registers) >= WORD) {
		uint64_t id = jit_cursor__u64(&registers);

		if (kept->filter[filter_index(id)])
			touch_method(kept, id, NULL, sample->time);
	}
	touch_stack(kept, sample->stack, sample->time);
}

static bool holds_interpreter(const struct jit_plan *plan, const struct jit_image *image)
{
	for (uint32_t i = 0; i < image->count; i++) {
		if (jit_name__is_interpreter(jit_code__name(jit_plan__slot(plan, image, i)->code)))
			return true;
	}
	return false;
}

/* Any image will do, but the interpreter's is sure to be there whenever its methods are needed. */
int jit_annexes__place(struct jit_annexes *all, const struct jit_plan *plan)
{
	jit_array__for_each(image, &plan->images) {
		struct jit_kept_annex *kept;

		if (all->err || !image->owner->notes.count)
			continue;
		all->err = get_annex(all, image->owner, &kept);
		if (!all->err && (!kept->image || (kept->touched && holds_interpreter(plan, image))))
			kept->image = image;
	}
	return all->err;
}

/* Returns where the record starts, for end_record(). The first one gets a header before it. */
static size_t begin_record(struct jit_buf *out, const struct jit_source *dump, uint32_t id,
			   uint64_t time)
{
	size_t start;

	if (!out->size) {
		out->swap = dump->target.swap;
		jit_buf__u32(out, JIT_WIRE_MAGIC);
		jit_buf__u32(out, 1);
		jit_buf__u32(out, JIT_WIRE_HEADER_SIZE);
		jit_buf__u32(out, dump->target.machine);
		jit_buf__u32(out, JIT_WIRE_SIGNED_LIBJITDUMP);
		jit_buf__zeros(out, JIT_WIRE_HEADER_SIZE - 5 * sizeof(uint32_t));
	}
	start = out->size;
	jit_buf__u32(out, id);
	jit_buf__u32(out, 0);
	jit_buf__u64(out, time);
	return start;
}

static void end_record(struct jit_buf *out, size_t start)
{
	jit_buf__set_u32(out, start + sizeof(uint32_t), out->size - start);
}

void jit_annexes__write_tier(struct jit_buf *section, const struct jit_code *code, uint64_t vaddr,
			     struct jit_str tier)
{
	size_t start;

	if (!tier.size)
		return;
	start = begin_record(section, code->source, JIT_WIRE_TIER, 0);
	jit_buf__u64(section, vaddr);
	jit_buf__string(section, tier);
	end_record(section, start);
}

static void write_thread(struct jit_buf *out, const struct jit_kept_annex *kept,
			 const struct jit_annex_record *thread)
{
	size_t start = begin_record(out, kept->dump, JIT_WIRE_THREAD, thread->time);

	jit_buf__u32(out, thread->pid);
	jit_buf__u32(out, thread->tid);
	jit_buf__u64(out, thread->stack_start);
	jit_buf__u64(out, thread->stack_size);
	jit_buf__string(out, thread->name);
	end_record(out, start);
}

static void write_method(struct jit_buf *out, const struct jit_kept_annex *kept, uint32_t entry)
{
	const struct jit_annex *annex = &kept->annex;
	const struct jit_annex_record *record =
		&annex->records.at[annex->methods.entries.at[entry].record];
	size_t start = begin_record(out, kept->dump, JIT_WIRE_METHODS, record->time);
	struct jit_wire_method method;
	struct jit_str bytes = jit_annex__read_method(annex, entry, &method);

	jit_buf__u64(out, record->since);
	jit_buf__u32(out, 1);
	jit_buf__string(out, record->name);
	jit_buf__bytes(out, bytes.data, bytes.size);
	end_record(out, start);
}

static void write_methods(struct jit_buf *out, const struct jit_kept_annex *kept)
{
	const struct jit_annex *annex = &kept->annex;
	size_t start = begin_record(out, kept->dump, JIT_WIRE_INTERPRETER, 0);

	jit_buf__u32(out, annex->layout.method_slot);
	jit_buf__u32(out, annex->layout.bytecode_slot);
	jit_buf__u32(out, annex->layout.method_register);
	jit_buf__u32(out, annex->layout.bytecode_register);
	end_record(out, start);
	jit_array__for_each(end, &annex->ends.entries) {
		start = begin_record(out, kept->dump, JIT_WIRE_METHODS_END, end->key);
		jit_buf__u64(out, end->since);
		end_record(out, start);
	}
	for (uint32_t i = 0; i < annex->methods.entries.count; i++) {
		if (kept->touched[i])
			write_method(out, kept, i);
	}
}

int jit_annexes__write(const struct jit_annexes *all, struct jit_buf *section,
		       const struct jit_image *image)
{
	uint32_t index = jit_table__get(&all->by_process, image->owner->number);
	const struct jit_kept_annex *kept = index == JIT_NONE ? NULL : all->list.at[index];

	if (kept && kept->image == image) {
		jit_array__for_each(record, &kept->annex.records) {
			if (record->id == JIT_WIRE_THREAD)
				write_thread(section, kept, record);
		}
		if (kept->touched && kept->annex.has_layout)
			write_methods(section, kept);
	}
	return section->failed ? -ENOMEM : 0;
}

void jit_annexes__free(struct jit_annexes *all)
{
	jit_array__for_each(kept, &all->list) {
		jit_annex__free(&(*kept)->annex);
		free((*kept)->touched);
		free(*kept);
	}
	jit_array__free(&all->list);
	jit_table__free(&all->by_process);
}
