// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

/* The slot of the entry that has @key, or the empty one where it belongs. */
static uint32_t *probe(struct jitdump_table *table, uint64_t key)
{
	size_t i = (key * 0x9e3779b97f4a7c15ULL) >> (63 - __builtin_ctzl(table->capacity));

	while (table->slots[i] && table->entries[table->slots[i] - 1].key != key)
		i = (i + 1) & (2 * table->capacity - 1);
	return &table->slots[i];
}

int jitdump_table__reserve(struct jitdump_table **table)
{
	const size_t unit = sizeof(struct jitdump_entry) + 2 * sizeof(uint32_t);
	struct jitdump_table *old = *table, *fresh;
	size_t capacity = 64;

	if (old && old->count < old->capacity)
		return 0;
	while (old && capacity / 3 < old->live)
		capacity *= 2;
	if (capacity > INT32_MAX || capacity > SIZE_MAX / 2 / unit)
		return -ENOMEM;
	fresh = malloc(sizeof(*fresh) + capacity * unit);
	if (!fresh)
		return -ENOMEM;
	*fresh = (struct jitdump_table){ .capacity = capacity };
	fresh->slots = memset(&fresh->entries[capacity], 0, 2 * capacity * sizeof(uint32_t));
	for (size_t i = 0; old && i < old->count; i++)
		if (old->entries[i].size)
			jitdump_table__set(fresh, &old->entries[i]);
	__atomic_store_n(table, fresh, __ATOMIC_RELEASE);
	free(old);
	return 0;
}

void jitdump_table__set(struct jitdump_table *table, const struct jitdump_entry *entry)
{
	uint32_t *slot = probe(table, entry->key);
	struct jitdump_entry *place = &table->entries[*slot ? *slot - 1 : table->count];

	if (!*slot) {
		*place = (struct jitdump_entry){ .key = entry->key };
		__atomic_store_n(&table->count, table->count + 1, __ATOMIC_RELEASE);
		__atomic_store_n(slot, table->count, __ATOMIC_RELEASE);
	} else if (place->size) {
		jitdump_table__remove(table, place);
	}
	table->live++;
	place->value = entry->value;
	place->name = entry->name;
	place->index = entry->index;
	__atomic_store_n(&place->size, entry->size, __ATOMIC_RELEASE);
}

struct jitdump_entry *jitdump_table__find(struct jitdump_table *table, uint64_t key)
{
	uint32_t number = table ? *probe(table, key) : 0;

	return number && table->entries[number - 1].size ? &table->entries[number - 1] : NULL;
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
	for (size_t i = 0; table && i < table->count; i++)
		if (table->entries[i].size)
			free(table->entries[i].name);
	free(table);
}
