// SPDX-License-Identifier: GPL-2.0
#include "resolution.h"

#include "../stacks/functions.h"

/* Stands for the vaddr of a position until the image is laid out. */
#define IS_USED 1
/* Stands for any address that holds no code. */
#define NOWHERE (JIT_RESOLVED_BASE - 1)

struct walker {
	struct jit_resolution *resolution;
	struct jit_locations *set;
	struct jit_stack stack;
	JIT_ARRAY(uint64_t) words;
	struct jit_table copied_by_code, spot_by_location, span_by_name;
};

static int refer_to_frame(struct jit_resolution *resolution, uint32_t frame, uint64_t *word)
{
	while (resolution->positions.count <= frame) {
		if (jit_array__push(&resolution->positions, 0))
			return -ENOMEM;
	}
	resolution->positions.at[frame] = IS_USED;
	*word = JIT_RESOLVED_BASE + frame;
	return frame < JIT_FIRST_SPOT ? 0 : -ENOMEM;
}

/*
 * Code without a name keeps its address, which a user may still want. But perf would look that up
 * in a perf map, if there is one, and find the name that we have refused.
 */
static bool gets_position(const struct walker *walker, const struct jit_step *step)
{
	const struct jit_frame *frame = &walker->set->frames.list.at[step->frame];

	if (walker->set->list.at[step->location].origin != JIT_ORIGIN_JIT ||
	    frame->naming == JIT_UNNAMED_IMAGE_GONE)
		return false;
	return frame->naming != JIT_UNNAMED_UNDESCRIBED || walker->stack.process->saw_map;
}

static int refer_to_step(struct walker *walker, const struct jit_step *step, uint64_t *word)
{
	if (gets_position(walker, step))
		return refer_to_frame(walker->resolution, step->frame, word);
	/* What follows a broken frame pointer is no address, but eight bytes of the program's data. */
	if (walker->set->list.at[step->location].origin == JIT_ORIGIN_NONE)
		*word = NOWHERE;
	else
		*word = step->address;
	return 0;
}

static int find_copied(struct walker *walker, const struct jit_step *step, uint64_t time,
		       uint32_t *number)
{
	const struct jit_location *location = &walker->set->list.at[step->location];
	struct jit_resolution *resolution = walker->resolution;
	struct jit_copied copied = {
		.logged = location->logged,
		.function = walker->set->frames.list.at[step->frame].function,
		.process = walker->stack.process,
		.address = step->address - location->offset,
		.time = time,
	};

	*number = jit_table__get(&walker->copied_by_code, (uintptr_t)copied.logged);
	if (*number != JIT_NONE)
		return 0;
	*number = resolution->copied.count;
	if (jit_array__push(&resolution->copied, copied))
		return -ENOMEM;
	return jit_table__set(&walker->copied_by_code, (uintptr_t)copied.logged, *number);
}

/* @holder is the frame of the function whose code, or interpreter, has the sample's ip. */
static int refer_to_ip(struct walker *walker, const struct jit_step *holder, uint64_t time,
		       uint64_t *word)
{
	const struct jit_location *location = &walker->set->list.at[holder->location];
	struct jit_resolution *resolution = walker->resolution;
	struct jit_spot spot = { .offset = location->offset, .frame = holder->frame };
	uint32_t number = jit_table__get(&walker->spot_by_location, holder->location);
	int err = 0;

	/* An ip is a true address, wherever it is. */
	if (location->origin == JIT_ORIGIN_NONE && holder->address < NOWHERE)
		return 0;
	if (!location->logged || !jit_code__bytes(location->logged->code) ||
	    &walker->set->frames.list.at[holder->frame] !=
		    jit_locations__holder(walker->set, location))
		return refer_to_step(walker, holder, word);
	if (number == JIT_NONE) {
		number = resolution->spots.count;
		err = find_copied(walker, holder, time, &spot.copied);
		if (!err)
			err = jit_array__push(&resolution->spots, spot);
		if (!err)
			err = jit_table__set(&walker->spot_by_location, holder->location, number);
	}
	*word = JIT_RESOLVED_BASE + JIT_FIRST_SPOT + number;
	return err;
}

/* A precise event's ip is a little before the address at which its callchain begins. */
static int find_holder(struct walker *walker, const struct jit_sample *sample,
		       struct jit_step *holder, bool *starts_chain)
{
	const struct jit_step *leaf = walker->stack.steps.at;
	const struct jit_location *location = &walker->set->list.at[leaf->location];
	int err;

	if (leaf->address == sample->ip) {
		uint32_t at = location->nr_frames - 1;

		/* An interpreted method may have an inlined call, which its location knows nothing of. */
		if (at + 1 < walker->stack.steps.count && leaf[at + 1].location == leaf->location &&
		    walker->set->frames.list.at[leaf[at].frame].kind == JIT_FRAME_INLINED)
			at++;
		*holder = leaf[at];
		*starts_chain = !at;
		return 0;
	}
	holder->address = sample->ip;
	err = jit_locations__in_process(walker->set, walker->stack.process, sample->ip,
					sample->time, &holder->location);
	if (err)
		return err;
	location = &walker->set->list.at[holder->location];
	holder->frame = walker->set->frame_ids.at[location->first_frame + location->nr_frames - 1];
	return 0;
}

static int add_word(struct walker *walker, uint64_t word)
{
	return jit_array__push(&walker->words, word);
}

/*
 * hotspot puts the ip on top of a chain that starts elsewhere, so the chain starts with the ip
 * itself where it can. That is unless the leaf is an inlined call, which is not the ip's function.
 */
static int add_chain(struct walker *walker, bool starts_with_ip)
{
	const struct jit_stack *stack = &walker->stack;
	uint64_t context = 0, word;
	int err = 0;

	for (uint32_t i = 0; i < stack->steps.count && !err; i++) {
		const struct jit_step *step = &stack->steps.at[i];
		bool in_kernel = walker->set->list.at[step->location].origin == JIT_ORIGIN_KERNEL;

		if (context != (in_kernel ? JIT_CONTEXT_KERNEL : JIT_CONTEXT_USER)) {
			context = in_kernel ? JIT_CONTEXT_KERNEL : JIT_CONTEXT_USER;
			err = add_word(walker, context);
		}
		if (!i && starts_with_ip)
			word = walker->words.at[JIT_SPOOLED_IP];
		else if (!err)
			err = refer_to_step(walker, step, &word);
		if (!err)
			err = add_word(walker, word);
	}
	if (err || stack->end == JIT_STACK_WHOLE || !stack->process)
		return err;
	if (context != JIT_CONTEXT_USER)
		err = add_word(walker, JIT_CONTEXT_USER);
	return err ? err :
		     add_word(walker, JIT_RESOLVED_BASE + walker->resolution->marks[stack->end]);
}

/* A guest's addresses are not ours to resolve. */
static int keep_chain(struct walker *walker, struct jit_cursor chain)
{
	int err = 0;

	while (!err && jit_cursor__left(&chain))
		err = add_word(walker, jit_cursor__u64(&chain));
	return err;
}

static int note_thread(struct walker *walker, uint32_t tid, uint32_t name, uint64_t time)
{
	struct jit_resolution *resolution = walker->resolution;
	const struct jit_named_span added = { tid, time, time, name };
	uint64_t key = (uint64_t)tid << 32 | name;
	uint32_t index = jit_table__get(&walker->span_by_name, key);

	walker->words.at[JIT_SPOOLED_THREAD] = key;
	if (index != JIT_NONE) {
		resolution->spans.at[index].first = jit_min(resolution->spans.at[index].first,
							    time);
		resolution->spans.at[index].last = jit_max(resolution->spans.at[index].last, time);
		return 0;
	}
	if (jit_array__push(&resolution->spans, added))
		return -ENOMEM;
	return jit_table__set(&walker->span_by_name, key, resolution->spans.count - 1);
}

static void count_sample(struct jit_resolution *resolution, const struct jit_stack *stack,
			 const struct jit_sample *sample)
{
	const struct jit_process *process = stack->process;

	resolution->samples++;
	resolution->ends[stack->end]++;
	if (!process)
		return;
	resolution->first_samples[process->number] =
		jit_min(resolution->first_samples[process->number], sample->time);
	if (resolution->usage && sample->mode == JIT_MISC_USER && sample->ip)
		jit_usage__touch_soon(resolution->usage, process, sample->ip, sample->time,
				      JIT_TOUCH_IP);
}

static bool is_made_up(const struct walker *walker, const struct jit_step *step)
{
	return walker->set->list.at[step->location].origin == JIT_ORIGIN_JIT &&
	       walker->set->frames.list.at[step->frame].kind == JIT_FRAME_OTHER;
}

static int spool_sample(void *context, const struct jit_whole_sample *whole)
{
	struct walker *walker = context;
	const struct jit_sample *sample = &whole->fields;
	const struct jit_stack *stack = &walker->stack;
	bool starts_with_ip = false;
	struct jit_step holder;
	int err = jit_stacks__walk(&walker->resolution->stacks, whole, &walker->stack);

	if (err)
		return err;
	count_sample(walker->resolution, stack, sample);
	walker->words.count = JIT_SPOOLED_CHAIN;
	walker->words.at[JIT_SPOOLED_IP] = sample->ip;
	walker->words.at[JIT_SPOOLED_TIME] = sample->time;
	err = note_thread(walker, sample->tid,
			  stack->has_logged_thread_name ? stack->thread_name : JIT_NONE,
			  sample->time);
	/* A remark takes the place of the ip, even of one in the kernel. */
	if (!err && (sample->mode == JIT_MISC_USER || is_made_up(walker, stack->steps.at))) {
		err = find_holder(walker, sample, &holder, &starts_with_ip);
		if (!err)
			err = refer_to_ip(walker, &holder, sample->time,
					  &walker->words.at[JIT_SPOOLED_IP]);
	}
	if (!err && (sample->mode == JIT_MISC_USER || sample->mode == JIT_MISC_KERNEL))
		err = add_chain(walker, starts_with_ip);
	else if (!err)
		err = keep_chain(walker, sample->callchain);
	if (err)
		return err;
	return jit_spool__put(&walker->resolution->spool, whole->number, walker->words.at,
			      walker->words.count);
}

static int add_marks(struct jit_resolution *resolution, struct jit_frames *frames)
{
	int err = 0;

	for (enum jit_stack_end end = JIT_STACK_CUT; end < JIT_STACK_ENDS && !err; end++) {
		struct jit_frame frame = { .file = JIT_NONE,
					   .dso = JIT_NONE,
					   .kind = JIT_FRAME_OTHER };
		uint64_t unused;

		err = jit_functions__plain(frames, jit_str(jit_stack_end__label(end)),
					   JIT_ORIGIN_NONE, &frame.function);
		if (!err)
			err = jit_frames__add(frames, &frame, &resolution->marks[end]);
		if (!err)
			err = refer_to_frame(resolution, resolution->marks[end], &unused);
	}
	return err;
}

int jit_resolution__walk(struct jit_resolution *resolution, struct jit_analysis *analysis,
			 const struct jit_input_opts *input, struct jit_usage *usage,
			 const char *folder, struct jit_diag *diag)
{
	const struct jit_stacks_opts wanted = {
		.of_jit = JIT_WANT_LINES | JIT_WANT_INLINES, .no_kernel_names = true,
	};
	struct walker walker = { .resolution = resolution, .set = &resolution->stacks.locations };
	uint32_t processes = analysis->sideband.processes.list.count;
	int err;

	*resolution = (struct jit_resolution){ .usage = usage };
	err = jit_spool__open(&resolution->spool, folder);
	if (!err)
		err = jit_stacks__init(&resolution->stacks, analysis, input, wanted, diag);
	if (!err)
		err = add_marks(resolution, &walker.set->frames);
	if (err)
		return err;
	resolution->first_samples = calloc(processes + 1, sizeof(*resolution->first_samples));
	if (!resolution->first_samples || !jit_array__reserve(&walker.words, JIT_SPOOLED_CHAIN))
		return -ENOMEM;
	for (uint32_t i = 0; i < processes; i++)
		resolution->first_samples[i] = JIT_NEVER;
	err = jit_samples__for_each(&analysis->recording, spool_sample, &walker, diag);
	jit_array__free(&walker.stack.steps);
	jit_array__free(&walker.words);
	jit_table__free(&walker.copied_by_code);
	jit_table__free(&walker.spot_by_location);
	jit_table__free(&walker.span_by_name);
	return err ? err : jit_spool__finish(&resolution->spool);
}

/* perf looks a chain's entry up as it is, and samply the byte before. A position has both. */
uint64_t jit_resolution__address(const struct jit_resolution *resolution, uint64_t spooled)
{
	uint64_t number = spooled - JIT_RESOLVED_BASE;
	const struct jit_spot *spot;

	if (number < resolution->positions.count)
		return JIT_RESOLVED_BASE + resolution->positions.at[number] + 1;
	if (number - JIT_FIRST_SPOT >= resolution->spots.count)
		return spooled;
	spot = &resolution->spots.at[number - JIT_FIRST_SPOT];
	return JIT_RESOLVED_BASE + resolution->copied.at[spot->copied].vaddr + spot->offset;
}

void jit_resolution__free(struct jit_resolution *resolution)
{
	jit_stacks__free(&resolution->stacks);
	jit_spool__free(&resolution->spool);
	jit_array__free(&resolution->positions);
	jit_array__free(&resolution->copied);
	jit_array__free(&resolution->spots);
	jit_array__free(&resolution->spans);
	free(resolution->first_samples);
}
