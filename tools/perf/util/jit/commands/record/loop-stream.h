/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts the records that perf writes to a pipe. Each sample goes to a file without a name for its
 * interval. perf tells of a process or a mapping only once, so those records are kept in memory, and
 * every interval gets them. Its file is then a recording like any other.
 */
#ifndef JIT_COMMANDS_RECORD_LOOP_STREAM_H
#define JIT_COMMANDS_RECORD_LOOP_STREAM_H

#include "../../recording/recording.h"
#include "raw.h"

struct jit_interval {
	uint64_t start, end;	/* on CLOCK_MONOTONIC */
	struct jit_draft draft;
	struct jit_buf unwritten;
	int err;		/* why its samples could not be kept, or 0 */
};

struct jit_stream {
	int ends[2];		/* of the pipe */
	struct jit_raw *raw;	/* gets what describes the events, and nothing else */
	uint64_t length;	/* of an interval */
	/* Those that are not finished, oldest first. Only the last few may have no file yet. */
	JIT_ARRAY(struct jit_interval) intervals;
	uint32_t nr_closed;	/* so many of them take no more samples */
	struct jit_buf input, header, sideband;
	struct jit_recording events;
	bool has_events;
	uint64_t bytes;		/* how many have come */
	uint64_t rounds;	/* how often perf has drained its buffers */
	int err;		/* why the stream can't be followed, or 0 */
};

/* The first interval is from @start to @end. Free @stream in any case. */
int jit_stream__begin(struct jit_stream *stream, struct jit_raw *raw, uint64_t start, uint64_t end,
		      uint64_t length, struct jit_diag *diag);
/* Takes some of what perf has written. Returns whether there may be more. */
bool jit_stream__read(struct jit_stream *stream);
/* Closes the intervals that end by @time. */
void jit_stream__close(struct jit_stream *stream, uint64_t time);
/* Closes all of them, and has the last one end at @time. */
void jit_stream__end(struct jit_stream *stream, uint64_t time);
/* Makes a recording of the oldest interval, unless that has an error. */
void jit_stream__complete(struct jit_stream *stream);
/* Discards the closed interval of that @index. */
void jit_stream__drop(struct jit_stream *stream, uint32_t index);
/* Takes all zeros too. */
void jit_stream__free(struct jit_stream *stream);

#endif /* JIT_COMMANDS_RECORD_LOOP_STREAM_H */
