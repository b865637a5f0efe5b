/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One event of a dataset as folded stacks show it: stacks merged by function, whatever their lines
 * and tiers, with names that are safe to print. Node 0 is the root, and its children are threads.
 *
 * A node's width is its share of the event's weight, scaled so that the widths add up to the number
 * of samples. With a constant period, a width is a count of samples. Time in the kernel that could
 * not be sampled is one more child of node 0, on the same scale. Where an event has waits, a sample
 * stands for no fixed time, so widths are microseconds.
 */
#ifndef JIT_VIEWS_TREE_H
#define JIT_VIEWS_TREE_H

#include "../profile/dataset.h"

struct jit_tree_node {
	uint32_t name;			/* in the tree's @names */
	uint32_t parent;		/* a lower number */
	uint32_t first_child, next;	/* in the order of their names */
	uint64_t self;
	uint64_t widths[JIT_FRAME_KINDS];	/* one function can run in several ways */
};

struct jit_tree {
	struct jit_intern names;
	JIT_ARRAY(struct jit_tree_node) nodes;
};

/* Returns 0 or -ENOMEM; free @tree either way. */
int jit_tree__build(struct jit_tree *tree, struct jit_dataset *data, uint32_t event);
void jit_tree__free(struct jit_tree *tree);

/*
 * The node after @node in a depth-first walk from node 0, or JIT_NONE at the end. Updates @depth,
 * which is 0 at node 0.
 */
uint32_t jit_tree__next(const struct jit_tree *tree, uint32_t node, uint32_t *depth);

#endif /* JIT_VIEWS_TREE_H */
