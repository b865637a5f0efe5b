/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the images of a plan, and gives each its path and build-id. */
#ifndef JIT_OUTPUTS_IMAGES_H
#define JIT_OUTPUTS_IMAGES_H

#include "../../jit.h"
#include "../model/plan.h"

int jit_images__write(struct jit_plan *plan, bool with_unwinding, const struct jit_inject_opts *opts,
		      struct jit_diag *diag);

#endif /* JIT_OUTPUTS_IMAGES_H */
