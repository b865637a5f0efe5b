/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Lines that come after their code.
 *
 * Stock perf takes lines only from a table that directly precedes a load, so the code has to be
 * logged again with all its lines. To do that at every call would cost the square of the calls.
 * Instead a call appends a record of late lines, which perf-jit reads, and the code is logged again
 * only once those records are as large as its last copy, or when the code or the dump ends.
 *
 * Each such record points to the one before it, and the oldest to the code's own records. So the
 * process keeps only one offset for the code, and reads the rest back from the dump.
 */
#ifndef LIBJITDUMP_LATE_H
#define LIBJITDUMP_LATE_H

#include "records.h"
#include "table.h"

/* Code that was read back. @code points into the other fields. */
struct jitdump_late {
	struct jitdump_code code;
	struct jitdump_line *lines;
	struct jitdump_late_record *records;	/* a list, oldest first */
};

/*
 * Reads the code at @entry from the dump @fd, with all its lines so far and then @lines. Its time
 * stamp is one tick after the last copy's. Returns 0 or a negative errno; release @late either way.
 */
int jitdump_late__read(struct jitdump_late *late, int fd, const struct jitdump_entry *entry,
		       const struct jitdump_line *lines, size_t nr_lines);
void jitdump_late__release(struct jitdump_late *late);

/*
 * Encodes @lines as a record of late lines for the code at @entry. Leaves @record empty if it is
 * time to log the code again instead. Returns 0 or a negative errno.
 */
int jitdump_late__encode(struct jitdump_blob *record, int fd, const struct jitdump_entry *entry,
			 const struct jitdump_line *lines, size_t nr_lines);

#endif /* LIBJITDUMP_LATE_H */
