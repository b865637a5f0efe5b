// SPDX-License-Identifier: GPL-2.0
/* Reads a recording's events and features: from a file's header, or from a pipe's records. */
#include <time.h>

#include "reader.h"

/* In a file all events take the room of the largest. The kernel refuses more than a page. */
#define MAX_ATTR_SIZE 4096

/* Reads as zeros past the end, which suits the fields that an older perf did not have. */
static struct jit_cursor from(struct jit_cursor in, uint64_t offset)
{
	jit_cursor__take(&in, offset);
	return in;
}

static uint64_t u64_at(struct jit_cursor in, uint64_t offset)
{
	in = from(in, offset);
	return jit_cursor__u64(&in);
}

static uint32_t u32_at(struct jit_cursor in, uint64_t offset)
{
	in = from(in, offset);
	return jit_cursor__u32(&in);
}

/* Big-endian compilers fill bit fields from the top. */
static bool attr_flag(struct jit_cursor attr, unsigned int bit)
{
	bool little = JIT_HOST_IS_LITTLE != attr.swap;

	return u64_at(attr, JIT_ATTR_FLAGS_AT) >> (little ? bit : 63 - bit) & 1;
}

static int add_attr(struct jit_recording *recording, struct jit_cursor raw, struct jit_cursor ids)
{
	struct jit_attr attr = {
		.raw = raw,
		.ids = ids,
		.type = u32_at(raw, 0),
		.config = u64_at(raw, JIT_ATTR_CONFIG_AT),
		.period = attr_flag(raw, JIT_ATTR_BIT_FREQ) ? 1 : u64_at(raw, JIT_ATTR_PERIOD_AT),
		.sample_type = u64_at(raw, JIT_ATTR_SAMPLE_TYPE_AT),
		.read_format = u64_at(raw, JIT_ATTR_READ_FORMAT_AT),
		.branch_type = u64_at(raw, JIT_ATTR_BRANCH_TYPE_AT),
		.user_regs = u64_at(raw, JIT_ATTR_USER_REGS_AT),
		.copy_size = u32_at(raw, JIT_ATTR_USER_STACK_AT),
		.intr_regs = u64_at(raw, JIT_ATTR_INTR_REGS_AT),
		.inherit = attr_flag(raw, JIT_ATTR_BIT_INHERIT),
		.sample_id_all = attr_flag(raw, JIT_ATTR_BIT_SAMPLE_ID_ALL),
		.has_clock = attr_flag(raw, JIT_ATTR_BIT_USE_CLOCKID),
	};
	struct jit_cursor max_stack = from(raw, JIT_ATTR_MAX_STACK_AT);

	attr.max_stack = jit_cursor__u16(&max_stack);
	attr.monotonic = attr.has_clock && u32_at(raw, JIT_ATTR_CLOCK_AT) == CLOCK_MONOTONIC;
	while (jit_cursor__left(&ids) >= sizeof(uint64_t)) {
		if (jit_table__set(&recording->attr_by_id, jit_cursor__u64(&ids),
				   recording->attrs.count))
			return -ENOMEM;
	}
	return jit_array__push(&recording->attrs, attr);
}

/* Reads an offset and a size from @in, and returns that part of @file. */
static struct jit_cursor read_section(struct jit_cursor *in, struct jit_cursor file)
{
	uint64_t offset = jit_cursor__u64(in), size = jit_cursor__u64(in);

	file = from(file, jit_cursor__ok(in) ? offset : UINT64_MAX);
	return jit_cursor__items(&file, size, 1);
}

static int read_attrs(struct jit_recording *recording, struct jit_cursor attrs, uint64_t entry_size,
		      struct jit_cursor file)
{
	size_t ids_size = 0;
	int err = 0;

	if (!jit_cursor__ok(&attrs) || entry_size < JIT_PERF_MIN_ATTR_SIZE + JIT_PERF_SECTION_SIZE)
		return -EINVAL;
	while (!err && jit_cursor__left(&attrs)) {
		struct jit_cursor raw, ids;

		raw = jit_cursor__items(&attrs, entry_size - JIT_PERF_SECTION_SIZE, 1);
		ids = read_section(&attrs, file);
		ids_size += jit_cursor__left(&ids);
		if (!jit_cursor__ok(&ids) || ids_size > jit_cursor__left(&file))
			return -EINVAL;
		err = add_attr(recording, raw, ids);
	}
	return err;
}

/* The bitmap is made of longs, which a 32-bit big-endian recorder orders unlike all others. */
static void read_bitmap(struct jit_cursor *in, uint64_t bitmap[JIT_FEATURES / 64])
{
	bool halves_swapped;

	for (int i = 0; i < JIT_FEATURES / 64; i++)
		bitmap[i] = jit_cursor__u64(in);
	halves_swapped = JIT_HOST_IS_LITTLE == in->swap && !(uint32_t)bitmap[0];
	for (int i = 0; halves_swapped && i < JIT_FEATURES / 64; i++)
		bitmap[i] = bitmap[i] << 32 | bitmap[i] >> 32;
}

/* Returns how many features lie outside the file. */
static unsigned int read_features(struct jit_recording *recording, struct jit_cursor *header,
				  struct jit_cursor file)
{
	struct jit_cursor table = from(file, recording->parts->end);
	uint64_t bitmap[JIT_FEATURES / 64];
	unsigned int lost = 0;
	size_t total = 0;

	read_bitmap(header, bitmap);
	for (int id = 0; id < JIT_FEATURES; id++) {
		struct jit_cursor section;

		if (!(bitmap[id / 64] >> id % 64 & 1))
			continue;
		section = read_section(&table, file);
		total += jit_cursor__left(&section);
		if (jit_cursor__ok(&section) && total <= jit_cursor__left(&file))
			recording->features[id] = section;
		else
			lost++;
	}
	return lost;
}

static int read_file_header(struct jit_recording *recording, struct jit_cursor *in,
			    struct jit_cursor file, struct jit_diag *diag)
{
	struct jit_part *part = recording->parts;
	uint64_t entry_size = jit_cursor__u64(in);
	struct jit_cursor attrs = read_section(in, file);
	uint64_t start = jit_cursor__u64(in), size = jit_cursor__u64(in);
	unsigned int lost;
	int err;

	jit_cursor__take(in, JIT_PERF_SECTION_SIZE);
	err = read_attrs(recording, attrs, entry_size, file);
	if (err == -EINVAL || start > part->file.size || start < JIT_PERF_FILE_HEADER_SIZE)
		return jit_diag__error(diag, -EINVAL, "%s: its header is damaged or cut short",
				       part->file.path);
	part->start = start;
	if (!size || size > part->file.size - start) {
		recording->unfinished = true;
		jit_diag__warn(diag, "recording-cut",
			       "%s %s; its whole records are used, but its features are lost",
			       part->file.path,
			       size ? "is cut short" : "was not finished: was perf record killed?");
		return err;
	}
	part->end = start + size;
	part->open_ended = false;
	lost = read_features(recording, in, file);
	if (lost)
		jit_diag__warn(diag, "recording-cut",
			       "%s is cut short after its samples; %u features are lost",
			       part->file.path, lost);
	return err;
}

static void take_feature(struct jit_recording *recording, struct jit_cursor body)
{
	uint64_t id = jit_cursor__u64(&body);

	/* A pipe ends its features with an empty one. Only these two are empty by nature. */
	if (id && id < JIT_FEATURES &&
	    (jit_cursor__left(&body) || id == JIT_FEATURE_BRANCH_STACK || id == JIT_FEATURE_STAT))
		recording->features[id] = body;
}

static int take_header_record(struct jit_recording *recording, const struct jit_record *record)
{
	struct jit_stretch stretch = { record->start, record->end };
	struct jit_cursor body = record->body, raw;
	int err = 0;

	switch (record->type) {
	case JIT_RECORD_ATTR:
		raw = jit_cursor__items(&body, u32_at(body, JIT_ATTR_SIZE_AT), 1);
		if (jit_cursor__left(&raw) < JIT_PERF_MIN_ATTR_SIZE ||
		    jit_cursor__left(&raw) > MAX_ATTR_SIZE)
			return -EINVAL;
		err = add_attr(recording, raw, body);
		break;
	case JIT_RECORD_FEATURE:
		take_feature(recording, body);
		break;
	case JIT_RECORD_TRACING_DATA:
		recording->features[JIT_FEATURE_TRACING_DATA] = record->payload;
		break;
	case JIT_RECORD_BUILD_ID:
		jit_buf__bytes(&recording->piped_build_ids, body.at - JIT_RECORD_HEADER_SIZE,
			       jit_cursor__left(&body) + JIT_RECORD_HEADER_SIZE);
		break;
	default:
		return 0;
	}
	return err ? err : jit_array__push(&recording->header_records, stretch);
}

static int read_pipe_header(struct jit_recording *recording, struct jit_diag *diag)
{
	struct jit_buf *ids = &recording->piped_build_ids;
	struct jit_reader reader;
	struct jit_record record;
	int err = 0;

	recording->is_pipe = true;
	recording->parts->start = JIT_PERF_PIPE_HEADER_SIZE;
	jit_reader__init(&reader, recording, diag);
	reader.keep_packed = true;
	while (!err && jit_reader__next(&reader, &record))
		err = take_header_record(recording, &record);
	if (err == -EINVAL)
		jit_diag__error(diag, err, "%s: the event at byte %llu is damaged", recording->path,
				(unsigned long long)record.start);
	if (ids->size)
		recording->features[JIT_FEATURE_BUILD_ID] =
			jit_cursor(ids->data, ids->size, recording->swap);
	return jit_reader__finish(&reader, ids->failed ? -ENOMEM : err);
}

int jit_recording__read_header(struct jit_recording *recording, struct jit_diag *diag)
{
	const struct jit_file *first = &recording->parts->file;
	struct jit_cursor file = jit_cursor(first->data, first->size, false), in;
	bool tracepoints = false;
	uint64_t size;
	int err;

	file.swap = recording->swap = u64_at(file, 0) != JIT_PERF_MAGIC;
	in = file;
	if (jit_cursor__u64(&in) != JIT_PERF_MAGIC)
		return jit_diag__error(diag, -EINVAL, "%s is %s", first->path,
				       first->size ? "not a perf recording" : "empty");
	size = jit_cursor__u64(&in);
	err = size == JIT_PERF_PIPE_HEADER_SIZE ? read_pipe_header(recording, diag) :
						  read_file_header(recording, &in, file, diag);
	if (err)
		return err;
	if (!recording->attrs.count)
		return jit_diag__error(diag, -EINVAL, "%s describes no events", first->path);

	recording->timed = true;
	jit_array__for_each(attr, &recording->attrs) {
		recording->timed &= attr->sample_id_all && (attr->sample_type & JIT_SAMPLE_TIME);
		tracepoints |= attr->type == JIT_EVENT_TRACEPOINT;
	}
	if (tracepoints && !recording->features[JIT_FEATURE_TRACING_DATA].at)
		jit_diag__warn(diag, "formats-lost",
			       "%s has lost its tracepoints' formats; perf may refuse it",
			       first->path);
	return 0;
}
