/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carries each process's annex (see logs/annex.h) into its images, since its dump may be gone when
 * the recording is read. Of the methods, only those go in that a sample may be running.
 */
#ifndef JIT_INJECT_ANNEXES_H
#define JIT_INJECT_ANNEXES_H

#include "../base/buf.h"
#include "../recording/sample.h"
#include "plan.h"

/* All zeros is an empty set. */
struct jit_annexes {
	JIT_ARRAY(struct jit_kept_annex *) list;
	struct jit_table by_process;
	int err;	/* a touch ran out of memory */
};

/* Marks the methods that the registers and the stack copy of @sample refer to. */
void jit_annexes__touch(struct jit_annexes *all, const struct jit_process *process,
			const struct jit_sample *sample);

/* Chooses the image that takes each process's annex. Returns 0 or -ENOMEM, also for a touch. */
int jit_annexes__place(struct jit_annexes *all, const struct jit_plan *plan);

/*
 * These two append to the @section of @image, which starts empty and stays so if there is nothing
 * to say. The first is for the code at @vaddr; the second returns 0 or -ENOMEM for both.
 */
void jit_annexes__write_tier(struct jit_buf *section, const struct jit_code *code, uint64_t vaddr,
			     struct jit_str tier);
int jit_annexes__write(const struct jit_annexes *all, struct jit_buf *section,
		       const struct jit_image *image);

void jit_annexes__free(struct jit_annexes *all);

#endif /* JIT_INJECT_ANNEXES_H */
