/* SPDX-License-Identifier: GPL-2.0 */
/* What the image's section keeps of the logs besides frames. Both return 0 or -ENOMEM. */
#ifndef JIT_INJECT_RESOLVED_LISTS_H
#define JIT_INJECT_RESOLVED_LISTS_H

#include "resolution.h"

/* Adds the threads' names to @resolved. */
int jit_resolution__name_threads(struct jit_resolution *resolution, struct jit_resolved *resolved);
/* Adds the functions that were sampled in several compilations. */
int jit_resolution__count_compiled(const struct jit_resolution *resolution,
				   struct jit_resolved *resolved);

#endif /* JIT_INJECT_RESOLVED_LISTS_H */
