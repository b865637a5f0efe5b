/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the linker of an image what its code calls. */
#ifndef JIT_INJECT_CALLEES_H
#define JIT_INJECT_CALLEES_H

#include "../image/link.h"
#include "plan.h"

/* Set @plan, @image and, for each function, @caller; the rest starts as zeros. */
struct jit_callees {
	const struct jit_plan *plan;
	const struct jit_image *image;
	const struct jit_slot *caller;

	struct jit_answer recent[256];	/* by address: most calls go to the same few stubs */
	struct jit_answer wide[4];	/* and what only looks like a call mostly goes far from all code */
	unsigned int nr_wide;
	int err;			/* -ENOMEM if an answer was lost */
	char text[NAME_MAX + 32];
};

/* The @find of a struct jit_linker whose context is a struct jit_callees. */
void jit_callees__find(void *context, uint64_t target, struct jit_callee *callee);

#endif /* JIT_INJECT_CALLEES_H */
