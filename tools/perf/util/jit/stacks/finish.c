// SPDX-License-Identifier: GPL-2.0
/* Adds to a sample's own stack the frames that were read from outside, and the kind of its wait. */
#include "graft.h"
#include "walk.h"

static int add_wait(struct jit_locations *set, const struct jit_whole_sample *sample,
		    struct jit_stack *stack)
{
	struct jit_step step = { .address = sample->fields.ip };
	int err = jit_locations__of_remark(set, jit_wait_kind__label(sample->wait), &step.location);

	/* A made-up sample does not even have an ip. */
	if (sample->wait == JIT_WAIT_UNSAMPLED) {
		stack->steps.count = 0;
		stack->end = JIT_STACK_WHOLE;
		stack->is_unwound = false;
	}
	if (err || !jit_array__reserve(&stack->steps, 1))
		return -ENOMEM;
	step.frame = set->frame_ids.at[set->list.at[step.location].first_frame];
	memmove(stack->steps.at + 1, stack->steps.at, stack->steps.count++ * sizeof(step));
	*stack->steps.at = step;
	return 0;
}

int jit_stacks__walk(struct jit_stacks *stacks, const struct jit_whole_sample *sample,
		     struct jit_stack *stack)
{
	int err = jit_stacks__walk_native(stacks, sample, stack);

	if (!err && stacks->analysis->snapshots.list.count && !stacks->locations.resolved.is_resolved)
		err = jit_stacks__graft(stacks, &sample->fields, stack);
	return err || !sample->wait || !stack->process ? err : add_wait(&stacks->locations, sample, stack);
}
