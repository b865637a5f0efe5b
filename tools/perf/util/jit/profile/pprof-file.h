/* SPDX-License-Identifier: GPL-2.0 */
/* One pprof file: inflated, split into its messages, and with its tables indexed. */
#ifndef JIT_PROFILE_PPROF_FILE_H
#define JIT_PROFILE_PPROF_FILE_H

#include "../base/array.h"
#include "../base/cursor.h"
#include "../base/diag.h"
#include "../base/file.h"
#include "../base/table.h"
#include "pprof-format.h"

struct jit_pprof_field {
	uint64_t id;
	uint64_t number;		/* 0 if it has bytes */
	struct jit_cursor bytes;	/* for a number, its own: as if it were a packed list of one */
};

/* Returns false at the end of @message, and also if that is damaged, which fails the cursor. */
bool jit_pprof__next_field(struct jit_cursor *message, struct jit_pprof_field *field);

/* The numbers in a message's fields: pprof's first few, and ours. An absent one is 0. */
struct jit_pprof_numbers {
	uint64_t of[8], ours[8];
};

/* Returns false if @message is damaged. */
bool jit_pprof__read_numbers(struct jit_cursor message, struct jit_pprof_numbers *numbers);

/* Messages that others refer to by the id in their first field. */
struct jit_pprof_table {
	JIT_ARRAY(struct jit_cursor) list;
	struct jit_table by_id;
};

/* Must stay at one address while it is open. */
struct jit_pprof_file {
	const char *path;
	struct jit_file packed;
	struct jit_buf inflated;
	struct jit_cursor whole;
	JIT_ARRAY(struct jit_str) strings;
	JIT_ARRAY(struct jit_cursor) types;
	struct jit_pprof_table mappings, locations, functions;
	uint64_t began, duration, period;
	uint64_t default_type, event;	/* strings; only a file of ours has an @event */
};

/* Whether @path is a regular file that starts as a gzipped or a plain profile does. */
bool jit_pprof_file__is_one(const char *path);
/* These two return -ENOENT, and say nothing, if the file is gone. Close @file either way. */
int jit_pprof_file__open(struct jit_pprof_file *file, const char *path, struct jit_diag *diag);
/* Only sets @began and @duration. If those come first, as in our files, the rest is not inflated. */
int jit_pprof_file__peek(struct jit_pprof_file *file, const char *path, struct jit_diag *diag);
void jit_pprof_file__close(struct jit_pprof_file *file);

/* Reports @cause, and returns -EINVAL. */
int jit_pprof_file__refuse(const struct jit_pprof_file *file, const char *cause,
			   struct jit_diag *diag);

#endif /* JIT_PROFILE_PPROF_FILE_H */
