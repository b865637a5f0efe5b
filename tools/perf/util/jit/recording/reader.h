/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a recording's records in file order, those inside compressed ones included. */
#ifndef JIT_RECORDING_READER_H
#define JIT_RECORDING_READER_H

#include "recording.h"

/* The most that one compressed record may hold. perf writes a ring buffer's worth at most. */
#define JIT_MAX_UNPACKED (256 << 20)

/* A view of one record, valid until the next is read. */
struct jit_record {
	uint32_t type;
	uint16_t misc;
	struct jit_cursor body;		/* after the header */
	struct jit_cursor payload;	/* only for AUXTRACE and TRACING_DATA: what follows them */
	uint64_t start, end;		/* its positions, or those of the compressed record */
};

struct jit_reader {
	struct jit_recording *recording;
	struct jit_diag *diag;
	const char *task;	/* if set, progress is shown under this name */
	bool keep_packed;	/* return compressed records as they are */
	int err;

	struct jit_part *part;
	struct jit_cursor in;
	/* jit_reader__next() may go on inline while it is before this. */
	const uint8_t *plain_end;
	struct jit_unpacker *unpacker;
};

void jit_reader__init(struct jit_reader *reader, struct jit_recording *recording,
		      struct jit_diag *diag);
/* Frees the reader. Returns @err, or else why reading stopped early, or 0. */
int jit_reader__finish(struct jit_reader *reader, int err);

bool jit_reader__next_slowly(struct jit_reader *reader, struct jit_record *record);

/* Takes a record off @in if all of it is there; otherwise returns false and leaves @in alone. */
static inline bool jit_record__read(struct jit_record *record, struct jit_cursor *in)
{
	struct jit_cursor header = *in;
	uint16_t size;

	if (jit_cursor__left(in) < JIT_RECORD_HEADER_SIZE)
		return false;
	record->type = jit_cursor__u32(&header);
	record->misc = jit_cursor__u16(&header);
	size = jit_cursor__u16(&header);
	if (size < JIT_RECORD_HEADER_SIZE || size > jit_cursor__left(in))
		return false;
	in->at += size;
	record->body = (struct jit_cursor){ .at = header.at, .end = in->at, .swap = in->swap };
	return true;
}

static inline uint64_t jit_reader__seq(const struct jit_reader *reader, const uint8_t *at)
{
	return reader->part->base + (at - reader->part->file.data);
}

/*
 * Returns false at the end or on an error. A part that stops inside a record is shortened to its
 * whole records, with a warning.
 */
static inline bool jit_reader__next(struct jit_reader *reader, struct jit_record *record)
{
	struct jit_cursor in = { reader->in.at, reader->in.end, reader->in.swap, false };
	struct jit_record other;

	if (in.at < reader->plain_end && jit_record__read(record, &in) &&
	    record->type < JIT_RECORD_ATTR) {
		jit_cursor__prefetch(&in, 0);
		record->start = jit_reader__seq(reader, reader->in.at);
		record->end = jit_reader__seq(reader, in.at);
		reader->in.at = in.at;
		return true;
	}
	/* Through a copy, so that the caller's record can live in registers. */
	if (!jit_reader__next_slowly(reader, &other))
		return false;
	*record = other;
	return true;
}

#endif /* JIT_RECORDING_READER_H */
