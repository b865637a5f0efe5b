// SPDX-License-Identifier: GPL-2.0
#include "reader.h"

#include <inttypes.h>

#include "unpack.h"

#define UNPACK_WINDOW (256 << 10)
#define PROGRESS_STEP (4 << 20)

/* All compressed records of a part are one zstd stream, and a record may span two of them. */
struct jit_unpacker {
	struct jit_unpack *stream;
	struct jit_cursor packed;
	bool drained;
	uint64_t start, end, produced;	/* of the compressed record */
	struct jit_cursor ready;
	uint8_t window[UNPACK_WINDOW];
};

static void free_unpacker(struct jit_reader *reader)
{
	if (reader->unpacker)
		jit_unpack__free(reader->unpacker->stream);
	free(reader->unpacker);
	reader->unpacker = NULL;
}

static void enter_part(struct jit_reader *reader, struct jit_part *part)
{
	struct jit_cursor file = jit_cursor(part->file.data, part->end, reader->recording->swap);

	free_unpacker(reader);
	jit_cursor__take(&file, part->start);
	reader->part = part;
	reader->in = file;
	reader->plain_end = file.at;
}

void jit_reader__init(struct jit_reader *reader, struct jit_recording *recording,
		      struct jit_diag *diag)
{
	*reader = (struct jit_reader){ .recording = recording, .diag = diag };
	enter_part(reader, recording->parts);
}

int jit_reader__finish(struct jit_reader *reader, int err)
{
	free_unpacker(reader);
	return err ? err : reader->err;
}

static void damaged(struct jit_reader *reader, uint64_t seq, const char *cause)
{
	reader->err = jit_diag__error(reader->diag, -EINVAL,
				      "%s: the record at byte %" PRIu64 " %s",
				      reader->part->file.path, seq - reader->part->base, cause);
}

static void begin_unpacking(struct jit_reader *reader, const struct jit_record *record)
{
	struct jit_unpacker *unpacker = reader->unpacker;
	struct jit_cursor body = record->body;

	if (!unpacker) {
		unpacker = reader->unpacker = calloc(1, sizeof(*unpacker));
		reader->err = unpacker ? jit_unpack__new(&unpacker->stream) : -ENOMEM;
		if (reader->err == -ENOTSUP)
			jit_diag__error(reader->diag, -ENOTSUP,
					"%s is compressed, and this perf was built without libzstd",
					reader->part->file.path);
		if (!unpacker || reader->err)
			return;
		unpacker->ready = jit_cursor(unpacker->window, 0, body.swap);
	}
	if (record->type == JIT_RECORD_COMPRESSED2)
		body = jit_cursor__items(&body, jit_cursor__u64(&body), 1);
	if (!jit_cursor__ok(&body))
		damaged(reader, record->start, "is shorter than its compressed data");
	unpacker->packed = body;
	unpacker->drained = false;
	unpacker->start = record->start;
	unpacker->end = record->end;
	unpacker->produced = 0;
	reader->recording->compressed = true;
}

static bool next_unpacked(struct jit_reader *reader, struct jit_record *record)
{
	struct jit_unpacker *unpacker = reader->unpacker;

	while (!jit_record__read(record, &unpacker->ready)) {
		size_t kept = jit_cursor__left(&unpacker->ready), filled = kept;
		int err;

		if (kept > UINT16_MAX)
			damaged(reader, unpacker->start, "holds a record of an impossible size");
		if (unpacker->drained || reader->err)
			return false;
		memmove(unpacker->window, unpacker->ready.at, kept);
		err = jit_unpack__more(unpacker->stream, &unpacker->packed, unpacker->window,
				       UNPACK_WINDOW, &filled);
		unpacker->produced += filled - kept;
		unpacker->drained = !jit_cursor__left(&unpacker->packed) && filled < UNPACK_WINDOW;
		unpacker->ready = jit_cursor(unpacker->window, filled, reader->in.swap);
		if (err == -ENOMEM)
			reader->err = err;
		else if (err)
			damaged(reader, unpacker->start, "cannot be decompressed");
		else if (unpacker->produced > JIT_MAX_UNPACKED)
			damaged(reader, unpacker->start,
				"unpacks to more than the limit of 256 MiB");
		if (reader->err)
			return false;
	}
	record->start = unpacker->start;
	record->end = unpacker->end;
	record->payload = jit_cursor(NULL, 0, reader->in.swap);
	return true;
}

static bool read_with_payload(struct jit_cursor *in, struct jit_record *record)
{
	struct jit_cursor body;
	uint64_t size = 0;

	if (!jit_record__read(record, in))
		return false;
	body = record->body;
	if (record->type == JIT_RECORD_AUXTRACE)
		size = jit_cursor__u64(&body);
	else if (record->type == JIT_RECORD_TRACING_DATA)
		size = jit_cursor__u32(&body);
	record->payload = jit_cursor__items(in, size, 1);
	return jit_cursor__ok(in);
}

static void stop_at(struct jit_reader *reader, uint64_t seq)
{
	struct jit_part *part = reader->part;
	uint64_t offset = seq - part->base;

	if (part->file.shrank) {
		damaged(reader, seq, "vanished while it was read");
	} else if (!part->open_ended) {
		damaged(reader, seq, "has an impossible size");
	} else {
		jit_diag__warn(reader->diag, "recording-cut",
			       "%s has no whole record at byte %" PRIu64
			       "; the %" PRIu64 " bytes from there on are left out",
			       part->file.path, offset, part->end - offset);
		part->end = offset;
		reader->in = jit_cursor(NULL, 0, reader->in.swap);
	}
}

bool jit_reader__next_slowly(struct jit_reader *reader, struct jit_record *record)
{
	struct jit_recording *recording = reader->recording;

	while (!reader->err) {
		uint64_t start;

		reader->plain_end = reader->in.at;
		if (reader->unpacker && next_unpacked(reader, record))
			return true;
		if (reader->err)
			break;
		if (!jit_cursor__left(&reader->in)) {
			if (reader->part == &recording->parts[recording->nr_parts - 1])
				break;
			enter_part(reader, reader->part + 1);
			continue;
		}

		start = jit_reader__seq(reader, reader->in.at);
		if (!read_with_payload(&reader->in, record)) {
			stop_at(reader, start);
			continue;
		}
		record->start = start;
		record->end = jit_reader__seq(reader, reader->in.at);
		if (reader->task)
			jit_diag__progress(reader->diag, reader->task, start,
					   jit_recording__size(recording));
		if (!reader->keep_packed && (record->type == JIT_RECORD_COMPRESSED ||
					     record->type == JIT_RECORD_COMPRESSED2)) {
			begin_unpacking(reader, record);
			continue;
		}
		reader->plain_end = reader->in.at +
				    jit_min(jit_cursor__left(&reader->in), PROGRESS_STEP);
		return true;
	}
	return false;
}
