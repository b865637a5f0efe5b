// SPDX-License-Identifier: GPL-2.0
#include "pprof-samples.h"

#include "../base/clock.h"
#include "../recording/waits.h"
#include "activity.h"

#define MOST_COLUMNS 64
#define MOST_LABELS 64
/* A byte can name a location of many frames, so a small file could stand for endless work. */
#define FRAMES_PER_BYTE 64
#define MOST_FRAMES (1U << 27)

#define OURS(numbers, field) ((numbers).ours[(field) - PPROF_OURS])

/* Some of the reader's @frames, the innermost first. */
struct span {
	uint32_t first, count;
	bool is_read;
};

/* After the first fault all goes on with harmless values, so a sample is checked once. */
struct reader {
	struct jit_pprof_stage *stage;
	const struct jit_pprof_file *file;
	uint64_t time, frames_left;
	const char *fault;
	int err;

	uint32_t column, count_column;	/* the second may be JIT_NONE */
	uint64_t unit;			/* of @column, in nanoseconds; 0 if it is no time */
	uint32_t event_name, program;	/* texts */
	uint32_t *texts, *functions;	/* what the file's have become, plus 1; or 0 */
	uint32_t *files;		/* by the file's function, once that is read */
	struct span *locations;
	JIT_ARRAY(uint32_t) frames;
	JIT_ARRAY(uint64_t) path;	/* the ids of the present sample's locations */
};

struct sample {
	struct jit_data_entry entry;
	struct jit_data_thread thread;
	bool has_thread;
	uint64_t values[MOST_COLUMNS];
	uint32_t nr_values;
	struct jit_data_label labels[MOST_LABELS];
	uint32_t nr_labels;
};

static void require(struct reader *reader, bool holds, const char *fault)
{
	if (!holds && !reader->err) {
		reader->err = -EINVAL;
		reader->fault = fault;
	}
}

/* Keeps the first error. Returns whether all is still well. */
static bool keep(struct reader *reader, int err)
{
	if (!reader->err && err < 0)
		reader->err = err;
	return !reader->err;
}

static struct jit_pprof_numbers numbers_of(struct reader *reader, struct jit_cursor message)
{
	struct jit_pprof_numbers numbers;

	require(reader, jit_pprof__read_numbers(message, &numbers), "a message is damaged");
	return numbers;
}

static struct jit_str string_at(struct reader *reader, uint64_t index)
{
	require(reader, index < reader->file->strings.count, "it refers to a string that it lacks");
	return reader->err ? jit_str("") : reader->file->strings.at[index];
}

static bool string_is(struct reader *reader, uint64_t index, const char *text)
{
	return jit_str__equal(string_at(reader, index), jit_str(text));
}

static uint32_t add_text(struct reader *reader, struct jit_str text)
{
	uint32_t id = 0;

	keep(reader, jit_dataset__add_text(reader->stage->data, text, &id));
	return id;
}

static uint32_t text_at(struct reader *reader, uint64_t index)
{
	struct jit_str text = string_at(reader, index);

	if (reader->err)
		return 0;
	if (!reader->texts[index])
		reader->texts[index] = add_text(reader, text) + 1;
	return reader->texts[index] - 1;
}

/* The name of the file of the mapping at @index, which may be JIT_NONE. */
static struct jit_str mapping_name(struct reader *reader, uint32_t index)
{
	const struct jit_pprof_table *mappings = &reader->file->mappings;
	struct jit_str name = jit_str("");

	if (index < mappings->list.count)
		name = string_at(reader, numbers_of(reader, mappings->list.at[index]).of[MAPPING_FILE]);
	name.size = jit_min(name.size, PATH_MAX);
	name = jit_path__name(name);
	return name.size ? name : jit_str("unknown");
}

/* Functions of different files are one if all this is the same. */
static uint32_t stage_function(struct reader *reader, struct jit_data_function function,
			       uint32_t variant)
{
	struct jit_pprof_stage *stage = reader->stage;
	const uint32_t key[] = { function.long_name, function.module, function.origin, variant };
	uint32_t id = 0;
	int added = jit_intern__add(&stage->function_keys,
				    (struct jit_str){ (const char *)key, sizeof(key) }, &id);

	keep(reader, added > 0 ? jit_array__push(&stage->staged.functions, function) : added);
	return id;
}

static void read_function(struct reader *reader, uint32_t index)
{
	struct jit_pprof_numbers it = numbers_of(reader, reader->file->functions.list.at[index]);
	uint64_t name = it.of[FUNCTION_NAME] ? it.of[FUNCTION_NAME] : it.of[FUNCTION_SYSTEM_NAME];
	struct jit_data_function function = {
		.module = JIT_NONE, .ordinal = 1, .origin = JIT_ORIGIN_NATIVE, .is_named = true,
	};

	if (reader->file->event) {
		require(reader, OURS(it, FUNCTION_ORIGIN) <= JIT_ORIGIN_KERNEL,
			"a function is of an unknown kind");
		function.name = text_at(reader, OURS(it, FUNCTION_SHORT_NAME));
		function.long_name = text_at(reader, OURS(it, FUNCTION_LONG_NAME));
		if (OURS(it, FUNCTION_MODULE))
			function.module = text_at(reader, OURS(it, FUNCTION_MODULE));
		function.ordinal = OURS(it, FUNCTION_ORDINAL);
		function.origin = OURS(it, FUNCTION_ORIGIN);
		function.is_named = !OURS(it, FUNCTION_IS_UNNAMED);
		function.is_anonymous = OURS(it, FUNCTION_IS_ANONYMOUS);
	} else {
		function.name = text_at(reader, name);
		function.long_name = function.name;
	}
	reader->files[index] = it.of[FUNCTION_FILE] ? text_at(reader, it.of[FUNCTION_FILE]) : JIT_NONE;
	reader->functions[index] = stage_function(reader, function, OURS(it, FUNCTION_TWINS)) + 1;
}

static uint32_t stage_frame(struct reader *reader, const struct jit_data_frame *frame)
{
	uint32_t id = 0;

	if (!reader->err)
		keep(reader, jit_dataset__add_frame(&reader->stage->staged, frame, &id));
	return id;
}

/* A frame for code that is known only by the name of its file. */
static uint32_t unnamed_frame(struct reader *reader, struct jit_str file)
{
	struct jit_data_function function = { .module = JIT_NONE };
	struct jit_data_frame frame = {
		.file = JIT_NONE, .kind = JIT_FRAME_OTHER, .role = JIT_ROLE_UNKNOWN,
	};
	struct jit_buf name = { 0 };

	jit_buf__printf(&name, "[%.*s]", (int)file.size, file.data);
	if (keep(reader, name.failed ? -ENOMEM : 0))
		function.name = add_text(reader, jit_str((const char *)name.data));
	jit_buf__free(&name);
	function.long_name = function.name;
	frame.function = stage_function(reader, function, 0);
	return stage_frame(reader, &frame);
}

static void read_line(struct reader *reader, struct jit_cursor message, bool is_inlined)
{
	struct jit_pprof_numbers it = numbers_of(reader, message);
	uint32_t index = jit_table__get(&reader->file->functions.by_id, it.of[LINE_FUNCTION]), id;
	struct jit_data_frame frame = {
		.line = it.of[LINE_NUMBER] < JIT_NONE ? it.of[LINE_NUMBER] : 0, .role = JIT_ROLE_OWN,
		.kind = is_inlined ? JIT_FRAME_INLINED : JIT_FRAME_NATIVE,
	};

	require(reader, index != JIT_NONE, "a location refers to a function that it lacks");
	if (reader->file->event) {
		require(reader, OURS(it, LINE_KIND) < JIT_FRAME_KINDS && OURS(it, LINE_TIER) < JIT_TIERS &&
			OURS(it, LINE_ROLE) <= JIT_ROLE_WAITING, "a frame is of an unknown kind");
		frame.kind = OURS(it, LINE_KIND);
		frame.tier = OURS(it, LINE_TIER);
		frame.role = OURS(it, LINE_ROLE);
	}
	if (reader->err || (frame.kind == JIT_FRAME_INLINED && reader->stage->opts->no_inline))
		return;
	if (!reader->functions[index])
		read_function(reader, index);
	frame.function = reader->functions[index] - 1;
	frame.file = OURS(it, LINE_LACKS_FILE) ? JIT_NONE : reader->files[index];
	if (frame.file == JIT_NONE)
		frame.line = 0;
	id = stage_frame(reader, &frame);
	keep(reader, jit_array__push(&reader->frames, id));
}

static void read_location(struct reader *reader, uint32_t index)
{
	struct jit_cursor in = reader->file->locations.list.at[index], line = in;
	uint64_t mapping = numbers_of(reader, in).of[LOCATION_MAPPING];
	uint32_t first = reader->frames.count;
	struct jit_pprof_field field;
	bool has_line = false;

	/* Each line but the last was inlined into the next. */
	while (!reader->err && jit_pprof__next_field(&in, &field)) {
		if (field.id != LOCATION_LINE)
			continue;
		if (has_line)
			read_line(reader, line, true);
		line = field.bytes;
		has_line = true;
	}
	if (has_line) {
		read_line(reader, line, false);
	} else {
		uint32_t place = jit_table__get(&reader->file->mappings.by_id, mapping);
		uint32_t frame = unnamed_frame(reader, mapping_name(reader, place));

		keep(reader, jit_array__push(&reader->frames, frame));
	}
	reader->locations[index] = (struct span){ first, reader->frames.count - first, true };
}

static uint32_t enter_path(struct reader *reader)
{
	struct jit_forest *stacks = &reader->stage->staged.stacks;
	uint32_t stack = JIT_NONE;

	for (uint32_t at = reader->path.count; at--;) {
		uint32_t index = jit_table__get(&reader->file->locations.by_id, reader->path.at[at]);
		const struct span *span;

		require(reader, index != JIT_NONE, "a sample refers to a location that it lacks");
		if (reader->err)
			break;
		span = &reader->locations[index];
		if (!span->is_read)
			read_location(reader, index);
		require(reader, span->count <= reader->frames_left, "its stacks have too many frames");
		reader->frames_left -= span->count;
		for (uint32_t i = span->count; i-- && !reader->err;)
			keep(reader, jit_forest__enter(stacks, reader->frames.at[span->first + i], &stack));
	}
	if (stack == JIT_NONE && !reader->err)
		keep(reader, jit_forest__enter(stacks, unnamed_frame(reader, jit_str("unknown")), &stack));
	return stack;
}

static void read_activity(struct reader *reader, uint64_t name, struct jit_data_entry *entry)
{
	for (int i = 0; i < JIT_ACTIVITIES; i++) {
		if (string_is(reader, name, jit_activities[i].key)) {
			entry->activity = i;
			entry->has_activity = true;
		}
	}
}

static void read_label(struct reader *reader, struct jit_cursor message, struct sample *sample)
{
	struct jit_pprof_numbers it = numbers_of(reader, message);
	uint64_t key = it.of[LABEL_KEY], text = it.of[LABEL_TEXT];

	if (string_is(reader, key, "pid")) {
		sample->thread.pid = it.of[LABEL_NUMBER];
		sample->has_thread = true;
	} else if (string_is(reader, key, "tid")) {
		sample->thread.tid = it.of[LABEL_NUMBER];
	} else if (string_is(reader, key, "thread")) {
		sample->thread.name = text_at(reader, text);
	} else if (string_is(reader, key, "process")) {
		sample->thread.process_name = text_at(reader, text);
	} else if (string_is(reader, key, "cut")) {
		sample->entry.cut = text_at(reader, text);
	} else if (string_is(reader, key, "activity")) {
		read_activity(reader, text, &sample->entry);
	} else if (text && reader->stage->opts->keep_labels) {
		require(reader, sample->nr_labels < MOST_LABELS, "a sample has too many labels");
		if (!reader->err)
			sample->labels[sample->nr_labels++] = (struct jit_data_label){
				.key = text_at(reader, key), .value = text_at(reader, text),
			};
	}
}

static void parse_sample(struct reader *reader, struct jit_cursor in, struct sample *sample)
{
	struct jit_pprof_field field;

	reader->path.count = 0;
	while (!reader->err && jit_pprof__next_field(&in, &field)) {
		if (field.id == SAMPLE_LABEL)
			read_label(reader, field.bytes, sample);
		while (field.id <= SAMPLE_VALUES && jit_cursor__left(&field.bytes) && !reader->err) {
			uint64_t number = jit_cursor__uleb(&field.bytes);

			if (field.id == SAMPLE_LOCATIONS)
				keep(reader, jit_array__push(&reader->path, number));
			else if (sample->nr_values++ < MOST_COLUMNS)
				sample->values[sample->nr_values - 1] = number;
		}
		require(reader, jit_cursor__ok(&field.bytes), "a sample is damaged");
	}
	require(reader, jit_cursor__ok(&in), "a sample is damaged");
	require(reader, sample->nr_values == reader->file->types.count,
		"a sample does not have one value for each sample type");
}

static void weigh(struct reader *reader, struct sample *sample)
{
	struct jit_data_entry *entry = &sample->entry;
	uint64_t value = sample->values[reader->column], period = reader->file->period;

	require(reader, value <= INT64_MAX, "it has negative values, as a difference of profiles does");
	if (__builtin_mul_overflow(value, jit_max(reader->unit, 1), &entry->weight))
		entry->weight = UINT64_MAX;
	if (reader->count_column != JIT_NONE)
		entry->samples = sample->values[reader->count_column];
	else if (reader->unit)
		entry->samples = period ? value / period : entry->weight / JIT_MILLISECOND;
	else
		entry->samples = value;
	entry->samples = jit_min(jit_max(entry->samples, value != 0), UINT32_MAX);
}

static uint32_t find_event(struct reader *reader, const struct sample *sample)
{
	struct jit_pprof_stage *stage = reader->stage;
	bool is_wait = reader->file->event && sample->nr_values == WALL_COLUMNS &&
		       sample->entry.activity == JIT_ACTIVITY_WAITING;
	uint32_t name = is_wait ? add_text(reader, jit_str(JIT_WAITING_EVENT)) : reader->event_name;
	uint32_t event = jit_table__get(&stage->event_by_name, name);

	if (event != JIT_NONE || reader->err)
		return event;
	/* The text is there already, so adding it again does not move it. */
	if (keep(reader, jit_dataset__add_event(stage->data, jit_dataset__text(stage->data, name),
						stage->events.at, stage->events.count, &event)) &&
	    keep(reader, jit_array__push(&stage->events, event)) &&
	    keep(reader, jit_table__set(&stage->event_by_name, name, event)))
		stage->data->events.at[event].is_time |= reader->unit != 0;
	return event;
}

static bool is_wanted(const struct reader *reader, const struct sample *sample)
{
	const struct jit_filter *filter = reader->stage->opts->filter;

	if (!sample->has_thread)
		return !jit_filter__is_set(filter);
	return jit_filter__takes_ids(filter, sample->thread.pid, sample->thread.tid) &&
	       jit_filter__takes_thread(filter,
					jit_dataset__text(reader->stage->data, sample->thread.name));
}

static void read_sample(struct reader *reader, struct jit_cursor message)
{
	struct jit_pprof_stage *stage = reader->stage;
	struct sample sample = {
		.entry = { .run = stage->run, .thread = JIT_NONE, .cut = JIT_NONE },
		.thread = { .run = stage->run, .name = reader->program, .process_name = reader->program },
		/* In our files, only the time that was measured and not sampled has no thread. */
		.has_thread = !reader->file->event,
	};
	struct jit_data_entry *entry = &sample.entry;

	parse_sample(reader, message, &sample);
	weigh(reader, &sample);
	if (reader->err || !entry->samples || !is_wanted(reader, &sample))
		return;
	entry->event = find_event(reader, &sample);
	entry->stack = enter_path(reader);
	if (sample.has_thread && !reader->err)
		keep(reader, jit_dataset__add_thread(stage->data, &sample.thread, &entry->thread));
	if (stage->opts->keep_labels && !reader->err)
		keep(reader, jit_dataset__add_tags(stage->data,
						   stage->opts->keep_dates ? reader->file->began : 0,
						   sample.labels, sample.nr_labels, &entry->tags));
	if (!reader->err)
		keep(reader, jit_pprof_stage__count(stage, entry, reader->time));
}

static uint64_t nanoseconds_in(struct reader *reader, uint64_t unit)
{
	static const char *const names[] = { "nanoseconds", "microseconds", "milliseconds", "seconds" };

	for (uint64_t i = 0, size = 1; i < JIT_COUNT(names); i++, size *= 1000) {
		if (string_is(reader, unit, names[i]))
			return size;
	}
	return 0;
}

/* As in pprof, the column is the one that is asked for, or the file's default, or the last. */
static void choose_columns(struct reader *reader)
{
	const struct jit_pprof_file *file = reader->file;
	const char *wanted = file->event ? NULL : reader->stage->opts->column;
	uint32_t asked = JIT_NONE;
	struct jit_pprof_numbers type;

	require(reader, file->types.count <= MOST_COLUMNS, "it has too many sample types");
	reader->column = file->types.count - 1;
	reader->count_column = JIT_NONE;
	for (uint32_t i = file->types.count; i-- && !reader->err;) {
		type = numbers_of(reader, file->types.at[i]);
		if (wanted && string_is(reader, type.of[TYPE_NAME], wanted))
			asked = i;
		if (file->default_type && type.of[TYPE_NAME] == file->default_type)
			reader->column = i;
		if (string_is(reader, type.of[TYPE_UNIT], "count"))
			reader->count_column = i;
	}
	if (asked != JIT_NONE)
		reader->column = asked;
	type = numbers_of(reader, file->types.at[reader->column]);
	reader->unit = nanoseconds_in(reader, type.of[TYPE_UNIT]);
	reader->event_name = text_at(reader, file->event ? file->event : type.of[TYPE_NAME]);
	/* Bytes and objects are drawn as they are, and not scaled to another column. */
	if (!reader->unit && !file->event)
		reader->count_column = JIT_NONE;
}

int jit_pprof_samples__read(struct jit_pprof_stage *stage, const struct jit_pprof_file *file,
			    uint64_t time, struct jit_diag *diag)
{
	struct reader reader = {
		.stage = stage, .file = file, .time = time,
		.frames_left = jit_min(FRAMES_PER_BYTE * (uint64_t)jit_cursor__left(&file->whole),
				       MOST_FRAMES),
		.texts = calloc(file->strings.count + 2UL * file->functions.list.count, sizeof(uint32_t)),
		.locations = calloc(file->locations.list.count + 1UL, sizeof(struct span)),
	};
	struct jit_cursor in = file->whole;
	struct jit_pprof_field field;

	if (reader.texts && reader.locations) {
		reader.functions = reader.texts + file->strings.count;
		reader.files = reader.functions + file->functions.list.count;
		choose_columns(&reader);
		reader.program = add_text(&reader, mapping_name(&reader, 0));
	} else {
		reader.err = -ENOMEM;
	}
	while (!reader.err && jit_pprof__next_field(&in, &field)) {
		if (field.id == PROFILE_SAMPLE)
			read_sample(&reader, field.bytes);
	}
	free(reader.texts);
	free(reader.locations);
	jit_array__free(&reader.frames);
	jit_array__free(&reader.path);
	return reader.fault ? jit_pprof_file__refuse(file, reader.fault, diag) : reader.err;
}
