// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "table.h"

/* The slot that has @key, or the empty one where it belongs. */
static struct jitdump_entry *probe(struct jitdump_table *table, uint64_t key)
{
	size_t i = (key * 0x9e3779b97f4a7c15ULL) >> (64 - __builtin_ctzl(table->capacity));

	while (table->slots[i].key && table->slots[i].key != key)
		i = (i + 1) & (table->capacity - 1);
	return &table->slots[i];
}

int jitdump_table__reserve(struct jitdump_table **table)
{
	struct jitdump_table *old = *table, *fresh;
	size_t capacity = 64;

	if (old && old->occupied < old->capacity / 4 * 3)
		return 0;
	while (old && capacity / 2 <= old->live)
		capacity *= 2;
	if (capacity > SIZE_MAX / 2 / sizeof(fresh->slots[0]))
		return -ENOMEM;
	fresh = calloc(1, sizeof(*fresh) + capacity * sizeof(fresh->slots[0]));
	if (!fresh)
		return -ENOMEM;
	fresh->capacity = capacity;
	for (size_t i = 0; old && i < old->capacity; i++)
		if (old->slots[i].size)
			jitdump_table__set(fresh, &old->slots[i]);
	__atomic_store_n(table, fresh, __ATOMIC_RELEASE);
	free(old);
	return 0;
}

void jitdump_table__set(struct jitdump_table *table, const struct jitdump_entry *entry)
{
	struct jitdump_entry *slot = probe(table, entry->key);

	if (slot->size)
		jitdump_table__remove(table, slot);
	table->occupied += !slot->key;
	table->live++;
	slot->key = entry->key;
	slot->value = entry->value;
	slot->name = entry->name;
	slot->index = entry->index;
	__atomic_store_n(&slot->size, entry->size, __ATOMIC_RELEASE);
}

struct jitdump_entry *jitdump_table__find(struct jitdump_table *table, uint64_t key)
{
	struct jitdump_entry *slot = table ? probe(table, key) : NULL;

	return slot && slot->size ? slot : NULL;
}

void jitdump_table__remove(struct jitdump_table *table, struct jitdump_entry *entry)
{
	entry->size = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	table->live--;
	free(entry->name);
}

void jitdump_table__free(struct jitdump_table *table)
{
	for (size_t i = 0; table && i < table->capacity; i++)
		if (table->slots[i].size)
			free(table->slots[i].name);
	free(table);
}
