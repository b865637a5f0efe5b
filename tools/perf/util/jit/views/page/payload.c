// SPDX-License-Identifier: GPL-2.0
#include "payload.h"

#include "../../base/json.h"
#include "../../profile/activity.h"
#include "../../profile/tally.h"
#include "../branches.h"

#define MILLISECOND 1e6
/* The largest number that JavaScript holds exactly. */
#define LARGEST ((1ULL << 53) - 1)

enum { SAME_PERIOD, NO_PERIOD };

/* The samples of one entry in one slice of time. The key is those two. */
struct cell {
	uint64_t key, samples, weight;
};

/* A line that has samples. */
struct mark {
	uint64_t key;	/* its file's number in the page, and its own */
};

/* Numbers some of the dataset's texts from 0. */
struct text_list {
	struct jit_table ids;
	JIT_ARRAY(uint32_t) texts;
};

struct writer {
	struct jit_dataset *data;
	struct jit_json json;
	struct jit_buf digits;		/* of the packed list that is being written */
	struct jit_branches branches;
	struct jit_forest_order order;
	struct text_list roots, files;
	uint64_t slice;
};

static uint32_t number_text(struct writer *writer, struct text_list *list, uint32_t text)
{
	uint32_t id = jit_table__get(&list->ids, text);

	if (id != JIT_NONE)
		return id;
	id = list->texts.count;
	if (jit_array__push(&list->texts, text) || jit_table__set(&list->ids, text, id))
		writer->json.out->failed = true;
	return id;
}

static void write_printable(struct writer *writer, const char *key, uint32_t text)
{
	if (jit_dataset__printable(writer->data, text, &text))
		writer->json.out->failed = true;
	else
		jit_json__string(&writer->json, key, jit_dataset__text(writer->data, text));
}

/* Five bits to a digit, the lowest first. Digits from 'a' on say that more follow. */
static void pack(struct writer *writer, uint64_t number)
{
	static const char last[] = "0123456789ABCDEFGHIJKLMNOPQRSTUV";
	static const char more[] = "abcdefghijklmnopqrstuvwxyz()*+,-";

	for (number = jit_min(number, LARGEST); number >= 32; number >>= 5)
		jit_buf__u8(&writer->digits, more[number & 31]);
	jit_buf__u8(&writer->digits, last[number]);
}

static void end_packed(struct writer *writer, const char *key)
{
	jit_json__string(&writer->json, key,
			 (struct jit_str){ (const char *)writer->digits.data, writer->digits.size });
	writer->json.out->failed |= writer->digits.failed;
	jit_buf__free(&writer->digits);
}

/* A thread's name or a note of a cut is a frame after the dataset's. */
static uint32_t frame_of(struct writer *writer, uint32_t branch)
{
	uint32_t label = writer->branches.forest.nodes.at[branch].label;

	if (!(label & JIT_BRANCH_TEXT))
		return writer->data->stacks.nodes.at[label].label;
	return writer->data->frames.count +
	       number_text(writer, &writer->roots, label & ~JIT_BRANCH_TEXT);
}

/* Most frames call only a few others, so a branch mostly takes one digit. */
static int write_branches(struct writer *writer)
{
	const struct jit_forest_node *nodes = writer->branches.forest.nodes.at;
	struct jit_table ranks = { 0 }, counts = { 0 };
	int err = 0;

	pack(writer, writer->branches.forest.nodes.count);
	for (uint32_t place = 1; place < writer->branches.forest.nodes.count && !err; place++) {
		uint32_t branch = writer->order.nodes[place], caller = nodes[branch].caller;
		uint32_t frame = frame_of(writer, branch), label = nodes[branch].label, steps = 0;
		uint64_t from = caller ? frame_of(writer, caller) : JIT_NONE;
		uint32_t rank = jit_table__get(&ranks, from << 32 | frame);
		bool is_hidden = !(label & JIT_BRANCH_TEXT) && !writer->data->states[label].is_users;

		for (uint32_t at = writer->order.nodes[place - 1]; at != caller; at = nodes[at].caller)
			steps++;
		pack(writer, 4 * (uint64_t)(uint32_t)(rank + 1) + 2UL * is_hidden + (steps > 0));
		if (steps)
			pack(writer, steps);
		if (rank != JIT_NONE)
			continue;
		pack(writer, frame);
		rank = jit_table__get(&counts, from) + 1;
		if (jit_table__set(&counts, from, rank) || jit_table__set(&ranks, from << 32 | frame, rank))
			err = -ENOMEM;
	}
	end_packed(writer, "branches");
	jit_table__free(&ranks);
	jit_table__free(&counts);
	return err;
}

static void write_frames(struct writer *writer)
{
	const struct jit_dataset *data = writer->data;

	pack(writer, data->frames.count + writer->roots.texts.count);
	jit_array__for_each(frame, &data->frames) {
		pack(writer, frame->function);
		pack(writer, jit_data_frame__way(frame));
		pack(writer, frame->line);
		if (frame->line)
			pack(writer, number_text(writer, &writer->files, frame->file));
	}
	for (uint32_t i = 0; i < writer->roots.texts.count; i++) {
		pack(writer, data->functions.count + i);
		pack(writer, JIT_WAY_UNKNOWN);
		pack(writer, 0);
	}
	end_packed(writer, "frames");
}

static void write_names(struct writer *writer)
{
	struct jit_json *json = &writer->json;

	jit_json__number(json, "functions", writer->data->functions.count);
	jit_json__begin(json, "names", '[');
	for (uint32_t i = 0; i < writer->data->functions.count; i++)
		jit_json__string(json, NULL, jit_dataset__label(writer->data, i));
	jit_array__for_each(text, &writer->roots.texts)
		write_printable(writer, NULL, *text);
	jit_json__end(json, ']');
	jit_json__begin(json, "files", '[');
	jit_array__for_each(text, &writer->files.texts)
		write_printable(writer, NULL, *text);
	jit_json__end(json, ']');
}

/* What each sample of the @count cells weighs, or 0 if they differ. */
static uint64_t find_period(const struct cell *cells, uint32_t count)
{
	uint64_t period = cells->weight / cells->samples;

	for (uint32_t i = 0; i < count; i++) {
		if (cells[i].weight != cells[i].samples * period)
			return 0;
	}
	return period < LARGEST - NO_PERIOD ? period : 0;
}

static void pack_entry(struct writer *writer, const struct cell *cells, uint32_t count,
		       uint64_t *last_period)
{
	uint32_t index = cells->key >> 32, slice = 0;
	const struct jit_data_entry *entry = &writer->data->entries.at[index];
	uint64_t period = find_period(cells, count);

	pack(writer, (uint64_t)entry->event * JIT_ACTIVITIES + entry->activity);
	pack(writer, entry->run);
	pack(writer, (uint32_t)(entry->thread + 1));
	pack(writer, writer->order.places[writer->branches.of_entry[index]]);
	pack(writer, period == *last_period ? SAME_PERIOD : NO_PERIOD + period);
	*last_period = period;
	pack(writer, count);
	for (const struct cell *cell = cells; cell < cells + count; cell++) {
		pack(writer, 2UL * ((uint32_t)cell->key - slice) + (cell->samples > 1));
		slice = cell->key;
		if (cell->samples > 1)
			pack(writer, cell->samples);
		if (!period)
			pack(writer, cell->weight);
	}
}

/* Adds up the sorted @cells that have one key, and returns how many are left. */
static uint32_t join_cells(struct cell *cells, uint32_t count)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (!kept || cells[kept - 1].key != cells[i].key) {
			cells[kept++] = cells[i];
			continue;
		}
		cells[kept - 1].samples += cells[i].samples;
		cells[kept - 1].weight = jit_add_capped(cells[kept - 1].weight, cells[i].weight);
	}
	return kept;
}

static int write_entries(struct writer *writer)
{
	const struct jit_dataset *data = writer->data;
	JIT_ARRAY(struct cell) cells = { 0 };
	uint64_t period = 0;
	int err = 0;

	jit_array__for_each(it, &data->moments) {
		const struct cell cell = {
			(uint64_t)it->entry << 32 | it->time / writer->slice, it->samples, it->weight,
		};

		if (!err)
			err = jit_array__push(&cells, cell);
	}
	for (uint32_t i = 0; i < data->entries.count && !err; i++) {
		const struct jit_data_entry *it = &data->entries.at[i];
		const struct cell cell = { (uint64_t)i << 32, it->samples, it->weight };

		if (it->thread == JIT_NONE)
			err = jit_array__push(&cells, cell);
	}
	if (!err)
		err = jit_array__sort(&cells, key);
	if (cells.at)
		cells.count = join_cells(cells.at, cells.count);
	pack(writer, data->entries.count);
	pack(writer, cells.count);
	for (uint32_t at = 0, end; at < cells.count && !err; at = end) {
		end = jit_array__count_up_to(&cells, key, cells.at[at].key | UINT32_MAX);
		pack_entry(writer, cells.at + at, end - at, &period);
	}
	end_packed(writer, "entries");
	jit_array__free(&cells);
	return err;
}

/* The lines around the @count marks of one file. A number says which line follows. */
static int write_excerpts(struct writer *writer, struct jit_source_finder *finder,
			  const struct mark *marks, uint32_t count)
{
	struct jit_source_text text;
	struct jit_str source;
	uint64_t next = 0;
	int err = jit_source_text__open(&text, finder, writer->data,
					writer->files.texts.at[marks->key >> 32]);

	jit_json__begin(&writer->json, NULL, '[');
	for (uint32_t i = 0; i < count && !err; i++) {
		uint64_t line = (uint32_t)marks[i].key;
		uint64_t first = jit_max(jit_sub_capped(line, JIT_SOURCE_CONTEXT), 1);

		if (first > next && first <= text.starts.count)
			jit_json__number(&writer->json, NULL, first);
		for (next = jit_max(next, first);
		     next <= line + JIT_SOURCE_CONTEXT && jit_source_text__line(&text, next, &source);
		     next++)
			jit_json__string(&writer->json, NULL, source);
	}
	jit_json__end(&writer->json, ']');
	jit_source_text__close(&text);
	return err;
}

static int write_sources(struct writer *writer, struct jit_source_finder *finder)
{
	JIT_ARRAY(struct mark) marks = { 0 };
	int err = 0;

	jit_array__for_each(frame, &writer->data->frames) {
		struct mark mark = {
			(uint64_t)jit_table__get(&writer->files.ids, frame->file) << 32 | frame->line,
		};

		if (!err && frame->line && finder->folders.count)
			err = jit_array__push(&marks, mark);
	}
	if (!err)
		err = jit_array__sort(&marks, key);
	jit_json__number(&writer->json, "context", JIT_SOURCE_CONTEXT);
	jit_json__begin(&writer->json, "sources", '[');
	for (uint32_t at = 0, end; at < marks.count && !err; at = end) {
		end = jit_array__count_up_to(&marks, key, marks.at[at].key | UINT32_MAX);
		err = write_excerpts(writer, finder, marks.at + at, end - at);
	}
	jit_json__end(&writer->json, ']');
	jit_array__free(&marks);
	return err;
}

static void write_runs(struct writer *writer)
{
	struct jit_json *json = &writer->json;
	uint64_t duration = 0;

	jit_json__begin(json, "runs", '[');
	jit_array__for_each(run, &writer->data->runs) {
		jit_json__begin(json, NULL, '{');
		jit_json__string(json, "name",
				 jit_path__name(jit_dataset__text(writer->data, run->name)));
		jit_json__bool(json, "isBase", run->is_base);
		jit_json__end(json, '}');
		/* Each run's slice is a multiple of any that is shorter. */
		writer->slice = jit_max(writer->slice, run->slice);
		duration = jit_max(duration, run->duration);
	}
	jit_json__end(json, ']');
	jit_json__decimal(json, "sliceMs", writer->slice / MILLISECOND);
	jit_json__number(json, "slices", duration / writer->slice + 1);
}

static void write_threads(struct writer *writer)
{
	struct jit_json *json = &writer->json;

	jit_json__begin(json, "threads", '[');
	jit_array__for_each(thread, &writer->data->threads) {
		jit_json__begin(json, NULL, '{');
		jit_json__number(json, "pid", thread->pid);
		jit_json__number(json, "tid", thread->tid);
		write_printable(writer, "name", thread->name);
		write_printable(writer, "process", thread->process_name);
		jit_json__end(json, '}');
	}
	jit_json__end(json, ']');
}

static void write_terms(struct writer *writer)
{
	struct jit_json *json = &writer->json;

	jit_json__begin(json, "events", '[');
	jit_array__for_each(event, &writer->data->events) {
		jit_json__begin(json, NULL, '{');
		write_printable(writer, "name", event->name);
		jit_json__bool(json, "isTime", event->is_time);
		jit_json__number(json, "samples", event->sampled[0]);
		jit_json__end(json, '}');
	}
	jit_json__end(json, ']');
	jit_json__begin(json, "activities", '[');
	for (int i = 0; i < JIT_ACTIVITIES; i++) {
		jit_json__begin(json, NULL, '{');
		jit_json__text(json, "label", jit_activities[i].label);
		jit_json__number(json, "note", writer->data->notes[i]);
		jit_json__end(json, '}');
	}
	jit_json__end(json, ']');
	jit_json__begin(json, "ways", '[');
	for (int i = 0; i < JIT_WAYS; i++)
		jit_json__text(json, NULL, jit_way_labels[i]);
	jit_json__end(json, ']');
}

static int write_all(struct writer *writer, const struct jit_page_opts *opts)
{
	int err;

	jit_json__begin(&writer->json, NULL, '{');
	jit_json__text(&writer->json, "title", opts->title);
	jit_json__number(&writer->json, "event", opts->event);
	jit_json__bool(&writer->json, "hasOnlyUsers", writer->data->has_only_users);
	write_terms(writer);
	write_runs(writer);
	write_threads(writer);
	err = write_branches(writer);
	write_frames(writer);
	write_names(writer);
	if (!err)
		err = write_entries(writer);
	if (!err && !writer->json.out->failed)
		err = write_sources(writer, opts->finder);
	jit_json__end(&writer->json, '}');
	return err;
}

int jit_payload__write(struct jit_dataset *data, const struct jit_page_opts *opts,
		       struct jit_buf *out)
{
	struct writer writer = { .data = data, .json.out = out, .slice = 1 };
	int err = jit_branches__build(&writer.branches, data, JIT_NONE, true);

	if (!err)
		err = jit_forest_order__init(&writer.order, &writer.branches.forest);
	if (!err)
		err = write_all(&writer, opts);
	jit_branches__free(&writer.branches);
	jit_forest_order__free(&writer.order);
	jit_table__free(&writer.roots.ids);
	jit_array__free(&writer.roots.texts);
	jit_table__free(&writer.files.ids);
	jit_array__free(&writer.files.texts);
	return out->failed ? -ENOMEM : err;
}
