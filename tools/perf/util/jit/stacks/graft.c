// SPDX-License-Identifier: GPL-2.0
#include "graft.h"

#include "functions.h"
#include "walk.h"

/* The interpreter's loop has no larger frame on the machine's stack. */
#define MAX_LOOP_FRAME 4096

struct grafter {
	struct jit_stacks *stacks;
	struct jit_locations *set;
	const struct jit_snapshots *snapshots;
	const struct jit_stack *native;
	uint64_t ip;
	uint32_t node;		/* the innermost interpreted frame that is yet to be added */
	bool ends_interpreted;	/* the last step that was added is such a frame */
};

static int add_step(struct grafter *grafter, struct jit_step step)
{
	grafter->ends_interpreted = false;
	return jit_array__push(&grafter->stacks->grafted, step);
}

/* Such a step has no address of its own. The sample's ip marks it as the one that was sampled. */
static int add_location(struct grafter *grafter, uint32_t location)
{
	uint32_t frame = grafter->set->frame_ids.at[grafter->set->list.at[location].first_frame];

	return add_step(grafter, (struct jit_step){ frame, location, grafter->ip, 0 });
}

static int add_remark(struct grafter *grafter, const char *label)
{
	uint32_t location;
	int err = jit_locations__of_remark(grafter->set, label, &location);

	return err ? err : add_location(grafter, location);
}

static int describe(struct grafter *grafter, const struct jit_read_frame *read, uint32_t *location)
{
	struct jit_snapshot_function function = jit_snapshots__function(grafter->snapshots,
									read->function);
	/* The lambdas of one scope differ only in their lines. */
	const struct jit_evidence evidence = { .address = function.first_line };
	struct jit_frames *frames = &grafter->set->frames;
	struct jit_frame frame = {
		.file = JIT_NONE, .dso = JIT_NONE, .kind = JIT_FRAME_INTERPRETER,
		.tier = JIT_TIER_INTERPRETED,
		.line = grafter->set->wanted.of_jit & JIT_WANT_LINES ? read->line : 0,
	};
	int err = jit_functions__logged(frames, function.name, &evidence, &frame.function);

	if (!err && frame.line)
		err = jit_frames__add_text(frames, function.file, &frame.file);
	return err ? err : jit_locations__of_frame(grafter->set, &frame, location);
}

static const struct jit_read_frame *next_frame(const struct grafter *grafter)
{
	return grafter->node == JIT_NONE ? NULL : &grafter->snapshots->nodes.at[grafter->node].frame;
}

/* Adds the interpreted frames that are left, or with @one_call those that one native call runs. */
static int add_interpreted(struct grafter *grafter, bool one_call)
{
	struct jit_table *known = &grafter->stacks->snapshot_locations;
	const struct jit_read_frame *first = next_frame(grafter), *read;
	int err = 0;

	while (!err && (read = next_frame(grafter)) && (!one_call || read->entry == first->entry)) {
		uint64_t key = (uint64_t)read->function << 32 | read->line;
		uint32_t location = jit_table__get(known, key);

		if (location == JIT_NONE) {
			err = describe(grafter, read, &location);
			if (!err)
				err = jit_table__set(known, key, location);
		}
		if (!err)
			err = add_location(grafter, location);
		grafter->ends_interpreted = true;
		grafter->node = grafter->snapshots->nodes.at[grafter->node].caller;
	}
	return err;
}

static const struct jit_frame *frame_of(const struct grafter *grafter, const struct jit_step *step)
{
	return &grafter->set->frames.list.at[step->frame];
}

static bool is_loop(const struct grafter *grafter, const struct jit_step *step)
{
	return frame_of(grafter, step)->kind == JIT_FRAME_INTERPRETER;
}

/*
 * Whether the native call at @step runs the next interpreted frames: 1 if so and 0 if not. Returns
 * -EAGAIN if the stack shows that the snapshot is of another moment.
 */
static int runs_next(const struct grafter *grafter, const struct jit_step *step)
{
	const struct jit_step *end = grafter->native->steps.at + grafter->native->steps.count;
	const struct jit_read_frame *read = next_frame(grafter);

	if (!read || !step->sp || frame_of(grafter, step)->kind == JIT_FRAME_INLINED)
		return 0;
	if (!read->entry)
		return is_loop(grafter, step);
	if (read->entry < step->sp)
		return -EAGAIN;
	if (step + 1 == end)
		return is_loop(grafter, step) && read->entry - step->sp < MAX_LOOP_FRAME;
	if (read->entry >= step[1].sp)
		return 0;
	/* In a stripped program, the cold part of the loop has no name. */
	return is_loop(grafter, step) || frame_of(grafter, step)->naming != JIT_NAMED ? 1 : -EAGAIN;
}

static int interleave(struct grafter *grafter, bool is_cut)
{
	jit_array__for_each(step, &grafter->native->steps) {
		int err = runs_next(grafter, step);

		if (err > 0)
			err = add_interpreted(grafter, true);
		/* A trampoline stands for a frame that the snapshot has too. */
		else if (!err && frame_of(grafter, step)->tier != JIT_TIER_INTERPRETED)
			err = add_step(grafter, *step);
		if (err || (is_cut && !next_frame(grafter)))
			return err;
	}
	return 0;
}

/* Frame pointers skip callers, the loop among them. So only the sampled function is certain. */
static int keep_leaf(struct grafter *grafter)
{
	jit_array__for_each(step, &grafter->native->steps) {
		uint8_t kind = frame_of(grafter, step)->kind;

		if (kind == JIT_FRAME_INTERPRETER)
			return add_interpreted(grafter, true);
		if (add_step(grafter, *step))
			return -ENOMEM;
		if (kind != JIT_FRAME_KERNEL && kind != JIT_FRAME_INLINED)
			break;
	}
	return 0;
}

static int join(struct grafter *grafter, bool is_cut, enum jit_stack_end *end)
{
	int err = grafter->native->is_unwound ? interleave(grafter, is_cut) : keep_leaf(grafter);

	if (err || (grafter->native->is_unwound && !next_frame(grafter)))
		return err;
	*end = JIT_STACK_WHOLE;
	if (!grafter->ends_interpreted)
		err = add_remark(grafter, JIT_GAP_LABEL);
	return err ? err : add_interpreted(grafter, false);
}

/* A whole native stack without the interpreter's loop has no interpreted frames to miss. */
static bool may_lack_frames(const struct grafter *grafter)
{
	jit_array__for_each(step, &grafter->native->steps) {
		if (is_loop(grafter, step))
			return true;
	}
	return !grafter->native->is_unwound || grafter->native->end != JIT_STACK_WHOLE;
}

static int remark_at_root(struct grafter *grafter, const char *label)
{
	jit_array__for_each(step, &grafter->native->steps) {
		if (add_step(grafter, *step))
			return -ENOMEM;
	}
	return add_remark(grafter, label);
}

static int graft(struct grafter *grafter, const struct jit_snapshot_match *match,
		 enum jit_stack_end *end)
{
	bool is_cut = match->taken->moment.flags & JIT_SNAPSHOT_CUT;
	int err = -EAGAIN;

	grafter->node = match->taken->node;
	if (match->is_same_moment)
		err = join(grafter, is_cut, end);
	if (err == -EAGAIN) {
		grafter->stacks->grafted.count = 0;
		grafter->node = match->taken->node;
		*end = JIT_STACK_WHOLE;
		err = add_remark(grafter, JIT_NOT_JOINED_LABEL);
		if (!err)
			err = add_interpreted(grafter, false);
	}
	if (is_cut)
		*end = JIT_STACK_LIMIT;
	return err;
}

int jit_stacks__graft(struct jit_stacks *stacks, const struct jit_sample *sample,
		      struct jit_stack *stack)
{
	const struct jit_snapshots *snapshots = &stacks->analysis->snapshots;
	struct jit_snapshot_match match = jit_snapshots__match(snapshots, sample->tid, sample->time,
		jit_waits__has_event(&stacks->analysis->recording, sample->attr));
	struct grafter grafter = { stacks, &stacks->locations, snapshots, stack, sample->ip, 0, false };
	bool is_torn = match.taken && (match.taken->moment.flags & JIT_SNAPSHOT_TORN);
	enum jit_stack_end end = stack->end;
	int err;

	if (!stack->process || (!match.taken && !match.has_neighbour))
		return 0;
	stacks->grafted.count = 0;
	if (match.taken && match.taken->node != JIT_NONE &&
	    (match.is_same_moment || may_lack_frames(&grafter)))
		err = graft(&grafter, &match, &end);
	else if ((is_torn || !match.taken) && may_lack_frames(&grafter))
		err = remark_at_root(&grafter, is_torn ? JIT_TORN_LABEL : JIT_NOT_READ_LABEL);
	else
		return 0;
	stack->end = end;
	stack->steps.count = 0;
	jit_array__for_each(step, &stacks->grafted) {
		if (!err)
			err = jit_array__push(&stack->steps, *step);
	}
	return err;
}
