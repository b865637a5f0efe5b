/* SPDX-License-Identifier: GPL-2.0 */
/*
 * frames-CPU-SPAN.log: the snapshots that `perf jit record` took on one processor. It lasts until
 * the recording is resolved. After its magic it is a list of records, all numbers being LEB128:
 *
 *   'F', a function as a snapshot has it. Functions are numbered as they come.
 *   'S', tid, time, time - since, flags, kept, added; then for each added frame, from the outermost
 *        on, its function, line and entry. The outermost @kept are those of the snapshot before.
 */
#ifndef JIT_LOGS_SNAPSHOTS_H
#define JIT_LOGS_SNAPSHOTS_H

#include "../base/frame-reader.h"

#define JIT_SNAPSHOTS_NAME "frames-%d-%llu.log"
#define JIT_SNAPSHOTS_PATTERN "frames-[0-9]*.log"

enum {
	JIT_SNAPSHOT_STILL = 1,		/* the thread did not run while it was read */
	JIT_SNAPSHOT_TORN = 2,		/* what was read made no sense, so it has no frames */
	JIT_SNAPSHOT_CUT = 4,
};

/* When a snapshot was taken, on CLOCK_MONOTONIC. */
struct jit_moment {
	uint64_t tid;
	uint64_t time;		/* when the thread left its processor to the reader */
	uint64_t since;		/* when it had got that processor, or 0 */
	unsigned int flags;
};

/* All zeros is a new one. Its owner writes @out to the file, and empties it. */
struct jit_snapshot_writer {
	struct jit_buf out;
	bool has_begun;
	uint32_t functions;	/* how many have been written */
	JIT_ARRAY(struct jit_read_frame) previous;
};

/* Returns 0 or -ENOMEM. */
int jit_snapshot_writer__add(struct jit_snapshot_writer *writer, const struct jit_moment *moment,
			     const struct jit_snapshot *snapshot);
void jit_snapshot_writer__free(struct jit_snapshot_writer *writer);

/* A frame with all its callers. It has no padding. */
struct jit_snapshot_node {
	struct jit_read_frame frame;	/* its function is a number in the set's @functions */
	uint64_t caller;		/* a lower number, or JIT_NONE */
};

struct jit_taken {
	struct jit_moment moment;
	uint32_t node;		/* its innermost frame, or JIT_NONE */
	/* These two are set by analysis/find_snapshots.c. */
	uint32_t delay;		/* the nanoseconds since the thread's last sample, or JIT_NONE */
	bool is_among_prompt;
};

/* The snapshots of a recording. All zeros is an empty set. */
struct jit_snapshots {
	struct jit_intern functions, node_keys;
	JIT_ARRAY(struct jit_snapshot_node) nodes;
	JIT_ARRAY(struct jit_taken) list;
	uint64_t prompt;	/* the longest delay in which a thread has not run on */
};

/* Adds those in a log. Returns 0, -ENOMEM, or -EINVAL if it stopped at damage. */
int jit_snapshots__read(struct jit_snapshots *all, const void *data, size_t size);
void jit_snapshots__free(struct jit_snapshots *all);

struct jit_snapshot_function {
	struct jit_str name, file;
	uint32_t first_line;
};

struct jit_snapshot_function jit_snapshots__function(const struct jit_snapshots *all, uint32_t id);

#endif /* JIT_LOGS_SNAPSHOTS_H */
