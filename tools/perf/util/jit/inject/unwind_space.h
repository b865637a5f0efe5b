/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds addresses for images' unwinding tables. perf's libunwind reads them through the process's
 * mappings, so they need one of their own: above the code, within 2 GB, and over nothing that counts.
 */
#ifndef JIT_INJECT_UNWIND_SPACE_H
#define JIT_INJECT_UNWIND_SPACE_H

#include "plan.h"

struct jit_unwind_space {
	const struct jit_process *root;		/* of the family that @taken is for */
	JIT_ARRAY(struct jit_layer) taken;	/* in order, and apart */
};

/*
 * Gives the vaddr for @size bytes of tables of @image, or 0 if there is no room. @space starts as all
 * zeros, and is asked in the order of the plan's images. Returns 0 or -ENOMEM.
 */
int jit_unwind_space__reserve(struct jit_unwind_space *space, const struct jit_plan *plan,
			    const struct jit_image *image, uint64_t size, uint64_t *vaddr);
void jit_unwind_space__free(struct jit_unwind_space *space);

#endif /* JIT_INJECT_UNWIND_SPACE_H */
