/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers distinct byte strings 0, 1, 2 ... and keeps a copy of each; all zeros is an empty set. */
#ifndef JIT_COMMANDS_INTERN_H
#define JIT_COMMANDS_INTERN_H

#include "../base/array.h"
#include "../base/buf.h"
#include "../base/table.h"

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

#endif /* JIT_COMMANDS_INTERN_H */
