// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <errno.h>
#include <stdlib.h>

struct jit_table_entry {
	uint64_t key;
	uint32_t index;
	bool used;
};

static struct jit_table_entry *probe(const struct jit_table *table, uint64_t key)
{
	size_t mask = table->capacity - 1, at = jit_mix(jit_mix(0, key), 0) & mask;

	while (table->entries[at].used && table->entries[at].key != key)
		at = (at + 1) & mask;
	return &table->entries[at];
}

uint32_t jit_table__get(const struct jit_table *table, uint64_t key)
{
	const struct jit_table_entry *entry = table->count ? probe(table, key) : NULL;

	return entry && entry->used ? entry->index : JIT_NONE;
}

static int grow(struct jit_table *table)
{
	struct jit_table grown = { NULL, table->count, jit_max(2 * table->capacity, 16) };

	grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
	if (!grown.entries)
		return -ENOMEM;
	for (size_t i = 0; i < table->capacity; i++) {
		if (table->entries[i].used)
			*probe(&grown, table->entries[i].key) = table->entries[i];
	}
	free(table->entries);
	*table = grown;
	return 0;
}

int jit_table__set(struct jit_table *table, uint64_t key, uint32_t index)
{
	struct jit_table_entry *entry;

	if (table->count >= table->capacity / 4 * 3 && grow(table))
		return -ENOMEM;
	entry = probe(table, key);
	if (!entry->used)
		table->count++;
	*entry = (struct jit_table_entry){ key, index, true };
	return 0;
}

void jit_table__free(struct jit_table *table)
{
	free(table->entries);
	memset(table, 0, sizeof(*table));
}
