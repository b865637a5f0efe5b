// SPDX-License-Identifier: GPL-2.0
#include "intern.h"

#include "../base/hash.h"

int jit_intern__add(struct jit_intern *set, struct jit_str text, uint32_t *id)
{
	const struct jit_interned entry = { set->bytes.size, text.size };
	uint64_t key = jit_hash(text);
	uint32_t found;

	/* Texts that have one hash take the keys after it. */
	for (; (found = jit_table__get(&set->by_hash, key)) != JIT_NONE; key++) {
		if (jit_str__equal(jit_intern__text(set, found), text)) {
			*id = found;
			return 0;
		}
	}
	jit_buf__string(&set->bytes, text);
	if (set->bytes.failed || !jit_array__reserve(&set->entries, 1) ||
	    jit_table__set(&set->by_hash, key, set->entries.count))
		return -ENOMEM;
	*id = set->entries.count++;
	set->entries.at[*id] = entry;
	return 1;
}

void jit_intern__free(struct jit_intern *set)
{
	jit_array__free(&set->entries);
	jit_buf__free(&set->bytes);
	jit_table__free(&set->by_hash);
}
