// SPDX-License-Identifier: GPL-2.0
#include "intern.h"

#include "hash.h"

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

static int keep(struct jit_texts *texts, struct jit_str text, struct jit_str *copy)
{
	uint32_t id;
	int added = -ENOMEM;

	if (jit_array__reserve(&texts->copies, 1))
		added = jit_intern__add(&texts->set, text, &id);
	if (added < 0)
		return added;
	if (added)
		texts->copies.at[texts->copies.count++] = NULL;
	if (!texts->copies.at[id]) {
		texts->copies.at[id] = malloc(text.size + 1);
		if (!texts->copies.at[id])
			return -ENOMEM;
		memcpy(texts->copies.at[id], jit_intern__text(&texts->set, id).data, text.size + 1);
	}
	*copy = (struct jit_str){ texts->copies.at[id], text.size };
	return 0;
}

int jit_texts__keep(struct jit_texts *texts, struct jit_buf *made, struct jit_str *copy)
{
	struct jit_str text = { (const char *)made->data, made->size };
	int err = made->failed ? -ENOMEM : keep(texts, text, copy);

	jit_buf__free(made);
	return err;
}

void jit_texts__free(struct jit_texts *texts)
{
	jit_array__for_each(copy, &texts->copies)
		free(*copy);
	jit_array__free(&texts->copies);
	jit_intern__free(&texts->set);
}
