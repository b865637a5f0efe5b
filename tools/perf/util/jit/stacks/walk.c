// SPDX-License-Identifier: GPL-2.0
#include "walk.h"

/* By default the kernel stops following frame pointers here. */
#define KERNEL_MAX_STACK 127

struct walker {
	struct jit_locations *set;
	const struct jit_sample *sample;
	struct jit_stack *stack;
	uint32_t last;			/* the location that was added last, or JIT_NONE */
	bool has_exact_addresses;	/* a resolved chain whose callers point into their calls */
	uint32_t user_addresses;	/* how many have been added */
	uint64_t user_time;		/* when they were taken: later, in a deferred callchain */
	uint64_t sp;			/* of the frame that is being unwound, or 0 */
};

int jit_stacks__init(struct jit_stacks *stacks, struct jit_analysis *analysis,
		     const struct jit_input_opts *input, struct jit_stacks_opts opts,
		     struct jit_diag *diag)
{
	struct jit_str name = jit_recording__text(&analysis->recording, JIT_FEATURE_ARCH);
	int err;

	*stacks = (struct jit_stacks){ .analysis = analysis };
	err = jit_locations__init(&stacks->locations, analysis, input, opts, diag);
	for (size_t abi = 0; abi < JIT_COUNT(stacks->arch_by_abi); abi++)
		stacks->arch_by_abi[abi] = jit_arch__by_name(name.data, abi);
	return err;
}

void jit_stacks__free(struct jit_stacks *stacks)
{
	jit_locations__free(&stacks->locations);
	jit_table__free(&stacks->root_habits);
	jit_array__free(&stacks->grafted);
	jit_table__free(&stacks->snapshot_locations);
}

const char *jit_stack_end__label(enum jit_stack_end end)
{
	static const char *const labels[JIT_STACK_ENDS] = {
		[JIT_STACK_CUT] = "[cut: deeper than the sample's copy]",
		[JIT_STACK_NO_RULES] = "[cut: no unwinding rules]",
		[JIT_STACK_BAD_RULES] = "[cut: the unwinding rules lead nowhere]",
		[JIT_STACK_LIMIT] = "[cut: too many frames]",
		[JIT_STACK_NO_FRAME_POINTER] = "[cut: no frame pointer]",
		[JIT_STACK_SHORT_COPY] = "[cut: the kernel could not copy the rest]",
		[JIT_STACK_FILE_GONE] = "[cut: a file was missing]",
	};

	return labels[end];
}

static const struct jit_location *location_at(const struct walker *walker, uint32_t index)
{
	return &walker->set->list.at[index];
}

static int add_location(struct walker *walker, uint32_t index, uint64_t address)
{
	const struct jit_location *location = location_at(walker, index);
	const uint32_t *ids = &walker->set->frame_ids.at[location->first_frame];
	struct jit_stack *stack = walker->stack;

	if (location->end != JIT_STACK_WHOLE && stack->steps.count) {
		stack->end = location->end;
		return 0;
	}
	/* A resolved chain has each inlined call as an address of its own, and then its caller. */
	if (!(walker->set->wanted.of_jit & JIT_WANT_INLINES) &&
	    jit_locations__holder(walker->set, location)->kind == JIT_FRAME_INLINED)
		return 0;
	if (stack->steps.count + location->nr_frames > JIT_MAX_FRAMES) {
		stack->end = JIT_STACK_LIMIT;
		return 0;
	}
	if (!jit_array__reserve(&stack->steps, location->nr_frames))
		return -ENOMEM;
	for (uint32_t i = 0; i < location->nr_frames; i++)
		stack->steps.at[stack->steps.count++] =
			(struct jit_step){ ids[i], index, address, walker->sp };
	walker->last = index;
	return 0;
}

static int add_kernel(struct walker *walker, uint64_t address)
{
	bool is_caller = walker->stack->steps.count;
	uint32_t index;
	int err = jit_locations__in_kernel(walker->set, is_caller ? address - 1 : address,
					   walker->sample->time, &index);

	return err ? err : add_location(walker, index, address);
}

static bool is_named(const struct walker *walker, uint32_t index)
{
	return jit_locations__holder(walker->set, location_at(walker, index))->naming == JIT_NAMED;
}

/*
 * A return address follows its call, and may already be on another line or in another function, so
 * the byte before it is looked up. But runtimes also push the start of some code, for a function to
 * return into. So does the kernel for a signal handler, which only unwinding rules would tell.
 * Sets @address to the byte that was found.
 */
static int find_caller(struct walker *walker, uint64_t *address, bool is_unwinding, uint32_t *index)
{
	const struct jit_process *process = walker->stack->process;
	uint64_t time = walker->user_time;
	uint32_t at_return;
	int err = jit_locations__in_process(walker->set, process, --*address, time, index);

	if (err || is_named(walker, *index))
		return err;
	err = jit_locations__in_process(walker->set, process, *address + 1, time, &at_return);
	if (!err && is_named(walker, at_return) &&
	    (!is_unwinding || location_at(walker, at_return)->origin == JIT_ORIGIN_JIT)) {
		*index = at_return;
		++*address;
	}
	return err;
}

/* While the kernel carries out an exec, the user's part is still in the program that has gone. */
static int find_interrupted(struct walker *walker, uint64_t address, uint32_t *index)
{
	const struct jit_process *process = walker->stack->process;
	int err = jit_locations__in_process(walker->set, process, address, walker->user_time,
					    index);

	if (err || location_at(walker, *index)->origin != JIT_ORIGIN_NONE ||
	    walker->sample->mode != JIT_MISC_KERNEL || !process || process->parent ||
	    !process->earlier)
		return err;
	return jit_locations__in_process(walker->set, process->earlier, address,
					 process->started - 1, index);
}

/* The first address in user space was interrupted. Only those after it made calls. */
static int add_user(struct walker *walker, uint64_t address)
{
	uint64_t found = address;
	uint32_t index;
	int err;

	if (walker->user_addresses++ && !walker->has_exact_addresses)
		err = find_caller(walker, &found, false, &index);
	else
		err = find_interrupted(walker, address, &index);
	return err ? err : add_location(walker, index, address);
}

/* A guest's addresses mean nothing in the host's processes or kernel. */
static int add_foreign(struct walker *walker, uint64_t address)
{
	uint32_t index;
	int err = jit_locations__in_process(walker->set, NULL, 0, 0, &index);

	return err ? err : add_location(walker, index, address);
}

static int add_in_context(struct walker *walker, uint64_t context, uint64_t address)
{
	if (context == JIT_CONTEXT_KERNEL)
		return add_kernel(walker, address);
	if (context == JIT_CONTEXT_USER)
		return add_user(walker, address);
	return add_foreign(walker, address);
}

static uint64_t context_of(const struct jit_sample *sample)
{
	if (sample->mode == JIT_MISC_KERNEL)
		return JIT_CONTEXT_KERNEL;
	return sample->mode == JIT_MISC_USER ? JIT_CONTEXT_USER : 0;
}

/* A stray frame pointer that points to itself gives the same word until the kernel's limit. */
static bool goes_in_circles(const struct walker *walker, uint64_t entry)
{
	const struct jit_stack *stack = walker->stack;

	return walker->user_addresses > 1 && stack->steps.count && !walker->set->resolved.is_resolved &&
	       stack->steps.at[stack->steps.count - 1].address == entry &&
	       location_at(walker, walker->last)->origin == JIT_ORIGIN_NONE;
}

/* Adds the addresses of @chain, or only the kernel's. Counts those that it adds in @depth. */
static int add_chain(struct walker *walker, struct jit_cursor chain, uint64_t context,
		     bool only_kernel, uint32_t *depth)
{
	int err = 0;

	while (!err && jit_cursor__left(&chain)) {
		uint64_t entry = jit_cursor__u64(&chain);

		if (entry == JIT_CONTEXT_USER_DEFERRED)
			break;
		if (entry >= JIT_CONTEXT_FIRST) {
			context = entry;
			continue;
		}
		if ((only_kernel && context == JIT_CONTEXT_USER) || goes_in_circles(walker, entry))
			break;
		/* With --user-callchains, only the ip tells that the sample is in the kernel. */
		if (!walker->stack->steps.count && context == JIT_CONTEXT_USER &&
		    walker->sample->mode == JIT_MISC_KERNEL)
			err = add_kernel(walker, walker->sample->ip);
		if (!err)
			err = add_in_context(walker, context, entry);
		++*depth;
	}
	return err;
}

/* Each entry of the processor's call stack is a call: where it is, and where it went. */
static int add_call_stack(struct walker *walker)
{
	struct jit_cursor in = walker->sample->branches;
	int err = 0;

	while (!err && jit_cursor__left(&in)) {
		uint64_t from = jit_cursor__u64(&in), to = jit_cursor__u64(&in);

		jit_cursor__u64(&in);
		if (!walker->user_addresses)
			err = add_user(walker, to);
		/* A caller is known by an address after the start of its call. */
		if (!err)
			err = add_user(walker, from + 1);
	}
	return err;
}

/* What the runtime of @process says of a stack whose root is JIT code. */
enum root_habit { ROOT_UNKNOWN, ROOT_NATIVE, ROOT_JIT };

static enum root_habit find_root_habit(struct jit_stacks *stacks, const struct jit_process *process)
{
	uint32_t habit = jit_table__get(&stacks->root_habits, process->number);
	const struct jit_runtime *runtime = NULL;

	if (habit != JIT_NONE)
		return habit;
	for (const struct jit_process *at = process; at && !runtime; at = at->parent)
		runtime = jit_process__runtime(at);
	habit = ROOT_UNKNOWN;
	if (runtime)
		habit = runtime->has_own_stacks ? ROOT_JIT : ROOT_NATIVE;
	/* The table only saves time, so a failure to add to it is of no account. */
	jit_table__set(&stacks->root_habits, process->number, habit);
	return habit;
}

static enum jit_origin origin_at(const struct walker *walker, uint32_t step)
{
	return location_at(walker, walker->stack->steps.at[step].location)->origin;
}

/*
 * Whether a callchain broke off in JIT code. Threads begin in native code, but a runtime that we
 * don't know may have stacks of its own, and is believed if its frame pointers came to a clean end.
 */
static bool breaks_in_jit_code(struct jit_stacks *stacks, const struct walker *walker)
{
	const struct jit_stack *stack = walker->stack;
	uint32_t count = stack->steps.count;
	enum root_habit habit;

	/* What follows a broken frame pointer is no address of code. */
	while (count && origin_at(walker, count - 1) == JIT_ORIGIN_NONE)
		count--;
	if (!count || origin_at(walker, count - 1) != JIT_ORIGIN_JIT)
		return false;
	habit = find_root_habit(stacks, stack->process);
	if (habit == ROOT_UNKNOWN)
		return count < stack->steps.count || walker->user_addresses == 1;
	return habit == ROOT_NATIVE;
}

/* Code that has no caller says so in its rules, except for the dynamic linker's entry point. */
static enum jit_stack_end judge_end(const struct walker *walker, enum jit_stack_end end)
{
	const struct jit_location *location = location_at(walker, walker->last);
	const struct jit_frames *frames = &walker->set->frames;
	const struct jit_frame *root = jit_locations__holder(walker->set, location);
	const char *name =
		jit_frames__text(frames, jit_frames__function(frames, root)->key.name).data;

	/* Our rules for JIT code say the same where they have lost track of the caller. */
	if (location->origin == JIT_ORIGIN_JIT)
		return end == JIT_STACK_WHOLE ? JIT_STACK_BAD_RULES : end;
	if (!strcmp(name, "_start") || !strcmp(name, "_dl_start_user"))
		return JIT_STACK_WHOLE;
	return end;
}

/* The step that was just added for an interpreter's code becomes the method that it is running. */
static int name_interpreted(struct walker *walker, const struct jit_unwind *unwind,
			    const struct jit_location *location, bool is_first_in_jit)
{
	const struct jit_interpreter_frame frame = {
		unwind,
		location->rules,
		walker->sample->time,
		is_first_in_jit || !unwind->is_caller,
	};
	struct jit_stack *stack = walker->stack;
	uint32_t inlined = JIT_NONE;
	struct jit_step *step, method;
	int err;

	if (stack->end != JIT_STACK_WHOLE ||
	    jit_locations__holder(walker->set, location)->kind != JIT_FRAME_INTERPRETER)
		return 0;
	step = &stack->steps.at[stack->steps.count - 1];
	err = jit_annex_set__frame(walker->set, stack->process, &frame, &step->frame, &inlined);
	if (err || inlined == JIT_NONE || stack->steps.count == JIT_MAX_FRAMES)
		return err;
	method = *step;
	step->frame = inlined;
	return jit_array__push(&stack->steps, method);
}

static int unwind_user(struct walker *walker, struct jit_unwind *unwind)
{
	struct jit_stack *stack = walker->stack;
	struct jit_location *location;
	uint32_t index, in_jit = 0;
	int err;

	do {
		uint64_t address = unwind->pc;

		if (unwind->is_caller)
			err = find_caller(walker, &address, true, &index);
		else
			err = jit_locations__in_process(walker->set, stack->process, address,
							walker->sample->time, &index);
		if (err)
			return err;
		location = &walker->set->list.at[index];
		/* During an exec, the registers are still those of the program that has gone. */
		if (location->origin == JIT_ORIGIN_NONE && stack->steps.count)
			break;
		walker->user_addresses++;
		jit_unwind__register(unwind, jit_arch__dwarf_number(unwind->arch, unwind->arch->sp),
				     &walker->sp);
		err = add_location(walker, index, address);
		if (!err && !location->has_read_rules)
			err = jit_locations__read_rules(location, unwind->arch);
		if (!err && location->origin == JIT_ORIGIN_JIT)
			err = name_interpreted(walker, unwind, location, in_jit++ == 0);
		if (err)
			return err;
	} while (stack->end == JIT_STACK_WHOLE && jit_unwind__step(unwind, location->rules));
	stack->is_unwound = walker->user_addresses > 0;
	if (stack->is_unwound && stack->end == JIT_STACK_WHOLE)
		stack->end = judge_end(walker, unwind->end);
	if (stack->is_unwound && stack->end != JIT_STACK_WHOLE && stack->end != JIT_STACK_LIMIT &&
	    walker->set->frames.list.at[stack->steps.at[stack->steps.count - 1].frame].naming ==
	    JIT_UNNAMED_FILE_GONE)
		stack->end = JIT_STACK_FILE_GONE;
	return 0;
}

static int walk_chains(struct jit_stacks *stacks, struct walker *walker,
		       const struct jit_whole_sample *whole)
{
	const struct jit_sample *sample = walker->sample;
	uint32_t limit = sample->attr->max_stack ? sample->attr->max_stack : KERNEL_MAX_STACK;
	bool has_call_stack = (sample->attr->branch_type & JIT_BRANCH_CALL_STACK) &&
			      jit_cursor__left(&sample->branches);
	struct jit_stack *stack = walker->stack;
	uint32_t depth = 0, deferred_depth = 0;
	int err = add_chain(walker, sample->callchain, context_of(sample), has_call_stack, &depth);

	if (!err && !depth)
		err = add_in_context(walker, context_of(sample), sample->ip);
	if (!err && has_call_stack)
		return add_call_stack(walker);
	if (!err)
		err = add_chain(walker, whole->deferred, JIT_CONTEXT_USER, false, &deferred_depth);
	if (err || stack->end != JIT_STACK_WHOLE)
		return err;
	/* A resolved chain has been judged already, and ends in a mark if it is not whole. */
	if (walker->set->resolved.is_resolved)
		return 0;
	if (whole->lacks_deferred)
		stack->end = JIT_STACK_CUT;
	else if (depth == limit)
		stack->end = JIT_STACK_LIMIT;
	else if ((depth || deferred_depth) && breaks_in_jit_code(stacks, walker))
		stack->end = JIT_STACK_NO_FRAME_POINTER;
	return 0;
}

static int walk_copy(struct walker *walker, struct jit_unwind *unwind)
{
	const struct jit_sample *sample = walker->sample;
	uint32_t depth = 0;
	int err = add_chain(walker, sample->callchain, context_of(sample), true, &depth);

	if (!err && !depth && sample->mode != JIT_MISC_USER)
		err = add_in_context(walker, context_of(sample), sample->ip);
	if (!err)
		err = unwind_user(walker, unwind);
	if (walker->stack->end == JIT_STACK_CUT &&
	    jit_cursor__left(&sample->stack) < sample->stack_room)
		walker->stack->end = JIT_STACK_SHORT_COPY;
	return err;
}

/*
 * @sp is the stack pointer in user space, or 0. As in perf, a thread with no name has its number.
 */
static int name_thread(struct jit_stacks *stacks, const struct jit_sample *sample, uint64_t sp,
		       struct jit_stack *stack)
{
	const struct jit_thread_moment moment = {
		sample->pid, sample->tid, sample->time, sp, &stacks->analysis->sideband.threads,
	};
	char text[JIT_COMM_SIZE] = "swapper";
	const struct jit_comm *comm;
	int err = 0;

	stack->thread_name = JIT_NONE;
	if (stacks->locations.resolved.is_resolved)
		stack->thread_name = jit_resolved__thread_name(&stacks->locations.resolved,
							       sample->tid, sample->time);
	else if (stack->process)
		err = jit_annex_set__thread_name(&stacks->locations, stack->process, &moment,
						 &stack->thread_name);
	stack->has_logged_thread_name = stack->thread_name != JIT_NONE;
	if (err || stack->thread_name != JIT_NONE)
		return err;
	comm = jit_threads__find(moment.threads, sample->tid, sample->time);
	if (comm && comm->name[0])
		memcpy(text, comm->name, sizeof(text));
	else if (sample->tid)
		snprintf(text, sizeof(text), ":%d", (int)sample->tid);
	return jit_frames__add_text(&stacks->locations.frames, jit_str(text), &stack->thread_name);
}

int jit_stacks__walk_native(struct jit_stacks *stacks, const struct jit_whole_sample *sample,
			    struct jit_stack *stack)
{
	const struct jit_sample *fields = &sample->fields;
	struct walker walker = {
		&stacks->locations, fields, stack, JIT_NONE,
		.user_time = sample->deferred_time ?: fields->time,
	};
	const struct jit_arch *arch = NULL;
	struct jit_unwind unwind;
	bool has_copy;
	int err;

	stack->steps.count = 0;
	stack->end = JIT_STACK_WHOLE;
	stack->is_unwound = false;
	stack->process = jit_processes__find(&stacks->analysis->sideband.processes, fields->pid,
					     walker.user_time);
	if ((fields->attr->sample_type & JIT_SAMPLE_STACK_USER) &&
	    fields->user_abi < JIT_COUNT(stacks->arch_by_abi))
		arch = stacks->arch_by_abi[fields->user_abi];
	has_copy = jit_unwind__start(&unwind, arch, fields);
	err = name_thread(stacks, fields, has_copy ? unwind.stack_start : 0, stack);
	if (err)
		return err;
	if (has_copy)
		return walk_copy(&walker, &unwind);
	walker.has_exact_addresses = stacks->locations.resolved.image &&
		jit_resolved__event(&stacks->locations.resolved, &stacks->analysis->recording,
				    fields->attr).source == JIT_STACKS_DWARF;
	err = walk_chains(stacks, &walker, sample);
	stack->is_unwound = walker.has_exact_addresses && walker.user_addresses;
	/* A damaged chain may have held nothing but inlined calls that were not wanted. */
	return err || stack->steps.count ? err : add_foreign(&walker, fields->ip);
}
