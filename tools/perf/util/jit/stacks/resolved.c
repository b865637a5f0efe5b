// SPDX-License-Identifier: GPL-2.0
/*
 * The section is a version, then six lists: texts, events, functions, rows, threads and counts of
 * compilations. Each list is a count and its items, and every number is a ULEB128, so it has no
 * byte order.
 */
#include "resolved.h"

#include "../logs/annex.h"

#define VERSION 1

/* Numbers the texts and functions that the section uses, since it needs few of the frames'. */
struct writer {
	const struct jit_frames *frames;
	struct jit_table text_numbers, function_numbers;
	struct jit_buf texts, functions, rest;
	int err;
};

/* In the section, texts count from 1, and 0 is none. */
static void put_text(struct writer *writer, struct jit_buf *out, uint32_t text)
{
	uint32_t number = text == JIT_NONE ? 0 : jit_table__get(&writer->text_numbers, text);

	if (number == JIT_NONE) {
		struct jit_str bytes = jit_frames__text(writer->frames, text);

		number = writer->text_numbers.count + 1;
		jit_buf__uleb(&writer->texts, bytes.size);
		jit_buf__bytes(&writer->texts, bytes.data, bytes.size);
		if (jit_table__set(&writer->text_numbers, text, number))
			writer->err = -ENOMEM;
	}
	jit_buf__uleb(out, number);
}

static void put_function(struct writer *writer, uint32_t id)
{
	const struct jit_function *function = &writer->frames->functions.at[id];
	uint32_t number = jit_table__get(&writer->function_numbers, id);

	if (number == JIT_NONE) {
		number = writer->function_numbers.count;
		put_text(writer, &writer->functions, function->key.name);
		put_text(writer, &writer->functions, function->key.long_name);
		put_text(writer, &writer->functions, function->spelling);
		jit_buf__uleb(&writer->functions, function->key.variant);
		jit_buf__uleb(&writer->functions, function->is_stub);
		if (jit_table__set(&writer->function_numbers, id, number))
			writer->err = -ENOMEM;
	}
	jit_buf__uleb(&writer->rest, number);
}

static void put_rest(struct writer *writer, const struct jit_resolved *resolved)
{
	struct jit_buf *out = &writer->rest;
	uint64_t vaddr = 0;

	jit_buf__uleb(out, resolved->rows.count);
	jit_array__for_each(row, &resolved->rows) {
		const struct jit_frame *frame = &writer->frames->list.at[row->frame];

		jit_buf__uleb(out, row->vaddr - vaddr);
		vaddr = row->vaddr;
		put_function(writer, frame->function);
		put_text(writer, out, frame->file);
		jit_buf__uleb(out, frame->line);
		jit_buf__uleb(out, frame->kind);
		jit_buf__uleb(out, frame->tier);
		jit_buf__uleb(out, frame->naming);
		jit_buf__uleb(out, row->end);
	}
	jit_buf__uleb(out, resolved->threads.count);
	jit_array__for_each(thread, &resolved->threads) {
		jit_buf__uleb(out, thread->tid);
		jit_buf__uleb(out, thread->time);
		put_text(writer, out, thread->name);
	}
	jit_buf__uleb(out, resolved->compiled.count);
	jit_array__for_each(item, &resolved->compiled) {
		jit_buf__uleb(out, item->pid);
		put_function(writer, item->function);
		jit_buf__uleb(out, item->count);
	}
}

int jit_resolved__write(const struct jit_resolved *resolved, const struct jit_frames *frames,
			struct jit_buf *out)
{
	struct writer writer = { .frames = frames };

	put_rest(&writer, resolved);
	jit_buf__uleb(out, VERSION);
	jit_buf__uleb(out, writer.text_numbers.count);
	jit_buf__bytes(out, writer.texts.data, writer.texts.size);
	jit_buf__uleb(out, resolved->events.count);
	jit_array__for_each(event, &resolved->events) {
		jit_buf__uleb(out, event->source);
		jit_buf__uleb(out, event->copy_size);
	}
	jit_buf__uleb(out, writer.function_numbers.count);
	jit_buf__bytes(out, writer.functions.data, writer.functions.size);
	jit_buf__bytes(out, writer.rest.data, writer.rest.size);
	if (writer.texts.failed || writer.functions.failed || writer.rest.failed || out->failed)
		writer.err = -ENOMEM;
	jit_table__free(&writer.text_numbers);
	jit_table__free(&writer.function_numbers);
	jit_buf__free(&writer.texts);
	jit_buf__free(&writer.functions);
	jit_buf__free(&writer.rest);
	return writer.err;
}

/* Damage fails the cursor. The functions that read return 0 or -ENOMEM. */
struct reader {
	struct jit_resolved *resolved;
	struct jit_frames *frames;
	struct jit_cursor in;
	bool with_lines;
	JIT_ARRAY(uint32_t) texts, functions;	/* their ids in the frames */
};

static uint64_t number_below(struct reader *reader, uint64_t limit)
{
	uint64_t number = jit_cursor__uleb(&reader->in);

	if (number < limit)
		return number;
	jit_cursor__fail(&reader->in);
	return 0;
}

static uint32_t read_text_id(struct reader *reader)
{
	uint64_t number = number_below(reader, reader->texts.count + 1);

	return number ? reader->texts.at[number - 1] : JIT_NONE;
}

static int read_text(struct reader *reader)
{
	struct jit_cursor bytes = jit_cursor__items(&reader->in, jit_cursor__uleb(&reader->in), 1);
	struct jit_str text = { (const char *)bytes.at, jit_cursor__left(&bytes) };
	uint32_t id;

	if (jit_frames__add_text(reader->frames, text, &id))
		return -ENOMEM;
	return jit_array__push(&reader->texts, id);
}

static int read_event(struct reader *reader)
{
	struct jit_resolved_event event = { .source = number_below(reader, JIT_STACKS_DWARF + 1) };

	event.copy_size = jit_cursor__uleb(&reader->in);
	return jit_array__push(&reader->resolved->events, event);
}

static int read_function(struct reader *reader)
{
	struct jit_function_key key = { .dso = JIT_NONE, .origin = JIT_ORIGIN_JIT };
	uint32_t spelling, id;

	key.name = read_text_id(reader);
	key.long_name = read_text_id(reader);
	spelling = read_text_id(reader);
	key.variant = jit_cursor__uleb(&reader->in);
	if (key.name == JIT_NONE || key.long_name == JIT_NONE) {
		jit_cursor__fail(&reader->in);
		return 0;
	}
	if (jit_frames__add_function(reader->frames, &key, &id))
		return -ENOMEM;
	reader->frames->functions.at[id].spelling = spelling;
	reader->frames->functions.at[id].is_stub = jit_cursor__uleb(&reader->in);
	return jit_array__push(&reader->functions, id);
}

static int read_row(struct reader *reader)
{
	struct jit_resolved *resolved = reader->resolved;
	struct jit_resolved_row row = { .vaddr = number_below(reader, JIT_RESOLVED_SIZE) };
	uint32_t function = number_below(reader, reader->functions.count);
	struct jit_frame frame = { .dso = JIT_NONE };

	if (resolved->rows.count)
		row.vaddr += resolved->rows.at[resolved->rows.count - 1].vaddr;
	frame.file = read_text_id(reader);
	frame.line = number_below(reader, UINT32_MAX + 1ULL);
	frame.kind = number_below(reader, JIT_FRAME_KINDS);
	frame.tier = number_below(reader, JIT_TIERS);
	frame.naming = number_below(reader, JIT_NAMINGS);
	row.end = number_below(reader, JIT_STACK_ENDS);
	if (!jit_cursor__ok(&reader->in))
		return 0;
	frame.function = reader->functions.at[function];
	if (!reader->with_lines) {
		frame.file = JIT_NONE;
		frame.line = 0;
	}
	if (resolved->image->has_moved) {
		frame.in_moved_image = true;
		frame.dso = resolved->image->number;
	}
	if (jit_frames__add(reader->frames, &frame, &row.frame))
		return -ENOMEM;
	return jit_array__push(&resolved->rows, row);
}

static int read_thread(struct reader *reader)
{
	struct jit_resolved_thread thread = { .tid = jit_cursor__uleb(&reader->in) };

	thread.time = jit_cursor__uleb(&reader->in);
	thread.name = read_text_id(reader);
	return jit_array__push(&reader->resolved->threads, thread);
}

static int read_count(struct reader *reader)
{
	struct jit_resolved_count item = { .pid = jit_cursor__uleb(&reader->in) };
	uint32_t function = number_below(reader, reader->functions.count);

	item.count = jit_cursor__uleb(&reader->in);
	if (!jit_cursor__ok(&reader->in))
		return 0;
	item.function = reader->functions.at[function];
	return jit_array__push(&reader->resolved->compiled, item);
}

static int read_lists(struct reader *reader)
{
	static int (*const read_item[])(struct reader *) = {
		read_text, read_event, read_function, read_row, read_thread, read_count,
	};
	int err = 0;

	for (size_t list = 0; list < JIT_COUNT(read_item) && !err; list++) {
		uint64_t count = jit_cursor__uleb(&reader->in);

		while (count-- && !err && jit_cursor__ok(&reader->in))
			err = read_item[list](reader);
	}
	jit_array__free(&reader->texts);
	jit_array__free(&reader->functions);
	return err;
}

const struct jit_mapping *jit_resolved__mapping(const struct jit_processes *all,
						const struct jit_process **process)
{
	jit_array__for_each(entry, &all->list) {
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct jit_mapping *mapping = jit_strata__top(&(*entry)->mapping_strata,
								    JIT_RESOLVED_BASE, JIT_NEVER,
								    &cell);

		*process = *entry;
		if (mapping && jit_str__ends(jit_str(mapping->name), "/" JIT_RESOLVED_IMAGE))
			return mapping;
	}
	return NULL;
}

int jit_resolved__read(struct jit_resolved *resolved, struct jit_dsos *dsos,
		       struct jit_frames *frames, bool with_lines, struct jit_diag *diag)
{
	struct reader reader = { .resolved = resolved, .frames = frames, .with_lines = with_lines };
	const struct jit_process *process;
	const struct jit_mapping *mapping =
		jit_resolved__mapping(&dsos->analysis->sideband.processes, &process);
	struct jit_dso *image;
	uint64_t version;
	int err;

	if (!mapping)
		return 0;
	resolved->is_resolved = true;
	err = jit_dsos__get(dsos, process, mapping, &image);
	if (!err)
		err = jit_dsos__seek(dsos, image);
	if (err || !image->elf)
		return err;
	resolved->image = image;
	reader.in = jit_dso__section(image, JIT_RESOLVED_SECTION);
	version = jit_cursor__uleb(&reader.in);
	if (version == VERSION)
		err = read_lists(&reader);
	if (err || (version == VERSION && jit_cursor__ok(&reader.in)))
		return err;
	jit_diag__warn(diag, "image-damaged",
		       "%s %s, so its frames have only perf's names and lines", image->found_at,
		       version > VERSION ? "is from a newer perf-jit" : "is damaged");
	jit_resolved__free(resolved);
	resolved->is_resolved = true;
	return 0;
}

void jit_resolved__free(struct jit_resolved *resolved)
{
	jit_array__free(&resolved->events);
	jit_array__free(&resolved->compiled);
	jit_array__free(&resolved->rows);
	jit_array__free(&resolved->threads);
	memset(resolved, 0, sizeof(*resolved));
}

const struct jit_resolved_row *jit_resolved__row(const struct jit_resolved *resolved,
						 uint64_t vaddr)
{
	size_t before = jit_array__count_up_to(&resolved->rows, vaddr, vaddr);

	return before ? &resolved->rows.at[before - 1] : NULL;
}

uint32_t jit_resolved__thread_name(const struct jit_resolved *resolved, uint32_t tid, uint64_t time)
{
	size_t first = tid ? jit_array__count_up_to(&resolved->threads, tid, tid - 1) : 0;
	size_t last = jit_array__count_up_to(&resolved->threads, tid, tid), earlier;

	if (first >= last)
		return JIT_NONE;
	earlier = jit_count_up_to(resolved->threads.at + first, last - first,
				  sizeof(struct jit_resolved_thread),
				  offsetof(struct jit_resolved_thread, time), time);
	return earlier ? resolved->threads.at[first + earlier - 1].name : JIT_NONE;
}

struct jit_resolved_event jit_resolved__event(const struct jit_resolved *resolved,
					      const struct jit_recording *recording,
					      const struct jit_attr *attr)
{
	size_t index = attr - recording->attrs.at;
	struct jit_resolved_event event = { .source = JIT_STACKS_NONE };

	if (index < resolved->events.count)
		return resolved->events.at[index];
	if (attr->sample_type & JIT_SAMPLE_STACK_USER)
		event = (struct jit_resolved_event){ JIT_STACKS_DWARF, attr->copy_size };
	else if (attr->sample_type & JIT_SAMPLE_CALLCHAIN)
		event.source = JIT_STACKS_CHAIN;
	return event;
}
