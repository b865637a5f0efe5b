/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks of a dataset as a flame graph stands them up: each on the name of its thread and, if it
 * lacks its root, on a note that says why. Such a stack is a branch.
 */
#ifndef JIT_VIEWS_BRANCHES_H
#define JIT_VIEWS_BRANCHES_H

#include "../profile/dataset.h"

/* Marks a branch's label as a text. Other labels are stacks, of which it adds the last frame. */
#define JIT_BRANCH_TEXT (1U << 31)

struct jit_branches {
	struct jit_forest forest;	/* its first node is the root of all, with no label */
	uint32_t *of_entry;		/* JIT_NONE for the entries of other events */
};

/*
 * Takes the entries of @event, or all for JIT_NONE. Returns 0 or -ENOMEM; free @branches either
 * way.
 */
int jit_branches__build(struct jit_branches *branches, const struct jit_dataset *data,
			uint32_t event, bool mark_cuts);
void jit_branches__free(struct jit_branches *branches);

#endif /* JIT_VIEWS_BRANCHES_H */
