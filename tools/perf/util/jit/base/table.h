/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from numbers to array indices; all zeros is an empty one. A key that is itself a hash
 * may stand for several things, so the caller must compare what it finds.
 */
#ifndef JIT_BASE_TABLE_H
#define JIT_BASE_TABLE_H

#include "base.h"

struct jit_table {
	struct jit_table_entry *entries;
	size_t count, capacity;
};

/* The index stored under @key, or JIT_NONE. */
uint32_t jit_table__get(const struct jit_table *table, uint64_t key);
/* Stores @index, which is not JIT_NONE, in place of any earlier one. Returns 0 or -ENOMEM. */
int jit_table__set(struct jit_table *table, uint64_t key, uint32_t index);
void jit_table__free(struct jit_table *table);

/* Folds @value into @hash, to make one key of several numbers. */
static inline uint64_t jit_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

#endif /* JIT_BASE_TABLE_H */
