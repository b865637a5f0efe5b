/* SPDX-License-Identifier: GPL-2.0 */
/* Collapsed stacks, as flamegraph.pl and many other tools read them. */
#ifndef JIT_VIEWS_FOLDED_H
#define JIT_VIEWS_FOLDED_H

#include "tree.h"

/*
 * With @annotate, a name ends in a mark for its kind. Returns 0 or -ENOMEM; the caller checks @out.
 */
int jit_tree__write_folded(const struct jit_tree *tree, bool annotate, FILE *out);

#endif /* JIT_VIEWS_FOLDED_H */
