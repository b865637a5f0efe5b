// SPDX-License-Identifier: GPL-2.0
#include "snapshots.h"

#include "../base/cursor.h"

#define MAGIC "perf-jit frames 1\n"

int jit_snapshot_writer__add(struct jit_snapshot_writer *writer, const struct jit_moment *moment,
			     const struct jit_snapshot *snapshot)
{
	uint32_t count = moment->flags & JIT_SNAPSHOT_TORN ? 0 : snapshot->frames.count, kept = 0;
	const struct jit_read_frame *frames = snapshot->frames.at;
	struct jit_buf *out = &writer->out;

	if (!writer->has_begun)
		jit_buf__printf(out, MAGIC);
	writer->has_begun = true;
	while (writer->functions < snapshot->functions.entries.count) {
		struct jit_str function = jit_intern__text(&snapshot->functions, writer->functions++);

		jit_buf__u8(out, 'F');
		jit_buf__bytes(out, function.data, function.size);
	}
	while (kept < jit_min(count, writer->previous.count) &&
	       !memcmp(&frames[count - 1 - kept], &writer->previous.at[kept], sizeof(*frames)))
		kept++;

	jit_buf__u8(out, 'S');
	jit_buf__uleb(out, moment->tid);
	jit_buf__uleb(out, moment->time);
	jit_buf__uleb(out, moment->time - moment->since);
	jit_buf__uleb(out, moment->flags);
	jit_buf__uleb(out, kept);
	jit_buf__uleb(out, count - kept);
	writer->previous.count = kept;
	for (uint32_t i = count - kept; i--;) {
		jit_buf__uleb(out, frames[i].function);
		jit_buf__uleb(out, frames[i].line);
		jit_buf__uleb(out, frames[i].entry);
		if (jit_array__push(&writer->previous, frames[i]))
			return -ENOMEM;
	}
	return out->failed ? -ENOMEM : 0;
}

void jit_snapshot_writer__free(struct jit_snapshot_writer *writer)
{
	jit_buf__free(&writer->out);
	jit_array__free(&writer->previous);
}

struct log_reader {
	struct jit_snapshots *all;
	struct jit_cursor in;
	JIT_ARRAY(uint32_t) functions;	/* the set's number for each of the log's */
	JIT_ARRAY(uint32_t) nodes;	/* those of the last snapshot, from the outermost on */
};

static struct jit_snapshot_function take_function(struct jit_cursor *in)
{
	struct jit_snapshot_function function = { .first_line = jit_cursor__uleb(in) };

	function.name = jit_cursor__string(in);
	function.file = jit_cursor__string(in);
	return function;
}

struct jit_snapshot_function jit_snapshots__function(const struct jit_snapshots *all, uint32_t id)
{
	struct jit_str text = jit_intern__text(&all->functions, id);
	struct jit_cursor in = jit_cursor(text.data, text.size, false);

	return take_function(&in);
}

static int read_function(struct log_reader *reader)
{
	const uint8_t *start = reader->in.at;
	uint32_t id;

	if (!take_function(&reader->in).name.size || !jit_cursor__ok(&reader->in))
		return -EINVAL;
	if (jit_intern__add(&reader->all->functions,
			    (struct jit_str){ (const char *)start, reader->in.at - start }, &id) < 0)
		return -ENOMEM;
	return jit_array__push(&reader->functions, id);
}

static int read_frame(struct log_reader *reader)
{
	struct jit_snapshots *all = reader->all;
	uint64_t function = jit_cursor__uleb(&reader->in);
	struct jit_snapshot_node node = {
		.caller = reader->nodes.count ? reader->nodes.at[reader->nodes.count - 1] : JIT_NONE,
	};
	uint32_t id;
	int added;

	node.frame.line = jit_cursor__uleb(&reader->in);
	node.frame.entry = jit_cursor__uleb(&reader->in);
	if (!jit_cursor__ok(&reader->in) || function >= reader->functions.count)
		return -EINVAL;
	node.frame.function = reader->functions.at[function];
	added = jit_intern__add(&all->node_keys, (struct jit_str){ (const char *)&node, sizeof(node) }, &id);
	if (added < 0 || (added && jit_array__push(&all->nodes, node)))
		return -ENOMEM;
	return jit_array__push(&reader->nodes, id);
}

static int read_snapshot(struct log_reader *reader)
{
	struct jit_taken taken = { .delay = JIT_NONE };
	struct jit_cursor *in = &reader->in;
	uint64_t kept, added;
	int err = 0;

	taken.moment.tid = jit_cursor__uleb(in);
	taken.moment.time = jit_cursor__uleb(in);
	taken.moment.since = taken.moment.time - jit_cursor__uleb(in);
	taken.moment.flags = jit_cursor__uleb(in);
	kept = jit_cursor__uleb(in);
	added = jit_cursor__uleb(in);
	if (!jit_cursor__ok(in) || kept > reader->nodes.count || added > JIT_MAX_READ_FRAMES - kept)
		return -EINVAL;
	for (reader->nodes.count = kept; added && !err; added--)
		err = read_frame(reader);
	taken.node = reader->nodes.count ? reader->nodes.at[reader->nodes.count - 1] : JIT_NONE;
	return err ? err : jit_array__push(&reader->all->list, taken);
}

int jit_snapshots__read(struct jit_snapshots *all, const void *data, size_t size)
{
	struct log_reader reader = { .all = all, .in = jit_cursor(data, size, false) };
	const uint8_t *magic = jit_cursor__take(&reader.in, strlen(MAGIC));
	int err = magic && !memcmp(magic, MAGIC, strlen(MAGIC)) ? 0 : -EINVAL;

	while (!err && jit_cursor__left(&reader.in)) {
		uint8_t kind = jit_cursor__u8(&reader.in);

		if (kind == 'F')
			err = read_function(&reader);
		else
			err = kind == 'S' ? read_snapshot(&reader) : -EINVAL;
	}
	jit_array__free(&reader.functions);
	jit_array__free(&reader.nodes);
	return err;
}

void jit_snapshots__free(struct jit_snapshots *all)
{
	jit_intern__free(&all->functions);
	jit_intern__free(&all->node_keys);
	jit_array__free(&all->nodes);
	jit_array__free(&all->list);
}
