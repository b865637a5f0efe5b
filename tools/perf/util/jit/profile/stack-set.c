// SPDX-License-Identifier: GPL-2.0
#include "stack-set.h"

static int find_or_add(struct jit_stack_set *set, struct jit_profile *profile,
		       struct jit_profile_stack stack, uint32_t *number)
{
	*number = jit_edges__get(&set->edges, stack.caller, stack.frame);
	if (*number != JIT_NONE)
		return 0;
	*number = profile->stacks.count;
	if (jit_array__push(&profile->stacks, stack))
		return -ENOMEM;
	return jit_edges__add(&set->edges, stack.caller, stack.frame, *number);
}

int jit_stack_set__add(struct jit_stack_set *set, struct jit_profile *profile,
		       const struct jit_stack *stack, uint32_t tid, uint32_t *number)
{
	__typeof__(*set->recent) *path = &set->recent[tid % JIT_RECENT_STACKS];
	const struct jit_step *steps = stack->steps.at;
	uint32_t count = stack->steps.count, shared = 0;
	int err = 0;

	while (shared < jit_min(path->count, count) &&
	       profile->stacks.at[path->at[shared]].frame == steps[count - 1 - shared].frame)
		shared++;
	path->count = shared;
	*number = shared ? path->at[shared - 1] : JIT_NONE;
	while (!err && path->count < count) {
		struct jit_profile_stack next = { *number, steps[count - 1 - path->count].frame };

		err = find_or_add(set, profile, next, number);
		if (!err)
			err = jit_array__push(path, *number);
	}
	return err;
}

void jit_stack_set__free(struct jit_stack_set *set)
{
	jit_edges__free(&set->edges);
	for (size_t i = 0; i < JIT_COUNT(set->recent); i++)
		jit_array__free(&set->recent[i]);
}
