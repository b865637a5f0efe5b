// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread has tables of its own, and a table is an object with an array for each column. The
 * profiler upgrades this version of the format to whichever it has.
 */
#include "firefox.h"

#include "../base/json.h"
#include "../profile/activity.h"

#define GECKO_VERSION 27
#define PROCESSED_VERSION 47
#define MILLISECOND 1e6
#define MICROSECOND 1e3

struct sample {
	uint64_t thread;	/* ours; time that was not sampled has one after those */
	uint64_t time, weight;
	uint32_t stack;
};

/* Numbers the things that one thread uses from 0, in the order in which they are met. */
struct subset {
	struct jit_table ids;
	JIT_ARRAY(uint64_t) keys;
};

struct writer {
	const struct jit_dataset *data;
	const struct jit_data_event *event;
	struct jit_json json;
	JIT_ARRAY(struct sample) samples;
	double period;
	/* Of the thread that is being written. A frame's key is ours and then its activity. */
	struct subset stacks, frames, functions, strings;
	JIT_ARRAY(uint32_t) path;
};

static uint32_t id_in(struct writer *writer, struct subset *subset, uint64_t key)
{
	uint32_t id = jit_table__get(&subset->ids, key);

	if (id != JIT_NONE)
		return id;
	id = subset->keys.count;
	if (jit_array__push(&subset->keys, key) || jit_table__set(&subset->ids, key, id))
		writer->json.out->failed = true;
	return id;
}

static void clear(struct subset *subset)
{
	jit_table__free(&subset->ids);
	jit_array__free(&subset->keys);
}

/* A stack must come after its caller. */
static uint32_t stack_id(struct writer *writer, uint32_t stack)
{
	for (uint32_t at = stack;
	     at != JIT_NONE && jit_table__get(&writer->stacks.ids, at) == JIT_NONE;
	     at = jit_dataset__caller(writer->data, at))
		writer->json.out->failed |= jit_array__push(&writer->path, at) != 0;
	while (writer->path.count)
		id_in(writer, &writer->stacks, writer->path.at[--writer->path.count]);
	return id_in(writer, &writer->stacks, stack);
}

static void write_optional(struct jit_json *json, bool has_it, uint64_t number)
{
	if (has_it)
		jit_json__number(json, NULL, number);
	else
		jit_json__text(json, NULL, NULL);
}

/* Columns, with spaces between their names, that have one @value in all @count rows. */
static void write_constants(struct jit_json *json, const char *names, const char *value,
			    uint32_t count)
{
	while (*names) {
		size_t size = strcspn(names, " ");
		char name[32];

		snprintf(name, sizeof(name), "%.*s", (int)size, names);
		names += size + !!names[size];
		jit_json__begin(json, name, '[');
		for (uint32_t i = 0; i < count; i++) {
			jit_buf__bytes(json->out, ",", i > 0);
			jit_buf__bytes(json->out, value, strlen(value));
		}
		jit_json__end(json, ']');
	}
}

static void begin_table(struct jit_json *json, const char *name, uint32_t count)
{
	jit_json__begin(json, name, '{');
	jit_json__number(json, "length", count);
}

static void write_empty_table(struct jit_json *json, const char *name, const char *columns)
{
	begin_table(json, name, 0);
	write_constants(json, columns, "", 0);
	jit_json__end(json, '}');
}

/* Runs the statement after it for each row of a new column. */
#define for_each_row(i, json, name, count)					\
	for (uint32_t i = (jit_json__begin(json, name, '['), 0);		\
	     i < (count) || (jit_json__end(json, ']'), false); i++)

static void write_samples(struct writer *writer, const struct sample *samples, uint32_t count)
{
	struct jit_json *json = &writer->json;

	begin_table(json, "samples", count);
	for_each_row(i, json, "stack", count)
		jit_json__number(json, NULL, stack_id(writer, samples[i].stack));
	for_each_row(i, json, "time", count)
		jit_json__decimal(json, NULL, samples[i].time / MILLISECOND);
	jit_json__text(json, "weightType", "samples");
	for_each_row(i, json, "weight", count)
		jit_json__decimal(json, NULL, samples[i].weight / writer->period);
	/* Without this, the timeline shows a thread as busy from each sample to the next. */
	if (writer->event->is_time) {
		for_each_row(i, json, "threadCPUDelta", count)
			jit_json__decimal(json, NULL, samples[i].weight / MICROSECOND);
	}
	jit_json__end(json, '}');
}

static void write_stacks(struct writer *writer)
{
	const struct jit_dataset *data = writer->data;
	const uint64_t *stacks = writer->stacks.keys.at;
	uint32_t count = writer->stacks.keys.count;
	struct jit_json *json = &writer->json;

	begin_table(json, "stackTable", count);
	for_each_row(i, json, "frame", count) {
		uint64_t frame = data->stacks.nodes.at[stacks[i]].label;

		jit_json__number(json, NULL, id_in(writer, &writer->frames,
						   frame << 32 | data->states[stacks[i]].activity));
	}
	for_each_row(i, json, "prefix", count) {
		uint32_t caller = jit_dataset__caller(data, stacks[i]);

		write_optional(json, caller != JIT_NONE, jit_table__get(&writer->stacks.ids, caller));
	}
	for_each_row(i, json, "category", count)
		jit_json__number(json, NULL, data->states[stacks[i]].activity);
	write_constants(json, "subcategory", "0", count);
	jit_json__end(json, '}');
}

static void write_frames(struct writer *writer)
{
	const struct jit_data_frame *frames = writer->data->frames.at;
	const uint64_t *keys = writer->frames.keys.at;
	uint32_t count = writer->frames.keys.count;
	struct jit_json *json = &writer->json;

	begin_table(json, "frameTable", count);
	for_each_row(i, json, "func", count)
		jit_json__number(json, NULL,
				 id_in(writer, &writer->functions, frames[keys[i] >> 32].function));
	for_each_row(i, json, "line", count)
		write_optional(json, frames[keys[i] >> 32].line, frames[keys[i] >> 32].line);
	for_each_row(i, json, "inlineDepth", count)
		jit_json__number(json, NULL, frames[keys[i] >> 32].kind == JIT_FRAME_INLINED);
	for_each_row(i, json, "category", count)
		jit_json__number(json, NULL, (uint32_t)keys[i]);
	write_constants(json, "subcategory", "0", count);
	write_constants(json, "address", "-1", count);
	write_constants(json, "nativeSymbol innerWindowID implementation column", "null", count);
	jit_json__end(json, '}');
}

static void write_functions(struct writer *writer)
{
	const struct jit_data_function *functions = writer->data->functions.at;
	const uint64_t *keys = writer->functions.keys.at;
	uint32_t count = writer->functions.keys.count;
	struct jit_json *json = &writer->json;

	begin_table(json, "funcTable", count);
	for_each_row(i, json, "name", count)
		jit_json__number(json, NULL, id_in(writer, &writer->strings, functions[keys[i]].label));
	for_each_row(i, json, "fileName", count) {
		uint32_t file = functions[keys[i]].file;

		write_optional(json, file != JIT_NONE,
			       file == JIT_NONE ? 0 : id_in(writer, &writer->strings, file));
	}
	/* The profiler can show these alone, whatever their language. */
	for_each_row(i, json, "isJS", count)
		jit_json__bool(json, NULL, functions[keys[i]].origin == JIT_ORIGIN_JIT);
	write_constants(json, "relevantForJS", "false", count);
	write_constants(json, "resource", "-1", count);
	write_constants(json, "lineNumber columnNumber", "null", count);
	jit_json__end(json, '}');
}

/* Ids come again in another run, and the profiler would take those threads for one. */
static void write_id(struct writer *writer, const char *key, uint32_t id, uint32_t run)
{
	char text[32];

	snprintf(text, sizeof(text), run ? "%u.%u" : "%u", id, run);
	jit_json__text(&writer->json, key, text);
}

static void write_identity(struct writer *writer, const struct sample *sample)
{
	const struct jit_dataset *data = writer->data;
	struct jit_data_thread thread = {
		.name = data->functions.at[jit_dataset__top(data, sample->stack)->function].label,
	};

	thread.process_name = thread.name;
	if (sample->thread < data->threads.count)
		thread = data->threads.at[sample->thread];
	jit_json__string(&writer->json, "name", jit_dataset__text(data, thread.name));
	jit_json__string(&writer->json, "processName", jit_dataset__text(data, thread.process_name));
	jit_json__text(&writer->json, "processType", "default");
	jit_json__bool(&writer->json, "isMainThread", thread.pid == thread.tid);
	write_id(writer, "pid", thread.pid, thread.run);
	write_id(writer, "tid", thread.tid, thread.run);
	jit_json__number(&writer->json, "processStartupTime", 0);
	jit_json__text(&writer->json, "processShutdownTime", NULL);
	jit_json__number(&writer->json, "registerTime", 0);
	jit_json__text(&writer->json, "unregisterTime", NULL);
	write_constants(&writer->json, "pausedRanges", "", 0);
}

static void write_thread(struct writer *writer, const struct sample *samples, uint32_t count)
{
	struct jit_json *json = &writer->json;

	jit_json__begin(json, NULL, '{');
	write_identity(writer, samples);
	write_samples(writer, samples, count);
	write_stacks(writer);
	write_frames(writer);
	write_functions(writer);
	for_each_row(i, json, "stringArray", writer->strings.keys.count)
		jit_json__string(json, NULL, jit_dataset__text(writer->data, writer->strings.keys.at[i]));
	write_empty_table(json, "markers", "data name startTime endTime phase category");
	write_empty_table(json, "resourceTable", "lib name host type");
	write_empty_table(json, "nativeSymbols", "libIndex address name functionSize");
	jit_json__end(json, '}');
	clear(&writer->stacks);
	clear(&writer->frames);
	clear(&writer->functions);
	clear(&writer->strings);
}

static void write_meta(struct writer *writer)
{
	static const char *const colours[JIT_ACTIVITIES] = {
		[JIT_ACTIVITY_OWN] = "blue",		[JIT_ACTIVITY_LIBRARY] = "lightblue",
		[JIT_ACTIVITY_COLLECTING] = "green",	[JIT_ACTIVITY_COMPILING] = "purple",
		[JIT_ACTIVITY_RUNTIME] = "yellow",	[JIT_ACTIVITY_KERNEL] = "orange",
		/* The grey one is the profiler's default, which it must have. */
		[JIT_ACTIVITY_UNKNOWN] = "grey",	[JIT_ACTIVITY_WAITING] = "transparent",
	};
	struct jit_json *json = &writer->json;

	jit_json__begin(json, "meta", '{');
	jit_json__number(json, "version", GECKO_VERSION);
	jit_json__number(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	jit_json__string(json, "product", jit_dataset__text(writer->data, writer->event->name));
	jit_json__text(json, "importedFrom", "perf jit");
	jit_json__decimal(json, "interval", writer->event->is_time ? writer->period / MILLISECOND : 1);
	jit_json__number(json, "startTime", writer->data->runs.at->began / (uint64_t)MILLISECOND);
	jit_json__number(json, "processType", 0);
	jit_json__number(json, "stackwalk", 1);
	/* So the profiler asks no server for names or source. */
	jit_json__bool(json, "symbolicated", true);
	jit_json__bool(json, "sourceCodeIsNotOnSearchfox", true);
	write_constants(json, "markerSchema", "", 0);
	jit_json__begin(json, "sampleUnits", '{');
	jit_json__text(json, "time", "ms");
	jit_json__text(json, "eventDelay", "ms");
	jit_json__text(json, "threadCPUDelta", "\xc2\xb5s");
	jit_json__end(json, '}');
	for_each_row(i, json, "categories", JIT_ACTIVITIES) {
		jit_json__begin(json, NULL, '{');
		jit_json__text(json, "name", jit_activities[i].label);
		jit_json__text(json, "color", colours[i]);
		write_constants(json, "subcategories", "\"Other\"", 1);
		jit_json__end(json, '}');
	}
	jit_json__end(json, '}');
}

/* The dataset has a thread once for each of its names. Gives each the last of those. */
static int join_threads(const struct jit_dataset *data, uint32_t *joined)
{
	struct jit_table last = { 0 };
	int err = 0;

	for (uint32_t i = data->threads.count; i-- && !err;) {
		uint64_t key = (uint64_t)data->threads.at[i].run << 32 | data->threads.at[i].tid;

		joined[i] = jit_table__get(&last, key);
		if (joined[i] == JIT_NONE) {
			joined[i] = i;
			err = jit_table__set(&last, key, i);
		}
	}
	jit_table__free(&last);
	return err;
}

static int gather_samples(struct writer *writer, uint32_t event)
{
	const struct jit_dataset *data = writer->data;
	uint32_t *joined = calloc(data->threads.count + 1UL, sizeof(*joined));
	int err = joined ? join_threads(data, joined) : -ENOMEM;
	double samples = 0, weight = 0;

	jit_array__for_each(moment, &data->moments) {
		const struct jit_data_entry *entry = &data->entries.at[moment->entry];
		struct sample sample = { 0, moment->time, moment->weight, entry->stack };

		if (err || entry->event != event)
			continue;
		sample.thread = joined[entry->thread];
		err = jit_array__push(&writer->samples, sample);
	}
	jit_array__for_each(entry, &data->entries) {
		const struct sample unsampled = { JIT_NONE, 0, entry->weight, entry->stack };

		if (entry->event != event)
			continue;
		samples += entry->samples;
		weight += entry->weight;
		if (!err && entry->thread == JIT_NONE)
			err = jit_array__push(&writer->samples, unsampled);
	}
	free(joined);
	writer->period = weight / samples;
	if (!err)
		err = jit_array__sort(&writer->samples, time);
	return err ? err : jit_array__sort(&writer->samples, thread);
}

static void write_profile(struct writer *writer)
{
	struct jit_json *json = &writer->json;

	jit_json__begin(json, NULL, '{');
	write_meta(writer);
	write_constants(json, "libs", "", 0);
	jit_json__begin(json, "threads", '[');
	for (uint32_t at = 0, end; at < writer->samples.count && !json->out->failed; at = end) {
		end = jit_array__count_up_to(&writer->samples, thread, writer->samples.at[at].thread);
		write_thread(writer, writer->samples.at + at, end - at);
	}
	jit_json__end(json, ']');
	jit_json__end(json, '}');
}

int jit_firefox__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out)
{
	struct writer writer = { .data = data, .event = &data->events.at[event], .json.out = out };
	int err = gather_samples(&writer, event);

	if (!err)
		write_profile(&writer);
	jit_array__free(&writer.samples);
	jit_array__free(&writer.path);
	return out->failed ? -ENOMEM : err;
}
