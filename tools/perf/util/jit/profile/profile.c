// SPDX-License-Identifier: GPL-2.0
#include "profile.h"

#include <inttypes.h>

#include "../base/clock.h"
#include "../recording/features.h"
#include "stack-set.h"

struct builder {
	struct jit_profile *profile;
	struct jit_stack stack;
	struct jit_stack_set stack_set;
	struct jit_intern entry_keys;
	/* For samples that read a group of counters: what each counter read last. */
	struct jit_intern counter_keys;
	JIT_ARRAY(uint64_t) counts;
	JIT_ARRAY(uint32_t) last_samples;	/* by entry: its latest of the profile's samples */
};

static int add_event(struct jit_profile *profile, const struct jit_attr *attr)
{
	struct jit_str name = jit_recording__event_name(&profile->analysis.recording, attr);
	struct jit_event event = { 0 };
	char numbers[64];

	if (jit_waits__has_event(&profile->analysis.recording, attr))
		name = jit_str(JIT_WAITING_EVENT);
	if (!name.size && jit_attr__generic_name(attr))
		name = jit_str(jit_attr__generic_name(attr));
	if (!name.size) {
		snprintf(numbers, sizeof(numbers), "event-%u-%#" PRIx64, attr->type, attr->config);
		name = jit_str(numbers);
	}
	if (jit_frames__add_text(jit_profile__frames(profile), name, &event.name))
		return -ENOMEM;
	return jit_array__push(&profile->events, event);
}

/* Samples come nearly in the order of time, so few slices of an entry are listed twice. */
static int add_to_slice(struct builder *builder, struct jit_timed_sample sample)
{
	struct jit_profile *profile = builder->profile;
	struct jit_timed_sample *last;

	sample.time -= (sample.time - profile->first_time) % profile->slice;
	if (!profile->duration)
		sample.time = 0;
	if (sample.entry == builder->last_samples.count) {
		if (jit_array__push(&builder->last_samples, profile->samples.count))
			return -ENOMEM;
		return jit_array__push(&profile->samples, sample);
	}
	last = &profile->samples.at[builder->last_samples.at[sample.entry]];
	if (last->time != sample.time || last->count == UINT32_MAX) {
		builder->last_samples.at[sample.entry] = profile->samples.count;
		return jit_array__push(&profile->samples, sample);
	}
	last->count++;
	last->weight = jit_add_capped(last->weight, sample.weight);
	return 0;
}

static int count(struct builder *builder, const struct jit_entry_key *key, uint64_t time,
		 uint64_t weight)
{
	struct jit_profile *profile = builder->profile;
	struct jit_event *event = &profile->events.at[key->event];
	struct jit_timed_sample sample = { .time = time, .weight = weight, .count = 1 };
	struct jit_entry *entry, first = { .key = *key };
	int added = jit_intern__add(&builder->entry_keys,
				    (struct jit_str){ (const char *)key, sizeof(*key) },
				    &sample.entry);

	if (added < 0 || (added && jit_array__push(&profile->entries, first)))
		return -ENOMEM;
	entry = &profile->entries.at[sample.entry];
	entry->samples++;
	entry->weight = jit_add_capped(entry->weight, weight);
	event->samples++;
	event->weight = jit_add_capped(event->weight, weight);
	if (!profile->opts.keep_samples)
		return 0;
	return profile->opts.slice_times ? add_to_slice(builder, sample) :
					   jit_array__push(&profile->samples, sample);
}

/*
 * Gives how much the counter @id has grown. A counter that threads inherit counts for each alone.
 */
static int find_growth(struct builder *builder, const struct jit_sample *sample, uint64_t id,
		       uint64_t value, uint64_t *growth)
{
	const uint64_t key[] = { id, sample->attr->inherit ? sample->tid : 0 };
	uint32_t index;
	int added = jit_intern__add(&builder->counter_keys,
				    (struct jit_str){ (const char *)key, sizeof(key) }, &index);

	if (added < 0 || (added && jit_array__push(&builder->counts, 0)))
		return -ENOMEM;
	*growth = jit_sub_capped(value, builder->counts.at[index]);
	builder->counts.at[index] = value;
	return 0;
}

/* As in perf, a sample that read counters is a sample of each that has grown, by that much. */
static int count_group(struct builder *builder, struct jit_entry_key key,
		       const struct jit_sample *sample, bool is_wanted)
{
	const struct jit_recording *recording = &builder->profile->analysis.recording;
	struct jit_counts counts = jit_sample__counts(sample);
	uint64_t id, value, growth;
	int err = 0;

	while (!err && jit_counts__next(&counts, &id, &value)) {
		key.event = jit_table__get(&recording->attr_by_id, id);
		err = find_growth(builder, sample, id, value, &growth);
		if (!err && is_wanted && growth && key.event != JIT_NONE)
			err = count(builder, &key, sample->time, growth);
	}
	return err;
}

/* Completes @key, unless the filter leaves the sample out. */
static int walk(struct builder *builder, const struct jit_whole_sample *whole,
		struct jit_entry_key *key, bool *is_wanted)
{
	struct jit_profile *profile = builder->profile;
	const struct jit_filter *filter = &profile->opts.filter;
	const struct jit_stack *stack = &builder->stack;
	int err;

	*is_wanted = jit_filter__takes(filter, key->pid, key->tid,
				       whole->fields.time - profile->first_time);
	if (!*is_wanted)
		return 0;
	err = jit_stacks__walk(&profile->walker, whole, &builder->stack);
	if (err)
		return err;
	*is_wanted = jit_filter__takes_thread(filter, jit_frames__text(jit_profile__frames(profile),
								       stack->thread_name));
	if (!*is_wanted)
		return 0;
	key->process = stack->process ? stack->process->number : JIT_NONE;
	key->thread_name = stack->thread_name;
	key->end = stack->end;
	key->is_unwound = stack->is_unwound;
	return jit_stack_set__add(&builder->stack_set, profile, stack, key->tid, &key->stack);
}

static int add_sample(void *context, const struct jit_whole_sample *whole)
{
	struct builder *builder = context;
	const struct jit_sample *sample = &whole->fields;
	struct jit_entry_key key = {
		.event = sample->attr - builder->profile->analysis.recording.attrs.at,
		.pid = sample->pid,
		.tid = sample->tid,
	};
	bool is_wanted;
	int err = walk(builder, whole, &key, &is_wanted);

	if (err)
		return err;
	/* A counter goes on growing through the samples that are left out. */
	if (jit_cursor__left(&sample->counts) && (sample->attr->read_format & JIT_READ_ID))
		return count_group(builder, key, sample, is_wanted);
	return is_wanted ? count(builder, &key, sample->time, jit_max(sample->period, 1)) : 0;
}

static int widen_span(void *context, const struct jit_whole_sample *whole)
{
	uint64_t *span = context;

	span[0] = jit_min(span[0], whole->fields.time);
	span[1] = jit_max(span[1], whole->fields.time);
	return 0;
}

/* Times count from the earliest sample, which need not be the first in the file. */
static int find_span(struct jit_profile *profile, struct jit_diag *diag)
{
	struct jit_recording *recording = &profile->analysis.recording;
	uint64_t span[] = { JIT_NEVER, 0 };
	/* The pass that follows meets the same faults, and reports them. */
	struct jit_diag silent = { 0 };
	int err;

	profile->slice = 1;
	if (!recording->timed && profile->opts.filter.has_times)
		return jit_diag__error(diag, -EINVAL, "%s has no times to choose by; record with -T",
				       recording->path);
	if (!recording->timed || !(profile->opts.keep_samples || profile->opts.filter.has_times))
		return 0;
	err = jit_samples__for_each(recording, widen_span, span, &silent);
	profile->first_time = jit_min(span[0], span[1]);
	profile->duration = span[1] - profile->first_time;
	if (profile->opts.slice_times) {
		profile->slice = JIT_MILLISECOND;
		while (profile->duration / profile->slice >= JIT_SLICES)
			profile->slice *= 2;
	}
	return err == -ENOMEM || err == -EINTR ? err : 0;
}

/* Turns the filter's dates into times from the first sample. */
static int place_dates(struct jit_profile *profile, struct jit_diag *diag)
{
	struct jit_filter *filter = &profile->opts.filter;
	uint64_t epoch = profile->walker.locations.dsos.epoch;

	if (!epoch)
		return jit_diag__error(diag, -EINVAL,
				       "%s does not say when it was made; give the span in seconds",
				       profile->analysis.recording.path);
	filter->from = jit_sub_capped(filter->from, epoch + profile->first_time);
	filter->before = jit_sub_capped(filter->before, epoch + profile->first_time);
	filter->has_dates = false;
	return 0;
}

/* Only an event that counts time goes on in the kernel at the rate that it has outside. */
static void estimate_unsampled(struct jit_profile *profile)
{
	const struct jit_cpu_time *time = &profile->analysis.sideband.cpu_time;

	for (uint32_t i = 0; i < profile->events.count && time->user; i++) {
		const char *name = jit_attr__generic_name(&profile->analysis.recording.attrs.at[i]);
		struct jit_event *event = &profile->events.at[i];
		double more = (double)event->samples * time->kernel / time->user;

		if (name && (strstr(name, "-clock") || !strcmp(name, "cycles")))
			event->unsampled = more < UINT32_MAX ? (uint64_t)(more + 0.5) : UINT32_MAX;
	}
}

int jit_profile__read(struct jit_profile *profile, const struct jit_profile_opts *opts,
		      struct jit_diag *diag)
{
	struct jit_recording *recording = &profile->analysis.recording;
	struct builder builder = { .profile = profile };
	int err;

	*profile = (struct jit_profile){ .opts = *opts };
	err = jit_analysis__load(&profile->analysis, &profile->opts.input, diag);
	if (!err)
		err = jit_stacks__init(&profile->walker, &profile->analysis, &profile->opts.input,
				       opts->wanted, diag);
	for (uint32_t i = 0; i < recording->attrs.count && !err; i++)
		err = add_event(profile, &recording->attrs.at[i]);
	if (!err)
		err = find_span(profile, diag);
	if (!err && opts->filter.has_dates)
		err = place_dates(profile, diag);
	if (!err)
		err = jit_samples__for_each(recording, add_sample, &builder, diag);
	/* Nothing says which thread spent that time, or when. */
	if (!jit_filter__is_set(&opts->filter))
		estimate_unsampled(profile);
	jit_array__free(&builder.stack.steps);
	jit_stack_set__free(&builder.stack_set);
	jit_intern__free(&builder.entry_keys);
	jit_intern__free(&builder.counter_keys);
	jit_array__free(&builder.counts);
	jit_array__free(&builder.last_samples);
	return err;
}

void jit_profile__free(struct jit_profile *profile)
{
	jit_array__free(&profile->events);
	jit_array__free(&profile->stacks);
	jit_array__free(&profile->entries);
	jit_array__free(&profile->samples);
	jit_stacks__free(&profile->walker);
	jit_analysis__free(&profile->analysis);
}
