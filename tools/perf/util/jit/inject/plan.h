/* SPDX-License-Identifier: GPL-2.0 */
/* Which touched code goes into which image, and where. */
#ifndef JIT_INJECT_PLAN_H
#define JIT_INJECT_PLAN_H

#include "../base/hash.h"
#include "../image/genelf.h"
#include "usage.h"

/*
 * For unwinders only the ELF header comes first: libdw takes an image to begin there, and loses
 * its way where that overlaps the code before it.
 */
#define JIT_DISJOINT_CODE_AT 64

enum jit_layout {
	JIT_LAYOUT_COMPACT,		/* as few images as possible */
	JIT_LAYOUT_DISJOINT,		/* for unwinders: images on one stack never interleave */
	JIT_LAYOUT_PER_FUNCTION,	/* as stock perf does */
};

/* Touched code at an address. Several placements of the same code may share one. */
struct jit_slot {
	uint64_t addr, owner;	/* the number of the process whose dump or map has it */
	const struct jit_code *code;
	uint64_t vaddr;		/* in the image; it is the file offset too */
	uint64_t loaded, used;	/* when the code came to @addr, and a time at which it was touched */
	uint32_t image;
	uint32_t made_as;	/* its index before the slots were sorted */
	const struct jit_mapping *host;	/* for unwinders: the loaded file that it lies in, or NULL */
};

/* What is known of an image once it is written. */
struct jit_image_file {
	char *path;
	struct jit_digest build_id;
	uint64_t unwind_vaddr, unwind_offset, unwind_size;
};

struct jit_image {
	const struct jit_process *owner;
	uint32_t first, count;	/* in the plan's @order */
	uint64_t base;		/* the address of vaddr 0, unless it is packed */
	uint64_t end;		/* the vaddr where its code ends */
	const struct jit_mapping *host;	/* or NULL; it has the same base: see cfi/host.h */
	struct jit_image_file file;
};

struct jit_plan {
	enum jit_layout layout;
	const struct jit_processes *all;
	JIT_ARRAY(struct jit_slot) slots;	/* by owner, then address */
	JIT_ARRAY(struct jit_image) images;
	uint32_t *order;			/* the slots by image, then vaddr */
};

/* Also sets the slot of each use. Returns 0 or -ENOMEM; @plan must be freed either way. */
int jit_plan__build(struct jit_plan *plan, struct jit_usage *usage, const struct jit_processes *all,
		    enum jit_layout layout);
void jit_plan__free(struct jit_plan *plan);

/* The @index-th slot of @image. */
static inline const struct jit_slot *jit_plan__slot(const struct jit_plan *plan,
						    const struct jit_image *image, uint32_t index)
{
	return &plan->slots.at[plan->order[image->first + index]];
}

#endif /* JIT_INJECT_PLAN_H */
