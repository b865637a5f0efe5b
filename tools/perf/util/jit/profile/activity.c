// SPDX-License-Identifier: GPL-2.0
#include "activity.h"

const struct jit_activity_names jit_activities[JIT_ACTIVITIES] = {
	[JIT_ACTIVITY_OWN] = { "own", "own code", "[interpreter]", JIT_ROLE_INTERPRETER },
	[JIT_ACTIVITY_LIBRARY] = { "libraries", "native libraries", "[system libraries]",
				   JIT_ROLE_SYSTEM },
	[JIT_ACTIVITY_COLLECTING] = { "gc", "garbage collection", "[garbage collection]",
				      JIT_ROLE_COLLECTOR },
	[JIT_ACTIVITY_COMPILING] = { "compiling", "compiling", "[compiling]", JIT_ROLE_COMPILER },
	[JIT_ACTIVITY_RUNTIME] = { "runtime", "rest of the runtime", "[runtime]", JIT_ROLE_RUNTIME },
	[JIT_ACTIVITY_KERNEL] = { "kernel", "kernel", "[kernel]", JIT_ROLE_KERNEL },
	[JIT_ACTIVITY_UNKNOWN] = { "unknown", "unknown", "[unknown]", JIT_ROLE_UNKNOWN },
	[JIT_ACTIVITY_WAITING] = { "waiting", "waiting", "[waiting]", JIT_ROLE_WAITING },
};

static struct jit_data_state users(enum jit_activity activity)
{
	return (struct jit_data_state){ activity, true, true };
}

static struct jit_data_state hidden(enum jit_activity activity, bool user_calls)
{
	return (struct jit_data_state){ activity, false, user_calls };
}

static struct jit_data_state enter(struct jit_data_state caller, const struct jit_data_frame *frame)
{
	/* All that a collector or a compiler calls is part of its work, up to the program's code. */
	bool is_chore = caller.activity == JIT_ACTIVITY_COLLECTING ||
			caller.activity == JIT_ACTIVITY_COMPILING;
	struct jit_data_state same = hidden(caller.activity, caller.user_calls);

	switch ((enum jit_role)frame->role) {
	case JIT_ROLE_OWN:
		/* A runtime that is linked into a program calls native code of the same file. */
		return is_chore && frame->kind == JIT_FRAME_NATIVE ? same : users(JIT_ACTIVITY_OWN);
	case JIT_ROLE_LIBRARY:
		return is_chore ? same : users(JIT_ACTIVITY_LIBRARY);
	case JIT_ROLE_SYSTEM:
		if (caller.user_calls)
			return users(JIT_ACTIVITY_LIBRARY);
		/* At the root it may be what starts a thread, if the C library is stripped. */
		return caller.activity == JIT_ACTIVITY_UNKNOWN ? hidden(JIT_ACTIVITY_LIBRARY, false) :
								 same;
	case JIT_ROLE_INTERPRETER:
		return is_chore ? same : hidden(JIT_ACTIVITY_OWN, false);
	case JIT_ROLE_GLUE:
		return is_chore ? same : hidden(JIT_ACTIVITY_RUNTIME, caller.user_calls);
	case JIT_ROLE_COLLECTOR:
		return hidden(JIT_ACTIVITY_COLLECTING, false);
	case JIT_ROLE_COMPILER:
		return hidden(JIT_ACTIVITY_COMPILING, false);
	case JIT_ROLE_RUNTIME:
		return is_chore ? same : hidden(JIT_ACTIVITY_RUNTIME, false);
	case JIT_ROLE_KERNEL:
		return hidden(JIT_ACTIVITY_KERNEL, false);
	case JIT_ROLE_WAITING:
		return users(JIT_ACTIVITY_WAITING);
	case JIT_ROLE_UNKNOWN:
	default:
		return same;
	}
}

static int find_states(struct jit_dataset *data)
{
	free(data->states);
	data->states = calloc(data->stacks.nodes.count + 1UL, sizeof(*data->states));
	if (!data->states)
		return -ENOMEM;
	for (uint32_t i = 0; i < data->stacks.nodes.count; i++) {
		uint32_t caller = jit_dataset__caller(data, i);

		data->states[i] = enter(caller == JIT_NONE ? hidden(JIT_ACTIVITY_UNKNOWN, false) :
					data->states[caller], jit_dataset__top(data, i));
		data->states[i].is_users |= data->has_only_users;
	}
	return 0;
}

/* On a thread that is there for a chore, whatever else the runtime does is part of that. */
static enum jit_activity on_thread(struct jit_data_state state, enum jit_role thread)
{
	if (state.is_users || thread == JIT_ROLE_RUNTIME ||
	    (state.activity != JIT_ACTIVITY_RUNTIME && state.activity != JIT_ACTIVITY_LIBRARY))
		return state.activity;
	return thread == JIT_ROLE_COLLECTOR ? JIT_ACTIVITY_COLLECTING : JIT_ACTIVITY_COMPILING;
}

int jit_activity__classify(struct jit_dataset *data)
{
	uint8_t *roles = calloc(data->threads.count + 1UL, sizeof(*roles));
	int err = roles ? find_states(data) : -ENOMEM;

	for (int i = 0; i < JIT_ACTIVITIES && !err; i++)
		err = jit_dataset__add_note(data, jit_activities[i].note, jit_activities[i].role,
					    &data->notes[i]);
	if (err) {
		free(roles);
		return err;
	}
	for (uint32_t i = 0; i < data->threads.count; i++)
		roles[i] = jit_role__of_thread(jit_dataset__text(data, data->threads.at[i].name).data);
	jit_array__for_each(entry, &data->entries) {
		struct jit_data_state *state = &data->states[entry->stack];

		/* Time that was only measured has one frame, which says so and must stay. */
		state->is_users |= entry->thread == JIT_NONE;
		if (entry->has_activity)
			continue;
		entry->activity = on_thread(*state, entry->thread == JIT_NONE ? JIT_ROLE_RUNTIME :
									       roles[entry->thread]);
	}
	free(roles);
	return 0;
}

/* Fills the empty stacks of @data from @all. @kept has room for where each of those goes. */
static int copy_users(struct jit_dataset *data, const struct jit_forest *all, uint32_t *kept)
{
	int err = 0;

	for (uint32_t i = 0; i < all->nodes.count && !err; i++) {
		const struct jit_forest_node *node = &all->nodes.at[i];

		kept[i] = node->caller == JIT_NONE ? JIT_NONE : kept[node->caller];
		if (data->states[i].is_users)
			err = jit_forest__enter(&data->stacks, node->label, &kept[i]);
	}
	jit_array__for_each(entry, &data->entries) {
		entry->stack = kept[entry->stack];
		if (!err && entry->stack == JIT_NONE)
			err = jit_forest__enter(&data->stacks, data->notes[entry->activity],
						&entry->stack);
	}
	return err;
}

int jit_activity__keep_users(struct jit_dataset *data)
{
	struct jit_forest all = data->stacks;
	uint32_t *kept = calloc(all.nodes.count + 1UL, sizeof(*kept));
	int err;

	memset(&data->stacks, 0, sizeof(data->stacks));
	err = kept ? copy_users(data, &all, kept) : -ENOMEM;
	free(kept);
	jit_forest__free(&all);
	data->has_only_users = true;
	return err ? err : find_states(data);
}
