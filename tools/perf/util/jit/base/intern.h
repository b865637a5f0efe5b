/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers distinct byte strings 0, 1, 2 ... and keeps a copy of each; all zeros is an empty set. */
#ifndef JIT_BASE_INTERN_H
#define JIT_BASE_INTERN_H

#include "array.h"
#include "buf.h"
#include "table.h"

struct jit_interned {
	size_t offset, size;
};

struct jit_intern {
	JIT_ARRAY(struct jit_interned) entries;
	struct jit_buf bytes;
	struct jit_table by_hash;
};

/* Sets @id to the number of @text. Returns 1 if it is new, 0 if it is not, or -ENOMEM. */
int jit_intern__add(struct jit_intern *set, struct jit_str text, uint32_t *id);

/* A NUL follows the text. It goes stale at the next addition. */
static inline struct jit_str jit_intern__text(const struct jit_intern *set, uint32_t id)
{
	const struct jit_interned *entry = &set->entries.at[id];

	return (struct jit_str){ (const char *)set->bytes.data + entry->offset, entry->size };
}

void jit_intern__free(struct jit_intern *set);

/* Like a jit_intern, but its texts never move; all zeros is an empty one. */
struct jit_texts {
	struct jit_intern set;
	JIT_ARRAY(char *) copies;
};

/* Gives the lasting @copy of the text in @made, and frees @made. Returns 0 or -ENOMEM. */
int jit_texts__keep(struct jit_texts *texts, struct jit_buf *made, struct jit_str *copy);
void jit_texts__free(struct jit_texts *texts);

#endif /* JIT_BASE_INTERN_H */
