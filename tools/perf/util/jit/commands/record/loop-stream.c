// SPDX-License-Identifier: GPL-2.0
#include "loop-stream.h"

#include <fcntl.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../recording/sample.h"

#define PIPE_SIZE (1 << 20)

static int add_interval(struct jit_stream *stream, uint64_t start, uint64_t end)
{
	const struct jit_interval interval = { .start = start, .end = end, .draft.fd = -1 };

	return jit_array__push(&stream->intervals, interval);
}

int jit_stream__begin(struct jit_stream *stream, struct jit_raw *raw, uint64_t start, uint64_t end,
		      uint64_t length, struct jit_diag *diag)
{
	*stream = (struct jit_stream){ .raw = raw, .length = length, .ends = { -1, -1 } };
	if (pipe2(stream->ends, O_CLOEXEC) || fcntl(stream->ends[0], F_SETFL, O_NONBLOCK))
		return jit_diag__errno(diag, "cannot prepare for perf");
	fcntl(stream->ends[0], F_SETPIPE_SZ, PIPE_SIZE);
	return add_interval(stream, start, end);
}

/* A sample that comes too late for its own interval goes to the oldest that is open. */
static struct jit_interval *interval_at(struct jit_stream *stream, uint64_t time)
{
	uint32_t index = stream->nr_closed;

	for (;; index++) {
		if (index == stream->intervals.count) {
			uint64_t start = stream->intervals.at[index - 1].end;

			stream->err = add_interval(stream, start, start + stream->length);
		}
		if (stream->err)
			return NULL;
		if (time < stream->intervals.at[index].end)
			return &stream->intervals.at[index];
	}
}

static void write_to(struct jit_stream *stream, struct jit_interval *interval, const void *data,
		     size_t size)
{
	if (!interval->err && interval->draft.fd < 0) {
		interval->err = jit_draft__open(&interval->draft, stream->raw->beside, 0600) ?:
				jit_write_all(interval->draft.fd, stream->header.data,
					      JIT_PERF_PIPE_HEADER_SIZE);
	}
	if (!interval->err)
		interval->err = jit_write_all(interval->draft.fd, data, size);
	/* The room is of more use to the next one. */
	if (interval->err)
		jit_draft__close(&interval->draft);
}

static void flush(struct jit_stream *stream, struct jit_interval *interval)
{
	if (interval->unwritten.failed)
		interval->err = -ENOMEM;
	if (interval->unwritten.size)
		write_to(stream, interval, interval->unwritten.data, interval->unwritten.size);
	interval->unwritten.size = 0;
}

static void add_to_header(struct jit_stream *stream, const void *data, size_t size)
{
	jit_buf__bytes(&stream->header, data, size);
	if (!stream->has_events)
		stream->err = jit_write_all(stream->raw->draft.fd, data, size);
}

/* perf describes its events before the first sample. */
static void take_sample(struct jit_stream *stream, const struct jit_record *record,
			const uint8_t *whole, size_t size)
{
	struct jit_diag silent = { 0 };
	struct jit_interval *interval;
	struct jit_sample sample;

	if (!stream->has_events) {
		stream->has_events = true;
		stream->err = jit_recording__open(&stream->events, stream->raw->path, true, &silent);
	}
	if (stream->err || !jit_sample__read(&sample, &stream->events, record))
		return;
	interval = interval_at(stream, jit_min(sample.time, jit_now(CLOCK_MONOTONIC)));
	if (interval)
		jit_buf__bytes(&interval->unwritten, whole, size);
}

static void take_record(struct jit_stream *stream, const struct jit_record *record,
			const uint8_t *whole, size_t size)
{
	struct jit_interval *interval;

	switch (record->type) {
	case JIT_RECORD_SAMPLE:
	case JIT_RECORD_CALLCHAIN_DEFERRED:
		take_sample(stream, record, whole, size);
		break;
	case JIT_RECORD_MMAP:
	case JIT_RECORD_MMAP2:
	case JIT_RECORD_COMM:
	case JIT_RECORD_FORK:
	case JIT_RECORD_EXIT:
		jit_buf__bytes(&stream->sideband, whole, size);
		break;
	case JIT_RECORD_LOST:
		interval = interval_at(stream, jit_now(CLOCK_MONOTONIC));
		if (interval)
			jit_buf__bytes(&interval->unwritten, whole, size);
		break;
	case JIT_RECORD_FINISHED_ROUND:
		stream->rounds++;
		break;
	default:
		if (record->type >= JIT_RECORD_ATTR)
			add_to_header(stream, whole, size);
	}
}

/* Takes the whole records off @in. */
static void take_records(struct jit_stream *stream, struct jit_cursor *in)
{
	struct jit_cursor next = *in;
	struct jit_record record;

	while (!stream->err && jit_record__read(&record, &next)) {
		struct jit_cursor body = record.body;

		if (record.type == JIT_RECORD_TRACING_DATA && !jit_cursor__take(&next, jit_cursor__u32(&body)))
			return;
		take_record(stream, &record, in->at, next.at - in->at);
		*in = next;
	}
}

bool jit_stream__read(struct jit_stream *stream)
{
	struct jit_buf *input = &stream->input;
	size_t before = input->size;
	uint8_t *room = jit_buf__extend(input, PIPE_SIZE);
	ssize_t size = room ? read(stream->ends[0], room, PIPE_SIZE) : 0;
	struct jit_cursor in;

	input->size = before + (size > 0 ? size : 0);
	stream->bytes += input->size - before;
	if (!room || stream->header.failed || stream->sideband.failed)
		stream->err = -ENOMEM;
	/* perf must not be left blocked, whatever becomes of its records. */
	if (stream->err)
		input->size = 0;
	if (size <= 0 || stream->err)
		return size > 0;
	in = jit_cursor(input->data, input->size, false);
	if (!stream->header.size) {
		if (!jit_cursor__take(&in, JIT_PERF_PIPE_HEADER_SIZE))
			return true;
		add_to_header(stream, input->data, JIT_PERF_PIPE_HEADER_SIZE);
	}
	take_records(stream, &in);
	input->size = jit_cursor__left(&in);
	memmove(input->data, in.at, input->size);
	/* No record is this long, so this is no stream of perf's. */
	if (input->size > (size_t)JIT_MAX_UNPACKED)
		stream->err = -EINVAL;
	for (uint32_t i = stream->nr_closed; i < stream->intervals.count; i++)
		flush(stream, &stream->intervals.at[i]);
	return true;
}

void jit_stream__close(struct jit_stream *stream, uint64_t time)
{
	const struct jit_interval *open = interval_at(stream, time);

	for (; open && stream->intervals.at + stream->nr_closed < open; stream->nr_closed++)
		jit_buf__free(&stream->intervals.at[stream->nr_closed].unwritten);
}

void jit_stream__end(struct jit_stream *stream, uint64_t time)
{
	struct jit_interval *last = interval_at(stream, time);

	if (last)
		last->end = jit_max(time, last->start + 1);
	stream->nr_closed = stream->intervals.count;
}

void jit_stream__complete(struct jit_stream *stream)
{
	write_to(stream, stream->intervals.at, stream->header.data + JIT_PERF_PIPE_HEADER_SIZE,
		 stream->header.size - JIT_PERF_PIPE_HEADER_SIZE);
	write_to(stream, stream->intervals.at, stream->sideband.data, stream->sideband.size);
}

void jit_stream__drop(struct jit_stream *stream, uint32_t index)
{
	struct jit_interval *interval = &stream->intervals.at[index];

	jit_draft__close(&interval->draft);
	jit_buf__free(&interval->unwritten);
	memmove(interval, interval + 1, (--stream->intervals.count - index) * sizeof(*interval));
	stream->nr_closed--;
}

void jit_stream__free(struct jit_stream *stream)
{
	if (!stream->raw)
		return;
	for (stream->nr_closed = stream->intervals.count; stream->nr_closed;)
		jit_stream__drop(stream, stream->nr_closed - 1);
	jit_array__free(&stream->intervals);
	for (size_t i = 0; i < JIT_COUNT(stream->ends); i++) {
		if (stream->ends[i] >= 0)
			close(stream->ends[i]);
	}
	jit_buf__free(&stream->input);
	jit_buf__free(&stream->header);
	jit_buf__free(&stream->sideband);
	jit_recording__close(&stream->events);
	stream->raw = NULL;
}
