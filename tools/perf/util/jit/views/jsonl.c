// SPDX-License-Identifier: GPL-2.0
#include "jsonl.h"

#include "../base/clock.h"
#include "../base/json.h"
#include "../base/text.h"
#include "../profile/activity.h"

struct sum {
	uint64_t samples, weight;
};

/* A row has no lines or tiers, so several entries may add up to one. */
struct writer {
	const struct jit_dataset *data;
	struct jit_intern heads;	/* the text of each row, up to its sums */
	JIT_ARRAY(struct sum) sums;
	struct jit_buf head, name;
	struct jit_labels labels;
	JIT_ARRAY(uint32_t) path;
};

/* As in folded stacks, a name has no line break that could pass for the end of a row. */
static void put_text(struct writer *writer, struct jit_json *json, const char *key, uint32_t text)
{
	writer->name.size = 0;
	jit_buf__printable(&writer->name, jit_dataset__text(writer->data, text));
	jit_json__string(json, key, (struct jit_str){ (const char *)writer->name.data,
						      writer->name.size });
}

/*
 * A function's label depends on which namesakes it has in this file, and a store adds up the rows of
 * many files. So a frame has its short name, which is the same in all.
 */
static int put_frames(struct writer *writer, struct jit_json *json, uint32_t stack)
{
	const struct jit_dataset *data = writer->data;

	for (; stack != JIT_NONE; stack = jit_dataset__caller(data, stack)) {
		if (jit_array__push(&writer->path, jit_dataset__top(data, stack)->function))
			return -ENOMEM;
	}
	jit_json__begin(json, "frames", '[');
	while (writer->path.count)
		put_text(writer, json, NULL,
			 data->functions.at[writer->path.at[--writer->path.count]].name);
	jit_json__end(json, ']');
	return 0;
}

/* Labels are members of the row itself, since a store may not read objects within objects. */
static int make_head(struct writer *writer, const struct jit_data_entry *entry)
{
	const struct jit_dataset *data = writer->data;
	const struct jit_data_event *event = &data->events.at[entry->event];
	struct jit_json json = { .out = &writer->head };

	if (jit_dataset__labels_of(data, entry, &writer->labels))
		return -ENOMEM;
	writer->head.size = 0;
	jit_json__begin(&json, NULL, '{');
	jit_json__number(&json, "time", jit_dataset__date_of(data, entry) / JIT_SECOND);
	jit_array__for_each(label, &writer->labels.list) {
		struct jit_str key = jit_dataset__text(data, label->key);

		if (!jit_label__check_key(key))
			put_text(writer, &json, key.data, label->value);
	}
	if (entry->thread != JIT_NONE) {
		const struct jit_data_thread *thread = &data->threads.at[entry->thread];

		put_text(writer, &json, "process", thread->process_name);
		jit_json__number(&json, "pid", thread->pid);
		put_text(writer, &json, "thread", thread->name);
		jit_json__number(&json, "tid", thread->tid);
	}
	jit_json__text(&json, "activity", jit_activities[entry->activity].key);
	put_text(writer, &json, "event", event->name);
	jit_json__text(&json, "unit", event->is_time ? "nanoseconds" : "count");
	if (put_frames(writer, &json, entry->stack))
		return -ENOMEM;
	return writer->head.failed || writer->name.failed ? -ENOMEM : 0;
}

static int add_entry(struct writer *writer, const struct jit_data_entry *entry)
{
	struct sum *sum, none = { 0 };
	uint32_t row;
	int added;

	if (make_head(writer, entry))
		return -ENOMEM;
	added = jit_intern__add(&writer->heads,
				(struct jit_str){ (const char *)writer->head.data, writer->head.size },
				&row);
	if (added < 0 || (added && jit_array__push(&writer->sums, none)))
		return -ENOMEM;
	sum = &writer->sums.at[row];
	sum->samples = jit_add_capped(sum->samples, entry->samples);
	sum->weight = jit_add_capped(sum->weight, entry->weight);
	return 0;
}

int jit_jsonl__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out)
{
	struct writer writer = { .data = data };
	int err = 0;

	jit_array__for_each(entry, &data->entries) {
		if (!err && entry->event == event)
			err = add_entry(&writer, entry);
	}
	for (uint32_t i = 0; i < writer.sums.count && !err; i++) {
		struct jit_json json = { .out = out, .depth = 1, .has_value = true };
		struct jit_str head = jit_intern__text(&writer.heads, i);

		jit_buf__bytes(out, head.data, head.size);
		jit_json__number(&json, "samples", writer.sums.at[i].samples);
		jit_json__number(&json, "value", writer.sums.at[i].weight);
		jit_json__end(&json, '}');
		jit_buf__u8(out, '\n');
	}
	jit_intern__free(&writer.heads);
	jit_array__free(&writer.sums);
	jit_buf__free(&writer.head);
	jit_buf__free(&writer.name);
	jit_array__free(&writer.labels.list);
	jit_array__free(&writer.path);
	return out->failed ? -ENOMEM : err;
}
