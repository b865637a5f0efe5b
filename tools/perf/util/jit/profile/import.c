// SPDX-License-Identifier: GPL-2.0
#include "import.h"

#include "match.h"

struct importer {
	struct jit_dataset *data;
	const struct jit_profile *profile;
	const struct jit_frames *frames;
	uint32_t run;
	/* What each of the profile's has become. One allocation holds them all. */
	uint32_t *events, *functions, *frame_ids, *stacks;
	uint32_t *roles;	/* by the profile's function; JIT_NONE until it is needed */
	uint32_t *hosts;	/* by the profile's stack: a process that ran it, or JIT_NONE */
	struct jit_table rows;	/* by process: its place in the table of runtimes */
};

static int copy_text(const struct importer *importer, uint32_t text, uint32_t *id)
{
	*id = JIT_NONE;
	if (text == JIT_NONE)
		return 0;
	return jit_dataset__add_text(importer->data, jit_frames__text(importer->frames, text), id);
}

static const struct jit_dso *dso_at(const struct importer *importer, uint32_t number)
{
	const struct jit_dsos *dsos = &importer->profile->walker.locations.dsos;

	return number < dsos->list.count ? dsos->list.at[number] : NULL;
}

static int describe_function(const struct importer *importer, const struct jit_function *function,
			     struct jit_data_function *copy)
{
	const struct jit_dso *dso = dso_at(importer, function->key.dso);
	int err = copy_text(importer, function->key.name, &copy->name);

	copy->origin = function->key.origin;
	copy->ordinal = function->ordinal;
	copy->module = JIT_NONE;
	copy->is_named = true;
	if (function->spelling != JIT_NONE)
		copy->is_anonymous = jit_name__parse(jit_frames__text(importer->frames,
								      function->spelling)).is_anonymous;
	if (!err && dso)
		err = jit_dataset__add_text(importer->data, jit_path__name(jit_str(dso->path)),
					    &copy->module);
	return err ? err : copy_text(importer, function->key.long_name, &copy->long_name);
}

static int add_functions(struct importer *importer)
{
	const struct jit_frames *frames = importer->frames;
	struct jit_data_function *copies = calloc(frames->functions.count + 1UL, sizeof(*copies));
	int err = copies ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < frames->functions.count && !err; i++)
		err = describe_function(importer, &frames->functions.at[i], &copies[i]);
	jit_array__for_each(frame, &frames->list) {
		if (!err && frame->naming != JIT_NAMED)
			copies[frame->function].is_named = false;
	}
	if (!err)
		err = jit_dataset__match_functions(importer->data, copies, frames->functions.count,
						   importer->functions);
	free(copies);
	return err;
}

static void find_hosts(struct importer *importer)
{
	const struct jit_profile *profile = importer->profile;

	jit_array__for_each(entry, &profile->entries) {
		for (uint32_t at = entry->key.stack; entry->key.process != JIT_NONE &&
		     at != JIT_NONE && importer->hosts[at] == JIT_NONE;
		     at = profile->stacks.at[at].caller)
			importer->hosts[at] = entry->key.process;
	}
}

/* Finding a process's runtime takes a pass over its mappings, so it is done once. */
static int find_runtime(struct importer *importer, uint32_t process,
			const struct jit_runtime **runtime)
{
	const struct jit_processes *all = &importer->profile->analysis.sideband.processes;
	uint32_t row = jit_table__get(&importer->rows, process);

	if (row == JIT_NONE) {
		*runtime = process == JIT_NONE ? NULL : jit_process__runtime(all->list.at[process]);
		for (row = 0; jit_runtimes[row] != *runtime; row++)
			continue;
	}
	*runtime = jit_runtimes[row];
	return jit_table__set(&importer->rows, process, row);
}

static enum jit_role find_role(const struct importer *importer, const struct jit_frame *frame,
			       const struct jit_runtime *host)
{
	const struct jit_frames *frames = importer->frames;
	const struct jit_function *function = jit_frames__function(frames, frame);
	const struct jit_dso *dso = dso_at(importer, frame->dso);

	if (function->key.origin == JIT_ORIGIN_KERNEL)
		return JIT_ROLE_KERNEL;
	/* In a resolved recording, a remark is a function of the image, as JIT code is. */
	for (int kind = JIT_WAIT_BLOCKED; !dso && kind < JIT_WAIT_KINDS; kind++) {
		if (!strcmp(jit_frames__text(frames, function->key.name).data, jit_wait_kind__label(kind)))
			return JIT_ROLE_WAITING;
	}
	if (function->key.origin == JIT_ORIGIN_JIT && function->spelling == JIT_NONE)
		return JIT_ROLE_OWN;
	if (function->key.origin == JIT_ORIGIN_JIT)
		return jit_role__of_logged(jit_frames__text(frames, function->spelling).data, host);
	if (!dso)
		return JIT_ROLE_UNKNOWN;
	return jit_role__of_native(jit_frames__text(frames, function->key.name).data, dso->path,
				   host);
}

static int add_frame(struct importer *importer, uint32_t stack, uint32_t *id)
{
	const struct jit_frame *frame = jit_profile__top(importer->profile, stack);
	uint32_t *role = &importer->roles[frame->function];
	struct jit_data_frame copy = {
		.function = importer->functions[frame->function], .line = frame->line,
		.kind = frame->kind, .tier = frame->tier,
	};
	const struct jit_runtime *host;

	if (*role == JIT_NONE) {
		if (find_runtime(importer, importer->hosts[stack], &host))
			return -ENOMEM;
		*role = find_role(importer, frame, host);
	}
	copy.role = *role;
	if (copy_text(importer, frame->file, &copy.file))
		return -ENOMEM;
	return jit_dataset__add_frame(importer->data, &copy, id);
}

static int add_stacks(struct importer *importer)
{
	int err = 0;

	find_hosts(importer);
	for (uint32_t i = 0; i < importer->profile->stacks.count && !err; i++) {
		const struct jit_profile_stack *stack = &importer->profile->stacks.at[i];
		uint32_t *frame = &importer->frame_ids[stack->frame];

		if (*frame == JIT_NONE)
			err = add_frame(importer, i, frame);
		importer->stacks[i] =
			stack->caller == JIT_NONE ? JIT_NONE : importer->stacks[stack->caller];
		if (!err)
			err = jit_forest__enter(&importer->data->stacks, *frame, &importer->stacks[i]);
	}
	return err;
}

static int add_thread(struct importer *importer, const struct jit_entry_key *key, uint32_t *id)
{
	const struct jit_processes *all = &importer->profile->analysis.sideband.processes;
	struct jit_data_thread thread = { importer->run, key->pid, key->tid, 0, 0 };
	const char *comm = key->process == JIT_NONE ? "" : all->list.at[key->process]->comm;
	int err = copy_text(importer, key->thread_name, &thread.name);

	thread.process_name = thread.name;
	if (!err && *comm)
		err = jit_dataset__add_text(importer->data,
					    (struct jit_str){ comm, strnlen(comm, JIT_COMM_SIZE) },
					    &thread.process_name);
	return err ? err : jit_dataset__add_thread(importer->data, &thread, id);
}

static int add_entry(struct importer *importer, const struct jit_entry *entry)
{
	const char *cut = jit_stack_end__label(entry->key.end);
	struct jit_data_entry copy = {
		.run = importer->run, .event = importer->events[entry->key.event],
		.stack = importer->stacks[entry->key.stack], .cut = JIT_NONE,
		.samples = entry->samples, .weight = entry->weight,
	};
	int err = add_thread(importer, &entry->key, &copy.thread);

	if (!err && cut)
		err = jit_dataset__add_text(importer->data, jit_str(cut), &copy.cut);
	return err ? err : jit_dataset__add_entry(importer->data, &copy);
}

static int add_unsampled(struct importer *importer, uint32_t index)
{
	const struct jit_event *event = &importer->profile->events.at[index];
	struct jit_data_entry entry = {
		.run = importer->run, .event = importer->events[index], .thread = JIT_NONE,
		.stack = JIT_NONE, .cut = JIT_NONE, .samples = event->unsampled,
	};
	uint32_t frame;
	int err;

	if (!event->unsampled)
		return 0;
	if (__builtin_mul_overflow(event->weight / event->samples, event->unsampled, &entry.weight))
		entry.weight = UINT64_MAX;
	err = jit_dataset__add_note(importer->data, JIT_UNSAMPLED_LABEL, JIT_ROLE_KERNEL, &frame);
	if (!err)
		err = jit_forest__enter(&importer->data->stacks, frame, &entry.stack);
	return err ? err : jit_dataset__add_entry(importer->data, &entry);
}

static int add_samples(struct importer *importer)
{
	const struct jit_profile *profile = importer->profile;
	uint32_t first_entry = importer->data->entries.count;
	int err = 0;

	for (uint32_t i = 0; i < profile->events.count && !err; i++)
		err = jit_dataset__add_event(importer->data,
					     jit_frames__text(importer->frames,
							      profile->events.at[i].name),
					     importer->events, i, &importer->events[i]);
	for (uint32_t i = 0; i < profile->entries.count && !err; i++)
		err = add_entry(importer, &profile->entries.at[i]);
	for (uint32_t i = 0; i < profile->events.count && !err; i++)
		err = add_unsampled(importer, i);
	jit_array__for_each(sample, &profile->samples) {
		struct jit_data_moment moment = {
			.time = profile->duration ? sample->time - profile->first_time : 0,
			.weight = sample->weight,
			.entry = first_entry + sample->entry, .samples = sample->count,
		};

		if (!err)
			err = jit_array__push(&importer->data->moments, moment);
	}
	return err;
}

static int add_run(struct importer *importer, bool is_base)
{
	const struct jit_profile *profile = importer->profile;
	uint64_t epoch = profile->walker.locations.dsos.epoch;
	struct jit_data_run run = {
		.is_base = is_base, .duration = profile->duration, .slice = profile->slice,
		.began = epoch && profile->duration ? epoch + profile->first_time : 0,
	};
	int err = jit_dataset__add_text(importer->data, jit_str(profile->opts.input.input),
					&run.name);

	importer->run = importer->data->runs.count;
	return err ? err : jit_array__push(&importer->data->runs, run);
}

int jit_dataset__import(struct jit_dataset *data, struct jit_profile *profile, bool is_base)
{
	const struct jit_frames *frames = jit_profile__frames(profile);
	struct importer importer = { .data = data, .profile = profile, .frames = frames };
	size_t count = 1 + (size_t)profile->events.count + 2 * (size_t)frames->functions.count +
		       frames->list.count + 2 * (size_t)profile->stacks.count;
	int err;

	importer.events = calloc(count, sizeof(uint32_t));
	if (!importer.events)
		return -ENOMEM;
	memset(importer.events, 0xff, count * sizeof(uint32_t));
	importer.functions = importer.events + profile->events.count;
	importer.roles = importer.functions + frames->functions.count;
	importer.frame_ids = importer.roles + frames->functions.count;
	importer.stacks = importer.frame_ids + frames->list.count;
	importer.hosts = importer.stacks + profile->stacks.count;

	err = add_run(&importer, is_base);
	if (!err)
		err = add_functions(&importer);
	if (!err)
		err = add_stacks(&importer);
	if (!err)
		err = add_samples(&importer);
	free(importer.events);
	jit_table__free(&importer.rows);
	return err;
}
