/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a copy of a recording with some records added. What was there is copied byte for byte. */
#ifndef JIT_RECORDING_WRITER_H
#define JIT_RECORDING_WRITER_H

#include "recording.h"

/* At @seq, insert @size bytes of the additions' @records from @offset, and drop @skip. */
struct jit_edit {
	uint64_t seq, skip;
	size_t offset, size;
};

struct jit_additions {
	struct jit_buf records;
	struct jit_buf build_ids;	/* BUILD_ID records */
	JIT_ARRAY(struct jit_edit) edits;
};

void jit_additions__init(struct jit_additions *additions, const struct jit_recording *recording);
void jit_additions__free(struct jit_additions *additions);
/* Puts what was appended to @records since @offset at @seq. Returns 0 or -ENOMEM. */
int jit_additions__place(struct jit_additions *additions, size_t offset, uint64_t seq);

/* Begins a record in @out, and returns the offset that ends it. */
size_t jit_record__begin(struct jit_buf *out, uint32_t type, uint16_t misc);
void jit_record__end(struct jit_buf *out, size_t offset);

/*
 * Writes to @path: a pipe's format if that is "-" or a FIFO, else a file, or a directory if the
 * input is one. It appears whole or not at all. Returns 0 or a negative errno, which it reports.
 */
int jit_recording__write(const struct jit_recording *recording, struct jit_additions *additions,
			 const char *path, struct jit_diag *diag);

/* Fails now, before the work, if jit_recording__write() is bound to. */
int jit_recording__check_output(const struct jit_recording *recording, const char *path,
				struct jit_diag *diag);

/* The size that the bytes of @attr take in a file that is made of @recording. */
uint64_t jit_attr__size_in_file(const struct jit_recording *recording, struct jit_cursor attr);

/* What goes before and after the records; see framing.c. These return 0 or a negative errno. */
int jit_framing__file(const struct jit_recording *recording, const struct jit_additions *additions,
		      struct jit_buf *head, struct jit_buf *tail);
int jit_framing__pipe(const struct jit_recording *recording, const struct jit_additions *additions,
		      struct jit_buf *head, struct jit_diag *diag);

/* Copies @part to @fd with the edits, which are sorted. Returns 0 or a negative errno. */
int jit_part__copy(const struct jit_part *part, const struct jit_additions *additions, int fd,
		   struct jit_diag *diag);

#endif /* JIT_RECORDING_WRITER_H */
