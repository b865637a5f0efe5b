// SPDX-License-Identifier: GPL-2.0
#include "intern.h"

#include "../base/hash.h"

/* The slot that holds @text, or the empty one where it belongs. */
static uint32_t *find_slot(const struct jit_intern *set, struct jit_str text, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		uint32_t *slot = &set->slots[at & (set->slot_count - 1)];

		if (!*slot || (set->entries.at[*slot - 1].hash == hash &&
			       jit_str__equal(jit_intern__text(set, *slot - 1), text)))
			return slot;
	}
}

static int grow_slots(struct jit_intern *set)
{
	size_t count = set->slot_count * 2 ?: 64;
	uint32_t *slots = calloc(count, sizeof(*slots));

	if (!slots)
		return -ENOMEM;
	free(set->slots);
	set->slots = slots;
	set->slot_count = count;
	for (uint32_t id = 0; id < set->entries.count; id++)
		*find_slot(set, jit_intern__text(set, id), set->entries.at[id].hash) = id + 1;
	return 0;
}

int jit_intern__add(struct jit_intern *set, struct jit_str text, uint32_t *id)
{
	struct jit_interned entry = { set->bytes.size, text.size, jit_hash(text) };
	uint32_t *slot;
	bool is_new;

	if (text.size > UINT32_MAX ||
	    (set->entries.count >= set->slot_count / 2 && grow_slots(set)))
		return -ENOMEM;
	slot = find_slot(set, text, entry.hash);
	is_new = !*slot;
	if (is_new) {
		jit_buf__string(&set->bytes, text);
		if (set->bytes.failed || jit_array__push(&set->entries, entry))
			return -ENOMEM;
		*slot = set->entries.count;
	}
	*id = *slot - 1;
	return is_new;
}

void jit_intern__free(struct jit_intern *set)
{
	jit_array__free(&set->entries);
	jit_buf__free(&set->bytes);
	free(set->slots);
	memset(set, 0, sizeof(*set));
}
