/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The live code by its address. A fork in the middle of a change leaves the child a sound table. */
#ifndef LIBJITDUMP_TABLE_H
#define LIBJITDUMP_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct jitdump_entry {
	uint64_t key;
	uint64_t value;
	char *name;		/* owned by the table; may be NULL */
	uint32_t index;
	uint32_t size;		/* 0 once removed */
};

/* A NULL table is empty. Entries are dense, so that only the small index is touched at random. */
struct jitdump_table {
	size_t capacity, count, live;
	uint32_t *slots;	/* twice @capacity of them: an entry's number from 1, or 0 */
	struct jitdump_entry entries[];
};

/* Makes room for one more entry. Pointers to entries do not survive it. */
int jitdump_table__reserve(struct jitdump_table **table);

/* Adds or replaces an entry, whose size is not 0, in reserved room. */
void jitdump_table__set(struct jitdump_table *table, const struct jitdump_entry *entry);

struct jitdump_entry *jitdump_table__find(struct jitdump_table *table, uint64_t key);
void jitdump_table__remove(struct jitdump_table *table, struct jitdump_entry *entry);
void jitdump_table__free(struct jitdump_table *table);

#endif /* LIBJITDUMP_TABLE_H */
