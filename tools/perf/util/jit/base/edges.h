/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a node's child by its label, in a tree whose nodes are numbered. Most nodes of a tree of
 * stacks have one child. So the first is kept beside its parent, and only the others are hashed,
 * which spares a large tree most of its cache misses.
 */
#ifndef JIT_BASE_EDGES_H
#define JIT_BASE_EDGES_H

#include "array.h"
#include "table.h"

struct jit_edge {
	uint32_t label, child;
};

/* All zeros is an empty one. */
struct jit_edges {
	JIT_ARRAY(struct jit_edge) first;	/* by parent, from JIT_NONE on */
	struct jit_table others;
};

/* The child of @parent under @label, or JIT_NONE. The @parent of the roots is JIT_NONE. */
uint32_t jit_edges__get(const struct jit_edges *edges, uint32_t parent, uint32_t label);
/* Adds an edge that is not there yet. Returns 0 or -ENOMEM. */
int jit_edges__add(struct jit_edges *edges, uint32_t parent, uint32_t label, uint32_t child);
void jit_edges__free(struct jit_edges *edges);

#endif /* JIT_BASE_EDGES_H */
