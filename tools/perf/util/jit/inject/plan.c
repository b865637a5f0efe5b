// SPDX-License-Identifier: GPL-2.0
#include "plan.h"

#include <sys/mman.h>

/*
 * Code keeps its distances in an image, so that jumps disassemble right, and the tenants of one
 * address go to different images. Past this many tenants the rest are packed into one image.
 */
#define MAX_OPEN_IMAGES 4
/* Keeps offsets within 32 bits, and unwinding tables within reach. */
#define MAX_IMAGE_SPAN (512 << 20)
#define CODE_ALIGN 16
/* An image is packed if its gaps would take more disk than its code, and more than this. */
#define AFFORDABLE_GAPS (4 << 20)
#define DISK_BLOCK 4096

struct planner {
	struct jit_plan *plan;
	struct jit_table slot_by_key;
	struct jit_tables tables[2];

	/* The images of the current owner that can still take code. */
	uint32_t open[MAX_OPEN_IMAGES], packed;
	uint64_t reach;		/* where its slots so far end */
	/* For unwinders: where it has the code of files, by address. */
	JIT_ARRAY(struct jit_layer) files;
};

/* Sets @same to whether one copy can stand for both @a and @b. Returns 0 or -ENOMEM. */
static int compare_code(struct planner *planner, const struct jit_code *a, const struct jit_code *b,
			bool *same)
{
	*same = a == b;
	if (a == b || a->source != b->source || !jit_code__is_twin(a, b) ||
	    (a->bytes && memcmp(a->bytes, b->bytes, a->size)))
		return 0;
	if (jit_code__tables(a, &planner->tables[0], NULL) ||
	    jit_code__tables(b, &planner->tables[1], NULL))
		return -ENOMEM;
	*same = jit_tables__equal(&planner->tables[0], &planner->tables[1]);
	return 0;
}

/* Sets @index to the slot under @key if that can stand for @wanted. Returns 0 or -ENOMEM. */
static int find_slot(struct planner *planner, uint64_t key, const struct jit_slot *wanted,
		     uint32_t *index)
{
	const struct jit_slot *slots = planner->plan->slots.at;
	uint32_t found = jit_table__get(&planner->slot_by_key, key);
	bool same = false;
	int err = 0;

	if (found != JIT_NONE && slots[found].addr == wanted->addr)
		err = compare_code(planner, slots[found].code, wanted->code, &same);
	if (same)
		*index = found;
	return err;
}

/* V8 may also map just its builtins, near its other code. No file is loaded there. */
static const struct jit_mapping *host_of(const struct jit_use *use, uint64_t addr)
{
	const struct jit_mapping *mapping = use->answer.mapping, *first;
	struct jit_cell cell = JIT_EVERYWHERE;
	uint64_t base;

	if (!mapping || mapping->backing != JIT_BACKING_FILE)
		return NULL;
	base = jit_mapping__base(mapping);
	if (addr - base < JIT_IMAGE_HEADERS_END || addr - base > MAX_IMAGE_SPAN)
		return NULL;
	first = jit_process__mapping(use->process, base, use->first, &cell);
	return first && !strcmp(first->name, mapping->name) ? mapping : NULL;
}

/*
 * perf gives each symbol a row of its own, so code that moved, or was announced twice, keeps one
 * slot. But unwinders take all mappings of an image to have one base address, which the two places
 * of moved code cannot have. So in the layout for unwinders each place gets a slot.
 */
static int assign_slot(struct planner *planner, struct jit_use *use)
{
	const struct jit_placement *placement = use->answer.placement;
	const struct jit_code *code = placement->code;
	struct jit_plan *plan = planner->plan;
	struct jit_slot slot = {
		.addr = code->addr, .owner = use->answer.owner->number, .code = code,
		.loaded = jit_max(placement->layer.time, use->answer.owner->started),
		.used = use->first,
	};
	uint64_t place, key, twin_key;
	int err;

	if (plan->layout == JIT_LAYOUT_DISJOINT) {
		slot.addr = placement->layer.start;
		slot.host = host_of(use, slot.addr);
	}
	place = jit_mix(slot.owner, slot.addr);
	key = jit_mix(place, (uintptr_t)code);
	err = find_slot(planner, key, &slot, &use->slot);
	if (err || use->slot != JIT_NONE)
		return err;
	twin_key = jit_mix(place, jit_hash(jit_code__name(code)));
	if (plan->layout != JIT_LAYOUT_PER_FUNCTION)
		err = find_slot(planner, twin_key, &slot, &use->slot);
	if (err || use->slot != JIT_NONE)
		return err;
	use->slot = slot.made_as = plan->slots.count;
	if (jit_array__push(&plan->slots, slot) ||
	    jit_table__set(&planner->slot_by_key, key, use->slot))
		return -ENOMEM;
	return jit_table__set(&planner->slot_by_key, twin_key, use->slot);
}

/* Sorts the slots by owner and address, and renumbers them in the uses. */
static int sort_slots(struct jit_plan *plan, struct jit_usage *usage)
{
	plan->order = calloc(plan->slots.count + 1, sizeof(*plan->order));
	if (!plan->order || jit_array__sort(&plan->slots, addr) ||
	    jit_array__sort(&plan->slots, owner))
		return -ENOMEM;
	for (uint32_t i = 0; i < plan->slots.count; i++)
		plan->order[plan->slots.at[i].made_as] = i;
	jit_array__for_each(use, &usage->uses) {
		if (use->slot != JIT_NONE)
			use->slot = plan->order[use->slot];
	}
	return 0;
}

static void put(struct jit_plan *plan, struct jit_slot *slot, uint32_t image, uint64_t vaddr)
{
	slot->image = image;
	slot->vaddr = vaddr;
	plan->images.at[image].end = vaddr + slot->code->size;
	plan->images.at[image].count++;
}

/* The vaddr for the first code of an image, if unwinders need no other. */
static uint64_t usual_start(const struct jit_slot *slot)
{
	return slot->code->source->has_lines ? JIT_IMAGE_CODE_AT : JIT_IMAGE_HEADERS_END;
}

/*
 * libdw takes an image to cover the addresses from its vaddr 0 on, and refuses files that overlap.
 * So those before @slot must hold no other image and no part of a file. A file's zeroed data is
 * recorded as writable memory.
 */
static bool has_room_before(const struct planner *planner, const struct jit_slot *slot)
{
	const struct jit_process *owner = planner->plan->all->list.at[slot->owner];
	uint64_t addr = jit_sub_capped(slot->addr, JIT_IMAGE_CODE_AT + CODE_ALIGN);

	if (addr <= planner->reach || owner->parent)
		return false;
	while (addr < slot->addr) {
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct jit_mapping *mapping = jit_process__mapping(owner, addr, slot->used, &cell);

		if (mapping && (mapping->backing != JIT_BACKING_MEMORY ||
				(mapping->prot & (PROT_WRITE | PROT_EXEC)) == PROT_WRITE))
			return false;
		addr = cell.end;
	}
	return true;
}

static uint64_t first_vaddr(const struct planner *planner, const struct jit_slot *slot)
{
	enum jit_layout layout = planner->plan->layout;
	uint64_t start = usual_start(slot);

	if (slot->host)
		return slot->addr - jit_mapping__base(slot->host);
	if (layout == JIT_LAYOUT_PER_FUNCTION)
		return JIT_IMAGE_HEADERS_END;
	if (layout == JIT_LAYOUT_DISJOINT &&
	    (start != JIT_IMAGE_CODE_AT || !has_room_before(planner, slot)))
		start = JIT_DISJOINT_CODE_AT;
	return start + slot->addr % CODE_ALIGN;
}

static int put_in_new(struct planner *planner, struct jit_slot *slot, uint32_t *index)
{
	struct jit_plan *plan = planner->plan;
	uint64_t vaddr = first_vaddr(planner, slot);
	struct jit_image image = {
		.owner = plan->all->list.at[slot->owner],
		.base = slot->addr - vaddr,
		.host = slot->host,
	};

	if (jit_array__push(&plan->images, image))
		return -ENOMEM;
	*index = plan->images.count - 1;
	put(plan, slot, *index, vaddr);
	return 0;
}

static bool overlaps(const struct jit_image *image, const struct jit_slot *slot)
{
	return slot->addr - image->base < image->end;
}

static int put_after(struct planner *planner, struct jit_slot *slot, uint32_t *index)
{
	const struct jit_image *image;

	if (*index == JIT_NONE)
		return put_in_new(planner, slot, index);
	image = &planner->plan->images.at[*index];
	if (slot->addr - image->base - image->end > JIT_IMAGE_GAP ||
	    slot->addr - image->base > MAX_IMAGE_SPAN)
		return put_in_new(planner, slot, index);
	put(planner->plan, slot, *index, slot->addr - image->base);
	return 0;
}

/* The first vaddr from @end on that keeps the alignment of @slot. */
static uint64_t packed_vaddr(uint64_t end, const struct jit_slot *slot)
{
	return jit_round_up(end, CODE_ALIGN) + slot->addr % CODE_ALIGN;
}

static int put_compactly(struct planner *planner, struct jit_slot *slot)
{
	const struct jit_image *images = planner->plan->images.at;

	for (int i = 0; i < MAX_OPEN_IMAGES; i++) {
		if (planner->open[i] == JIT_NONE || !overlaps(&images[planner->open[i]], slot))
			return put_after(planner, slot, &planner->open[i]);
	}
	if (planner->packed == JIT_NONE || images[planner->packed].end > MAX_IMAGE_SPAN)
		return put_in_new(planner, slot, &planner->packed);
	put(planner->plan, slot, planner->packed, packed_vaddr(images[planner->packed].end, slot));
	return 0;
}

static int list_files(struct planner *planner, const struct jit_process *process)
{
	int err = 0;

	planner->files.count = 0;
	for (; process; process = process->parent) {
		jit_array__for_each(mapping, &process->mappings) {
			if (!err && mapping->backing == JIT_BACKING_FILE && (mapping->prot & PROT_EXEC))
				err = jit_array__push(&planner->files, mapping->layer);
		}
	}
	return err ? err : jit_array__sort(&planner->files, start);
}

/* An image must not straddle a file either, unless that is its host. */
static int put_disjointly(struct planner *planner, struct jit_slot *slot)
{
	uint32_t *index = &planner->open[0];
	const struct jit_image *image;

	if (*index == JIT_NONE)
		return put_in_new(planner, slot, index);
	image = &planner->plan->images.at[*index];
	if (image->host && slot->host && image->base == jit_mapping__base(slot->host)) {
		put(planner->plan, slot, *index, slot->addr - image->base);
		return 0;
	}
	if (image->host || slot->host ||
	    jit_array__count_up_to(&planner->files, start, image->base + image->end - 1) !=
	    jit_array__count_up_to(&planner->files, start, slot->addr))
		return put_in_new(planner, slot, index);
	return put_after(planner, slot, index);
}

static void close_images(struct planner *planner)
{
	for (int i = 0; i < MAX_OPEN_IMAGES; i++)
		planner->open[i] = JIT_NONE;
	planner->packed = JIT_NONE;
}

static bool same_target(const struct jit_slot *a, const struct jit_slot *b)
{
	const struct jit_target *x = &a->code->source->target, *y = &b->code->source->target;

	return x->machine == y->machine && x->address_size == y->address_size && x->swap == y->swap;
}

static int choose_images(struct planner *planner)
{
	struct jit_plan *plan = planner->plan;
	int err = 0;

	for (uint32_t i = 0; i < plan->slots.count && !err; i++) {
		struct jit_slot *slot = &plan->slots.at[i];
		uint64_t end = slot->addr + slot->code->size;
		bool contested;

		if (!i || slot[-1].owner != slot->owner)
			planner->reach = 0;
		if (!planner->reach && plan->layout == JIT_LAYOUT_DISJOINT &&
		    list_files(planner, plan->all->list.at[slot->owner]))
			return -ENOMEM;
		if (!planner->reach || !same_target(&slot[-1], slot))
			close_images(planner);
		contested = slot->addr < planner->reach ||
			    (i + 1 < plan->slots.count && slot[1].owner == slot->owner &&
			     slot[1].addr < end);

		if (plan->layout == JIT_LAYOUT_COMPACT) {
			err = put_compactly(planner, slot);
		} else if (plan->layout == JIT_LAYOUT_DISJOINT && !contested) {
			err = put_disjointly(planner, slot);
		} else {
			slot->host = NULL;
			err = put_in_new(planner, slot, &planner->open[0]);
			close_images(planner);
		}
		planner->reach = jit_max(planner->reach, end);
	}
	return err;
}

static void order_by_image(struct jit_plan *plan)
{
	uint32_t total = 0;

	jit_array__for_each(image, &plan->images) {
		total += image->count;
		image->first = total;
	}
	for (uint32_t i = plan->slots.count; i--;)
		plan->order[--plan->images.at[plan->slots.at[i].image].first] = i;
}

static bool is_wasteful(const struct jit_plan *plan, const struct jit_image *image)
{
	uint64_t code = 0, gaps = 0, end = 0;

	for (uint32_t i = 0; i < image->count; i++) {
		const struct jit_slot *slot = jit_plan__slot(plan, image, i);
		uint64_t gap = slot->vaddr - end;

		if (!jit_code__bytes(slot->code))
			continue;
		code += slot->code->size;
		gaps += gap < JIT_IMAGE_HOLE ? gap : DISK_BLOCK;
		end = slot->vaddr + slot->code->size;
	}
	return gaps > jit_max(code, AFFORDABLE_GAPS);
}

static void pack(struct jit_plan *plan, struct jit_image *image)
{
	image->end = usual_start(jit_plan__slot(plan, image, 0));
	for (uint32_t i = 0; i < image->count; i++) {
		struct jit_slot *slot = &plan->slots.at[plan->order[image->first + i]];

		slot->vaddr = packed_vaddr(image->end, slot);
		image->end = slot->vaddr + slot->code->size;
	}
}

int jit_plan__build(struct jit_plan *plan, struct jit_usage *usage, const struct jit_processes *all,
		    enum jit_layout layout)
{
	struct planner planner = { .plan = plan };
	int err = 0;

	*plan = (struct jit_plan){ .layout = layout, .all = all };
	jit_array__for_each(use, &usage->uses) {
		if (!err && use->answer.placement)
			err = assign_slot(&planner, use);
	}
	jit_table__free(&planner.slot_by_key);
	jit_tables__free(&planner.tables[0]);
	jit_tables__free(&planner.tables[1]);

	if (!err)
		err = sort_slots(plan, usage);
	if (!err)
		err = choose_images(&planner);
	jit_array__free(&planner.files);
	if (err)
		return err;
	order_by_image(plan);
	jit_array__for_each(image, &plan->images) {
		if (layout == JIT_LAYOUT_COMPACT && is_wasteful(plan, image))
			pack(plan, image);
	}
	return 0;
}

void jit_plan__free(struct jit_plan *plan)
{
	jit_array__for_each(image, &plan->images)
		free(image->file.path);
	jit_array__free(&plan->images);
	jit_array__free(&plan->slots);
	free(plan->order);
	plan->order = NULL;
}
