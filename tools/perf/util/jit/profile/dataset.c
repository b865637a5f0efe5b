// SPDX-License-Identifier: GPL-2.0
#include "dataset.h"

#include "../base/cursor.h"
#include "../recording/waits.h"
#include "activity.h"

int jit_dataset__add_text(struct jit_dataset *data, struct jit_str text, uint32_t *id)
{
	return jit_intern__add(&data->texts, text, id) < 0 ? -ENOMEM : 0;
}

/* Adds the text in @made, and frees that. */
static int add_made_text(struct jit_dataset *data, struct jit_buf *made, uint32_t *id)
{
	struct jit_str text = { (const char *)made->data, made->size };
	int err = made->failed ? -ENOMEM : jit_dataset__add_text(data, text, id);

	jit_buf__free(made);
	return err;
}

int jit_dataset__add_thread(struct jit_dataset *data, const struct jit_data_thread *thread,
			    uint32_t *id)
{
	int added = jit_intern__add(&data->thread_keys,
				    (struct jit_str){ (const char *)thread, sizeof(*thread) }, id);

	return added <= 0 ? added : jit_array__push(&data->threads, *thread);
}

int jit_dataset__add_frame(struct jit_dataset *data, const struct jit_data_frame *frame,
			   uint32_t *id)
{
	int added = jit_intern__add(&data->frame_keys,
				    (struct jit_str){ (const char *)frame, sizeof(*frame) }, id);

	return added <= 0 ? added : jit_array__push(&data->frames, *frame);
}

/* "cpu-clock:u" and "cpu-clock/freq=99/" count what "cpu-clock" does. A tracepoint has no suffix. */
static struct jit_str event_stem(struct jit_str name)
{
	const char *slash = memchr(name.data, '/', name.size);
	size_t size = name.size;

	if (slash && jit_str__starts(name, "cpu-clock/"))
		return (struct jit_str){ name.data, slash - name.data };
	while (size && name.data[size - 1] && strchr("upPHh", name.data[size - 1]))
		size--;
	return size && name.data[size - 1] == ':' ? (struct jit_str){ name.data, size - 1 } : name;
}

/* The first that has this very @name, or else its stem; or JIT_NONE. */
static uint32_t find_event(const struct jit_dataset *data, uint32_t name, const bool *is_taken)
{
	struct jit_str stem = event_stem(jit_dataset__text(data, name));
	uint32_t alike = JIT_NONE;

	for (uint32_t i = 0; i < data->events.count; i++) {
		uint32_t other = data->events.at[i].name;

		if (is_taken[i])
			continue;
		if (other == name)
			return i;
		if (alike == JIT_NONE && jit_str__equal(stem, event_stem(jit_dataset__text(data, other))))
			alike = i;
	}
	return alike;
}

int jit_dataset__add_event(struct jit_dataset *data, struct jit_str name, const uint32_t *taken,
			   uint32_t nr_taken, uint32_t *id)
{
	struct jit_data_event event = {
		.has_waits = jit_str__equal(name, jit_str(JIT_WAITING_EVENT)),
	};

	event.is_time = event.has_waits || memmem(name.data, name.size, "-clock", strlen("-clock"));
	if (jit_dataset__add_text(data, name, &event.name))
		return -ENOMEM;
	*id = JIT_NONE;
	/* The first run has nothing to share with, however many events it has. */
	if (data->runs.count > 1) {
		bool *is_taken = calloc(data->events.count + 1UL, sizeof(*is_taken));

		if (!is_taken)
			return -ENOMEM;
		for (uint32_t i = 0; i < nr_taken; i++)
			is_taken[taken[i]] = true;
		*id = find_event(data, event.name, is_taken);
		free(is_taken);
	}
	if (*id != JIT_NONE)
		return 0;
	*id = data->events.count;
	return jit_array__push(&data->events, event);
}

int jit_dataset__add_function(struct jit_dataset *data, struct jit_data_function function,
			      uint32_t *id)
{
	uint32_t last = jit_table__get(&data->last_ordinal, function.long_name);

	*id = function.is_named ? JIT_NONE : jit_table__get(&data->unnamed, function.name);
	if (*id != JIT_NONE)
		return 0;
	*id = data->functions.count;
	function.file = JIT_NONE;
	function.ordinal = last == JIT_NONE ? 1 : last + 1;
	if (jit_array__push(&data->functions, function) ||
	    jit_table__set(&data->last_ordinal, function.long_name, function.ordinal))
		return -ENOMEM;
	return function.is_named ? 0 : jit_table__set(&data->unnamed, function.name, *id);
}

int jit_dataset__add_note(struct jit_dataset *data, const char *note, enum jit_role role,
			  uint32_t *id)
{
	struct jit_data_function function = { .module = JIT_NONE };
	struct jit_data_frame frame = {
		.file = JIT_NONE, .role = role,
		.kind = role == JIT_ROLE_KERNEL ? JIT_FRAME_KERNEL : JIT_FRAME_OTHER,
	};
	int err = jit_dataset__add_text(data, jit_str(note), &function.name);

	function.long_name = function.name;
	if (!err)
		err = jit_dataset__add_function(data, function, &frame.function);
	return err ? err : jit_dataset__add_frame(data, &frame, id);
}

int jit_dataset__add_entry(struct jit_dataset *data, const struct jit_data_entry *entry)
{
	uint64_t *sampled = &data->events.at[entry->event].sampled[data->runs.at[entry->run].is_base];

	if (entry->thread != JIT_NONE)
		*sampled = jit_add_capped(*sampled, entry->samples);
	return jit_array__push(&data->entries, *entry);
}

int jit_dataset__add_label(struct jit_dataset *data, uint32_t run, struct jit_str key,
			   struct jit_str value)
{
	struct jit_data_label label = { .run = run };

	if (jit_dataset__add_text(data, key, &label.key) ||
	    jit_dataset__add_text(data, value, &label.value))
		return -ENOMEM;
	jit_array__for_each(earlier, &data->labels) {
		if (earlier->run == run && earlier->key == label.key) {
			*earlier = label;
			return 0;
		}
	}
	return jit_array__push(&data->labels, label);
}

const char *jit_label__check_key(struct jit_str key)
{
	/* The labels of a sample in pprof, and the members of a row in JSON. */
	static const char *const taken[] = {
		"activity", "cut", "event", "frames", "labels", "pid", "process", "samples", "stack",
		"thread", "tid", "time", "unit", "value",
	};
	bool is_word = key.size;

	for (size_t i = 0; i < key.size && is_word; i++) {
		char c = key.data[i];

		is_word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
			  (i && c >= '0' && c <= '9');
	}
	if (!is_word)
		return "a key has only letters, digits and _, and does not start with a digit";
	for (size_t i = 0; i < JIT_COUNT(taken); i++) {
		if (jit_str__equal(key, jit_str(taken[i])))
			return "perf-jit writes that key itself";
	}
	return NULL;
}

const char *jit_label__check(const char *key_equals_value)
{
	const char *equals = strchr(key_equals_value, '=');

	if (!equals)
		return "a label is KEY=VALUE";
	/* pprof cannot tell an empty value from none. */
	if (!equals[1])
		return "its value is empty";
	return jit_label__check_key((struct jit_str){ key_equals_value, equals - key_equals_value });
}

/* Tags are kept as the bytes of the date, and then of each label. */
int jit_dataset__add_tags(struct jit_dataset *data, uint64_t date,
			  const struct jit_data_label *labels, uint32_t count, uint32_t *id)
{
	struct jit_buf key = { 0 };
	int added = -ENOMEM;

	jit_buf__u64(&key, date);
	jit_buf__bytes(&key, labels, count * sizeof(*labels));
	if (!key.failed)
		added = jit_intern__add(&data->tags, (struct jit_str){ (const char *)key.data, key.size },
					id);
	jit_buf__free(&key);
	if (added < 0)
		return added;
	++*id;
	return 0;
}

static struct jit_cursor tags_of(const struct jit_dataset *data, const struct jit_data_entry *entry)
{
	struct jit_str bytes = entry->tags ? jit_intern__text(&data->tags, entry->tags - 1) : jit_str("");

	return jit_cursor(bytes.data, bytes.size, false);
}

static int set_label(struct jit_labels *labels, struct jit_data_label label)
{
	jit_array__for_each(earlier, &labels->list) {
		if (earlier->key == label.key) {
			*earlier = label;
			return 0;
		}
	}
	return jit_array__push(&labels->list, label);
}

int jit_dataset__labels_of(const struct jit_dataset *data, const struct jit_data_entry *entry,
			   struct jit_labels *labels)
{
	struct jit_cursor in = tags_of(data, entry);
	struct jit_data_label tag;
	int err = 0;

	labels->list.count = 0;
	jit_cursor__take(&in, sizeof(uint64_t));
	while (jit_cursor__left(&in) && !err) {
		jit_cursor__copy(&in, &tag, sizeof(tag));
		err = set_label(labels, tag);
	}
	jit_array__for_each(label, &data->labels) {
		if (!err && label->run == entry->run)
			err = set_label(labels, *label);
	}
	return err;
}

uint64_t jit_dataset__date_of(const struct jit_dataset *data, const struct jit_data_entry *entry)
{
	struct jit_cursor in = tags_of(data, entry);
	uint64_t date = jit_cursor__u64(&in);

	return date ? date : data->runs.at[entry->run].began;
}

static int add_printable(struct jit_dataset *data, uint32_t raw, uint32_t ordinal, uint32_t *id)
{
	struct jit_str text = jit_dataset__text(data, raw);
	struct jit_buf safe = { 0 };

	jit_buf__printable(&safe, text.size ? text : jit_str("[unnamed]"));
	if (ordinal > 1)
		jit_buf__printf(&safe, " #%u", ordinal);
	return add_made_text(data, &safe, id);
}

int jit_dataset__printable(struct jit_dataset *data, uint32_t raw, uint32_t *id)
{
	return add_printable(data, raw, 1, id);
}

int jit_dataset__spell(struct jit_dataset *data, uint32_t function, bool is_long, uint32_t *id)
{
	const struct jit_data_function *it = &data->functions.at[function];

	return add_printable(data, is_long ? it->long_name : it->name, is_long ? it->ordinal : 1, id);
}

/* The long name stays the runtime's, which tells apart what the plain one does not. */
static int make_name_plain(struct jit_dataset *data, struct jit_data_function *function)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		struct jit_buf plain = { 0 };

		if ((*row)->write_plain_name &&
		    (*row)->write_plain_name(jit_dataset__text(data, function->name), &plain))
			return add_made_text(data, &plain, &function->name);
	}
	return 0;
}

static int label_functions(struct jit_dataset *data, bool plain_names)
{
	struct jit_table counts = { 0 };	/* by name: 1, or 2 for more */
	int err = 0;

	jit_array__for_each(function, &data->functions) {
		if (!err && plain_names && function->origin == JIT_ORIGIN_JIT)
			err = make_name_plain(data, function);
		if (!err)
			err = jit_table__set(&counts, function->name,
					     jit_table__get(&counts, function->name) == JIT_NONE ? 1 : 2);
	}
	for (uint32_t i = 0; i < data->functions.count && !err; i++) {
		struct jit_data_function *function = &data->functions.at[i];

		err = jit_dataset__spell(data, i, jit_table__get(&counts, function->name) == 2,
					 &function->label);
	}
	jit_table__free(&counts);
	return err;
}

int jit_dataset__finish(struct jit_dataset *data, struct jit_finish_opts opts)
{
	int err = jit_activity__classify(data);

	if (!err && opts.only_users)
		err = jit_activity__keep_users(data);
	jit_edges__free(&data->stacks.edges);
	jit_array__for_each(frame, &data->frames) {
		if (data->functions.at[frame->function].file == JIT_NONE)
			data->functions.at[frame->function].file = frame->file;
	}
	return err ? err : label_functions(data, opts.plain_names);
}

void jit_dataset__free(struct jit_dataset *data)
{
	jit_intern__free(&data->texts);
	jit_array__free(&data->runs);
	jit_array__free(&data->labels);
	jit_array__free(&data->events);
	jit_array__free(&data->threads);
	jit_array__free(&data->functions);
	jit_array__free(&data->frames);
	jit_forest__free(&data->stacks);
	jit_array__free(&data->entries);
	jit_array__free(&data->moments);
	free(data->states);
	jit_intern__free(&data->thread_keys);
	jit_intern__free(&data->frame_keys);
	jit_intern__free(&data->tags);
	jit_table__free(&data->last_ordinal);
	jit_table__free(&data->unnamed);
}
