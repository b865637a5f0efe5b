/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Code that a forked child has inherited. Readers apply a move or an unload only to a load in the
 * same dump, so the child first copies the code's records from its ancestor's dump.
 */
#ifndef LIBJITDUMP_INHERIT_H
#define LIBJITDUMP_INHERIT_H

#include "file.h"
#include "records.h"
#include "table.h"

#define JITDUMP_MAX_ANCESTORS 8

/* The nearest ancestors' dumps, oldest first. They are only read. */
struct jitdump_ancestors {
	struct jitdump_ancestor {
		struct jitdump_fd file;
		uint32_t last_index;	/* at the fork */
	} list[JITDUMP_MAX_ANCESTORS];
	size_t count;
};

/* Takes over @file, if it is open. */
void jitdump_ancestors__add(struct jitdump_ancestors *all, struct jitdump_fd *file,
			    uint32_t last_index);
void jitdump_ancestors__close(struct jitdump_ancestors *all);

/* Returns the descriptor of the dump that holds @entry's records, or -ESTALE. */
int jitdump_ancestors__find(const struct jitdump_ancestors *all, const struct jitdump_entry *entry);

/*
 * Reads @entry's records, which are at @offset of @fd, and gives them its present address and the
 * ids and time in @load. The caller frees @records->data, even on failure.
 */
int jitdump_inherited__read(int fd, const struct jitdump_entry *entry, uint64_t offset,
			    struct wire_load load, struct jitdump_blob *records);

#endif /* LIBJITDUMP_INHERIT_H */
