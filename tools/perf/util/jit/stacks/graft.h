/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Grafts the interpreted frames of a snapshot onto a sample's native stack. Each native call of the
 * interpreter's loop gives way to the frames that it was running. Where that can't be done truly, a
 * remark takes the place of what is not known.
 */
#ifndef JIT_STACKS_GRAFT_H
#define JIT_STACKS_GRAFT_H

#include "locations.h"

/* The innermost frame, in place of all native ones: the snapshot may be of a later moment. */
#define JIT_NOT_JOINED_LABEL "[native part not joined]"
/* The outermost frame, on a native stack that has none of its interpreted frames. */
#define JIT_TORN_LABEL "[interpreted frames changed while read]"
#define JIT_NOT_READ_LABEL "[interpreted frames not read]"
/* Between the interpreted frames and native ones that could not be unwound as far as those. */
#define JIT_GAP_LABEL "[native callers not unwound]"

struct jit_stack;
struct jit_stacks;

/* Call it when the native @stack of @sample is complete. Returns 0 or -ENOMEM. */
int jit_stacks__graft(struct jit_stacks *stacks, const struct jit_sample *sample,
		      struct jit_stack *stack);

#endif /* JIT_STACKS_GRAFT_H */
