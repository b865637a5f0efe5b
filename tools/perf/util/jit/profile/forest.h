/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks, each kept once as its caller's stack and one more label, and known by its number. */
#ifndef JIT_PROFILE_FOREST_H
#define JIT_PROFILE_FOREST_H

#include "../base/edges.h"

struct jit_forest_node {
	uint32_t caller;	/* a lower number, or JIT_NONE at a root */
	uint32_t label;
};

/* All zeros is an empty one. */
struct jit_forest {
	JIT_ARRAY(struct jit_forest_node) nodes;
	struct jit_edges edges;
};

/* Moves @*node, which may be JIT_NONE, to its child with @label. Returns 0 or -ENOMEM. */
int jit_forest__enter(struct jit_forest *forest, uint32_t label, uint32_t *node);
void jit_forest__free(struct jit_forest *forest);

/* The nodes in depth-first order, in which a node and all above it are one range of places. */
struct jit_forest_order {
	uint32_t *nodes;	/* by place */
	uint32_t *places;	/* by node */
	uint32_t *sizes;	/* by node: how many places its range has */
};

/* Returns 0 or -ENOMEM; free @order either way. */
int jit_forest_order__init(struct jit_forest_order *order, const struct jit_forest *forest);
void jit_forest_order__free(struct jit_forest_order *order);

#endif /* JIT_PROFILE_FOREST_H */
