/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of a flame graph. Each shows the subtree of @event; the caller checks @out. */
#ifndef JIT_COMMANDS_FLAME_WRITE_H
#define JIT_COMMANDS_FLAME_WRITE_H

#include <stdio.h>

#include "tree.h"

/* With @annotate, a name ends in a mark for its kind. */
int jit_flame_tree__write_folded(const struct jit_flame_tree *tree,
				 const struct jit_flame_event *event, bool annotate, FILE *out);

int jit_flame_tree__write_page(const struct jit_flame_tree *tree,
			       const struct jit_flame_event *event, const char *title, FILE *out);

#endif /* JIT_COMMANDS_FLAME_WRITE_H */
