// SPDX-License-Identifier: GPL-2.0
#include "pprof.h"

#include "../base/text.h"
#include "../profile/activity.h"
#include "../profile/pprof-format.h"
#include "../profile/wall.h"

#define THE_MAPPING 1
/* A location lists all its inlined calls, so a longer run of them becomes several locations. */
#define MOST_LINES 64

/* Where a stack's last frame is. */
struct place {
	uint32_t location;	/* a node of the writer's @locations */
	uint32_t lines;		/* how many frames that holds */
	uint32_t below;		/* the stack that called the first of them, or JIT_NONE */
};

/* The fields of a message may come in any order, so each thing is written when it is first used. */
struct writer {
	const struct jit_dataset *data;
	struct jit_buf *out;
	uint32_t most_lines;		/* in a location */
	struct jit_intern strings;
	struct jit_table functions;	/* ids, by our function and file */
	struct jit_forest locations;	/* of frames: one, and those that were inlined into it */
	struct jit_table written;	/* the set of the locations that have been */
	struct place *places;		/* by stack */
	uint32_t *twins;		/* by function: see FUNCTION_TWINS */
	struct jit_labels labels;
};

static void put_number(struct jit_buf *out, unsigned int field, uint64_t number)
{
	jit_buf__uleb(out, field << 3 | WIRE_NUMBER);
	jit_buf__uleb(out, jit_min(number, INT64_MAX));
}

/* Appends @inner as a field, and frees it. */
static void put_message(struct jit_buf *out, unsigned int field, struct jit_buf *inner)
{
	jit_buf__uleb(out, field << 3 | WIRE_BYTES);
	jit_buf__uleb(out, inner->size);
	jit_buf__bytes(out, inner->data, inner->size);
	out->failed |= inner->failed;
	jit_buf__free(inner);
}

/* Readers may refuse a string that is not UTF-8. */
static uint32_t string_id(struct writer *writer, struct jit_str text)
{
	struct jit_buf safe = { 0 };
	uint32_t id = 0;
	int added = jit_intern__add(&writer->strings, text, &id);

	writer->out->failed |= added < 0;
	if (added > 0) {
		jit_buf__printable(&safe, text);
		put_message(writer->out, PROFILE_STRING, &safe);
	}
	return id;
}

static void put_string(struct writer *writer, struct jit_buf *out, unsigned int field,
		       struct jit_str text)
{
	put_number(out, field, string_id(writer, text));
}

/* A field that is left out reads as 0. */
static void put_unless_zero(struct jit_buf *out, unsigned int field, uint64_t number)
{
	if (number)
		put_number(out, field, number);
}

/* A label depends on what else a file has, so our reader knows a function by these instead. */
static void put_identity(struct writer *writer, struct jit_buf *out, uint32_t index)
{
	const struct jit_dataset *data = writer->data;
	const struct jit_data_function *function = &data->functions.at[index];

	put_string(writer, out, FUNCTION_SHORT_NAME, jit_dataset__text(data, function->name));
	put_string(writer, out, FUNCTION_LONG_NAME, jit_dataset__text(data, function->long_name));
	if (function->module != JIT_NONE)
		put_string(writer, out, FUNCTION_MODULE, jit_dataset__text(data, function->module));
	put_number(out, FUNCTION_ORDINAL, function->ordinal);
	put_unless_zero(out, FUNCTION_ORIGIN, function->origin);
	put_unless_zero(out, FUNCTION_IS_UNNAMED, !function->is_named);
	put_unless_zero(out, FUNCTION_IS_ANONYMOUS, function->is_anonymous);
	put_unless_zero(out, FUNCTION_TWINS, writer->twins[index]);
}

/* In pprof a function has one file, so one whose lines are in two is listed twice. */
static uint32_t function_id(struct writer *writer, const struct jit_data_frame *frame)
{
	uint32_t file = frame->line ? frame->file : writer->data->functions.at[frame->function].file;
	uint64_t key = (uint64_t)frame->function << 32 | file;
	uint32_t id = jit_table__get(&writer->functions, key);
	struct jit_buf function = { 0 };

	if (id != JIT_NONE)
		return id;
	id = writer->functions.count + 1;
	writer->out->failed |= jit_table__set(&writer->functions, key, id) != 0;
	put_number(&function, FUNCTION_ID, id);
	/* Without a system name, pprof leaves this one as it is. */
	put_string(writer, &function, FUNCTION_NAME, jit_dataset__label(writer->data, frame->function));
	if (file != JIT_NONE)
		put_string(writer, &function, FUNCTION_FILE, jit_dataset__text(writer->data, file));
	put_identity(writer, &function, frame->function);
	put_message(writer->out, PROFILE_FUNCTION, &function);
	return id;
}

static uint32_t location_id(struct writer *writer, uint32_t node)
{
	const struct jit_forest_node *nodes = writer->locations.nodes.at;
	struct jit_buf location = { 0 }, line = { 0 };

	if (jit_table__get(&writer->written, node) != JIT_NONE)
		return node + 1;
	writer->out->failed |= jit_table__set(&writer->written, node, 0) != 0;
	put_number(&location, LOCATION_ID, node + 1);
	put_number(&location, LOCATION_MAPPING, THE_MAPPING);
	for (uint32_t at = node; at != JIT_NONE; at = nodes[at].caller) {
		const struct jit_data_frame *frame = &writer->data->frames.at[nodes[at].label];

		put_number(&line, LINE_FUNCTION, function_id(writer, frame));
		put_number(&line, LINE_NUMBER, frame->line);
		put_unless_zero(&line, LINE_KIND, frame->kind);
		put_unless_zero(&line, LINE_TIER, frame->tier);
		put_unless_zero(&line, LINE_ROLE, frame->role);
		put_unless_zero(&line, LINE_LACKS_FILE, frame->file == JIT_NONE);
		put_message(&location, LOCATION_LINE, &line);
	}
	put_message(writer->out, PROFILE_LOCATION, &location);
	return node + 1;
}

static int find_places(struct writer *writer)
{
	const struct jit_dataset *data = writer->data;
	int err = 0;

	for (uint32_t i = 0; i < data->stacks.nodes.count && !err; i++) {
		uint32_t caller = jit_dataset__caller(data, i);
		struct place *place = &writer->places[i];

		*place = (struct place){ JIT_NONE, 0, caller };
		if (jit_dataset__top(data, i)->kind == JIT_FRAME_INLINED && caller != JIT_NONE &&
		    writer->places[caller].lines < writer->most_lines)
			*place = writer->places[caller];
		place->lines++;
		err = jit_forest__enter(&writer->locations, data->stacks.nodes.at[i].label,
					&place->location);
	}
	return err;
}

static int count_twins(struct writer *writer)
{
	struct jit_table last = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < writer->data->functions.count && !err; i++) {
		const struct jit_data_function *function = &writer->data->functions.at[i];
		uint64_t key = (uint64_t)function->long_name << 32 | function->module;
		uint32_t before = jit_table__get(&last, key);

		writer->twins[i] = before == JIT_NONE ? 0 : before + 1;
		err = jit_table__set(&last, key, writer->twins[i]);
	}
	jit_table__free(&last);
	return err;
}

static void put_label(struct writer *writer, struct jit_buf *sample, const char *key,
		      unsigned int field, uint64_t value)
{
	struct jit_buf label = { 0 };

	put_string(writer, &label, LABEL_KEY, jit_str(key));
	put_number(&label, field, value);
	put_message(sample, SAMPLE_LABEL, &label);
}

static void write_sample(struct writer *writer, const struct jit_data_entry *entry)
{
	const struct jit_dataset *data = writer->data;
	bool is_wait = entry->activity == JIT_ACTIVITY_WAITING;
	uint64_t weight = jit_min(entry->weight, INT64_MAX);
	struct jit_buf sample = { 0 }, list = { 0 };

	for (uint32_t at = entry->stack; at != JIT_NONE; at = writer->places[at].below)
		jit_buf__uleb(&list, location_id(writer, writer->places[at].location));
	put_message(&sample, SAMPLE_LOCATIONS, &list);
	jit_buf__uleb(&list, jit_min(entry->samples, INT64_MAX));
	if (data->events.at[entry->event].is_wall) {
		jit_buf__uleb(&list, is_wait ? 0 : weight);
		jit_buf__uleb(&list, is_wait ? weight : 0);
	}
	jit_buf__uleb(&list, weight);
	put_message(&sample, SAMPLE_VALUES, &list);
	put_label(writer, &sample, "activity", LABEL_TEXT,
		  string_id(writer, jit_str(jit_activities[entry->activity].key)));
	if (entry->thread != JIT_NONE) {
		const struct jit_data_thread *thread = &data->threads.at[entry->thread];

		put_label(writer, &sample, "thread", LABEL_TEXT,
			  string_id(writer, jit_dataset__text(data, thread->name)));
		put_label(writer, &sample, "process", LABEL_TEXT,
			  string_id(writer, jit_dataset__text(data, thread->process_name)));
		put_label(writer, &sample, "pid", LABEL_NUMBER, thread->pid);
		put_label(writer, &sample, "tid", LABEL_NUMBER, thread->tid);
	}
	if (entry->cut != JIT_NONE)
		put_label(writer, &sample, "cut", LABEL_TEXT,
			  string_id(writer, jit_dataset__text(data, entry->cut)));
	writer->out->failed |= jit_dataset__labels_of(data, entry, &writer->labels) != 0;
	jit_array__for_each(label, &writer->labels.list)
		put_label(writer, &sample, jit_dataset__text(data, label->key).data, LABEL_TEXT,
			  string_id(writer, jit_dataset__text(data, label->value)));
	put_message(writer->out, PROFILE_SAMPLE, &sample);
}

static void write_type(struct writer *writer, unsigned int field, struct jit_str name,
		       const char *unit)
{
	struct jit_buf type = { 0 };

	put_string(writer, &type, TYPE_NAME, name);
	put_string(writer, &type, TYPE_UNIT, jit_str(unit));
	put_message(writer->out, field, &type);
}

/* One mapping that has all its names keeps pprof from looking for programs to read them from. */
static void write_mapping(struct writer *writer)
{
	const struct jit_dataset *data = writer->data;
	struct jit_buf mapping = { 0 };

	put_number(&mapping, MAPPING_ID, THE_MAPPING);
	for (unsigned int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		put_number(&mapping, field, true);
	if (data->threads.count)
		put_string(writer, &mapping, MAPPING_FILE,
			   jit_dataset__text(data, data->threads.at[data->threads.count - 1].process_name));
	put_message(writer->out, PROFILE_MAPPING, &mapping);
}

static void write_profile(struct writer *writer, uint32_t index)
{
	const struct jit_dataset *data = writer->data;
	const struct jit_data_event *event = &data->events.at[index];
	struct jit_str name = event->is_time && !event->has_waits ? jit_str("cpu") :
								    jit_dataset__text(data, event->name);
	const char *unit = event->is_time ? "nanoseconds" : "count";
	uint64_t samples = 0, weight = 0, duration = 0;
	uint32_t cpu = event->is_wall ? jit_dataset__find_time(data, false) : JIT_NONE;

	/* With these first, a reader can tell a file's interval without inflating the rest. */
	jit_array__for_each(run, &data->runs)
		duration = jit_add_capped(duration, run->duration);
	put_number(writer->out, PROFILE_TIME, data->runs.at->began);
	put_number(writer->out, PROFILE_DURATION, duration);
	/* The first string must be the empty one. */
	string_id(writer, jit_str(""));
	write_type(writer, PROFILE_SAMPLE_TYPE, jit_str("samples"), "count");
	/* Viewers offer each column, and begin with the last. */
	if (event->is_wall) {
		write_type(writer, PROFILE_SAMPLE_TYPE, jit_str("cpu"), unit);
		write_type(writer, PROFILE_SAMPLE_TYPE, jit_str("waiting"), unit);
	}
	write_type(writer, PROFILE_SAMPLE_TYPE, name, unit);
	write_type(writer, PROFILE_PERIOD_TYPE, name, unit);
	put_string(writer, writer->out, PROFILE_EVENT,
		   jit_dataset__text(data, data->events.at[cpu == JIT_NONE ? index : cpu].name));
	write_mapping(writer);
	jit_array__for_each(entry, &data->entries) {
		if (entry->event != index)
			continue;
		write_sample(writer, entry);
		samples += entry->samples;
		weight = jit_add_capped(weight, entry->weight);
	}
	put_number(writer->out, PROFILE_PERIOD, weight / jit_max(samples, 1));
}

static int write_with(const struct jit_dataset *data, uint32_t event, uint32_t most_lines,
		      struct jit_buf *out)
{
	struct writer writer = {
		.data = data, .out = out, .most_lines = most_lines,
		.places = calloc(data->stacks.nodes.count + 1UL, sizeof(*writer.places)),
		.twins = calloc(data->functions.count + 1UL, sizeof(*writer.twins)),
	};
	int err = writer.places && writer.twins ? find_places(&writer) : -ENOMEM;

	if (!err)
		err = count_twins(&writer);
	if (!err)
		write_profile(&writer, event);
	jit_intern__free(&writer.strings);
	jit_table__free(&writer.functions);
	jit_forest__free(&writer.locations);
	jit_table__free(&writer.written);
	free(writer.places);
	free(writer.twins);
	jit_array__free(&writer.labels.list);
	return out->failed ? -ENOMEM : err;
}

int jit_pprof__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out)
{
	return write_with(data, event, MOST_LINES, out);
}

int jit_pprof__write_flat(const struct jit_dataset *data, uint32_t event, struct jit_buf *out)
{
	return write_with(data, event, 1, out);
}
