/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names in doubt. If the logs leave open which of several functions was at an address, samples there
 * get a name that gives them all, the latest first: "g [or f]". It has no machine code and no lines.
 */
#ifndef JIT_MODEL_DOUBTS_H
#define JIT_MODEL_DOUBTS_H

#include "process.h"

/* The functions that may have been at an address; all zeros is none. */
struct jit_suspects {
	const struct jit_placement *at[4];	/* the latest first, each name once */
	uint32_t count;
	const char *rest;			/* what else it may have been, as "others"; or NULL */
};

void jit_suspects__add(struct jit_suspects *suspects, const struct jit_placement *placement);

/* Makes an empty store of names for the code of @log. Returns NULL if memory ran out. */
struct jit_doubts *jit_doubts__new(const struct jit_source *log);
/* Code with the name for @suspects, where the first of them is. NULL if memory ran out. */
const struct jit_placement *jit_doubts__name(struct jit_doubts *doubts,
					     const struct jit_suspects *suspects);
/* Accepts NULL. */
void jit_doubts__delete(struct jit_doubts *doubts);

#endif /* JIT_MODEL_DOUBTS_H */
