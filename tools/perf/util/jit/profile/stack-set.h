/* SPDX-License-Identifier: GPL-2.0 */
/* Gives each distinct stack of a profile its number. */
#ifndef JIT_PROFILE_STACK_SET_H
#define JIT_PROFILE_STACK_SET_H

#include "../base/edges.h"
#include "profile.h"

#define JIT_RECENT_STACKS 64

/* All zeros is an empty set. */
struct jit_stack_set {
	struct jit_edges edges;
	/*
	 * By thread, the numbers along the last stack from its root. The next shares most of them.
	 */
	JIT_ARRAY(uint32_t) recent[JIT_RECENT_STACKS];
};

/* Gives the @number of @stack, adding to @profile's stacks what is new. Returns 0 or -ENOMEM. */
int jit_stack_set__add(struct jit_stack_set *set, struct jit_profile *profile,
		       const struct jit_stack *stack, uint32_t tid, uint32_t *number);
void jit_stack_set__free(struct jit_stack_set *set);

#endif /* JIT_PROFILE_STACK_SET_H */
