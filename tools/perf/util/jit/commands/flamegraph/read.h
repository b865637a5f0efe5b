/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_FLAME_READ_H
#define JIT_COMMANDS_FLAME_READ_H

#include "../../base/diag.h"
#include "tree.h"

struct jit_flame_source {
	const char *path;
	bool inlines;
	bool force;	/* let perf read a file that someone else owns */
};

/* Adds every sample of a recording to @tree, with the stack that `perf script` finds for it. */
int jit_flame_tree__read(struct jit_flame_tree *tree, const struct jit_flame_source *source,
			 struct jit_diag *diag);

#endif /* JIT_COMMANDS_FLAME_READ_H */
