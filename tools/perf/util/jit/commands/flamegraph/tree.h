/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks, merged into a tree by their frames' names. */
#ifndef JIT_COMMANDS_FLAME_TREE_H
#define JIT_COMMANDS_FLAME_TREE_H

#include "../intern.h"

/* page.js has these in the same order. */
enum jit_flame_kind {
	JIT_FLAME_JIT,
	JIT_FLAME_INLINED,
	JIT_FLAME_INTERPRETER,
	JIT_FLAME_NATIVE,
	JIT_FLAME_KERNEL,
	JIT_FLAME_OTHER,	/* an event, a thread, or code of unknown origin */
	JIT_FLAME_KINDS,
};

struct jit_flame_frame {
	uint32_t name;
	enum jit_flame_kind kind;
};

struct jit_flame_node {
	uint32_t name, parent;
	uint32_t first_child, next;	/* set by jit_flame_tree__order() */
	uint64_t self;
	/* One function can run in several ways under one caller. */
	uint64_t samples[JIT_FLAME_KINDS];
};

struct jit_flame_event {
	uint32_t node;
	uint64_t leaves[JIT_FLAME_KINDS];	/* samples by the kind of their innermost frame */
};

/* All zeros is an empty tree. The nodes without a parent are events; their children are threads. */
struct jit_flame_tree {
	struct jit_intern names;
	struct jit_table edges;		/* nodes by parent and name */
	JIT_ARRAY(struct jit_flame_node) nodes;
	JIT_ARRAY(struct jit_flame_event) events;
};

/* Makes a frame. Its name is stored in printable form. */
int jit_flame_tree__frame(struct jit_flame_tree *tree, struct jit_str name,
			  enum jit_flame_kind kind, struct jit_flame_frame *frame);

/* Counts one sample, whose frames are given innermost first and end with its event. */
int jit_flame_tree__add(struct jit_flame_tree *tree, const struct jit_flame_frame *frames,
			size_t count);

/* Links each node's children in the order of their names. Call it after the last sample. */
int jit_flame_tree__order(struct jit_flame_tree *tree);

/*
 * The node after @node in a depth-first walk that began at @depth 0, or JIT_NONE at the end of
 * that subtree. Updates @depth.
 */
uint32_t jit_flame_tree__next(const struct jit_flame_tree *tree, uint32_t node, uint32_t *depth);

uint64_t jit_flame_node__total(const struct jit_flame_node *node);

void jit_flame_tree__free(struct jit_flame_tree *tree);

#endif /* JIT_COMMANDS_FLAME_TREE_H */
