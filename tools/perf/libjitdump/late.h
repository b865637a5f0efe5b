/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Lines that come after their code, which is read back from the dump to be logged again. */
#ifndef LIBJITDUMP_LATE_H
#define LIBJITDUMP_LATE_H

#include "file.h"
#include "jitdump.h"
#include "table.h"

struct jitdump_late {
	struct jitdump_code code;
	char *table, *load;		/* the records that @code points into */
	struct jitdump_line *lines;
};

/* Describes the code at @entry, a tick later and with @lines too. Release it even on failure. */
int jitdump_late__read(struct jitdump_late *late, struct jitdump_file *file,
		       const struct jitdump_entry *entry, const struct jitdump_line *lines,
		       size_t nr_lines);
void jitdump_late__release(struct jitdump_late *late);

#endif /* LIBJITDUMP_LATE_H */
