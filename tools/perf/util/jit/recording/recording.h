/* SPDX-License-Identifier: GPL-2.0 */
/* An open recording: a file, a pipe or a directory, in either byte order. */
#ifndef JIT_RECORDING_RECORDING_H
#define JIT_RECORDING_RECORDING_H

#include "../base/array.h"
#include "../base/cursor.h"
#include "../base/diag.h"
#include "../base/file.h"
#include "../base/table.h"
#include "format.h"

struct jit_waits;

/* One recorded event. */
struct jit_attr {
	struct jit_cursor raw, ids;
	uint64_t sample_type, read_format, branch_type, user_regs, intr_regs;
	uint64_t config;
	uint64_t period;	/* of a sample that does not state its own */
	uint32_t type;
	uint32_t copy_size;	/* the most bytes of a stack that a sample copies */
	uint16_t max_stack;	/* the most frames in a callchain; 0 for the kernel's default */
	bool inherit, sample_id_all, has_clock, monotonic;
};

/*
 * A file with records from offset @start to @end. A byte's "seq" is its offset plus @base: its
 * number in the sequence of all parts' bytes, which orders their records.
 */
struct jit_part {
	struct jit_file file;
	int fd;
	uint64_t base, start, end;
	bool open_ended;	/* nothing says where its records end */
};

/* The seqs of a record in a pipe that a file keeps in its header. */
struct jit_stretch {
	uint64_t start, end;
};

struct jit_recording {
	const char *path;	/* for messages */
	bool swap, is_pipe, is_dir;
	bool is_rewritten;	/* the file at @path has more than this: see rewrite.h */
	bool unfinished;	/* cut short, or its recorder was killed */
	bool timed;		/* every record has a time; otherwise its seq stands in */
	bool compressed;	/* known once it has been read through */
	struct jit_part *parts;
	uint32_t nr_parts;
	JIT_ARRAY(struct jit_attr) attrs;
	struct jit_table attr_by_id;
	struct jit_cursor features[JIT_FEATURES];	/* .at is NULL for an absent one */
	JIT_ARRAY(struct jit_stretch) header_records;
	struct jit_buf piped_build_ids;
	struct jit_waits *waits;	/* see waits.h; NULL until they are found, or if it has none */
};

/* @path may be "-". @recording must be closed even if this fails. */
int jit_recording__open(struct jit_recording *recording, const char *path, bool force,
			struct jit_diag *diag);
void jit_recording__close(struct jit_recording *recording);

/* The text of a feature that is one string, or "". */
struct jit_str jit_recording__text(const struct jit_recording *recording, int feature);
/* The sample bits of all events together. */
uint64_t jit_recording__sample_type(const struct jit_recording *recording);
/* The bytes of all records. */
uint64_t jit_recording__size(const struct jit_recording *recording);

/* Reads the header of the first part: the second half of opening. */
int jit_recording__read_header(struct jit_recording *recording, struct jit_diag *diag);

#endif /* JIT_RECORDING_RECORDING_H */
