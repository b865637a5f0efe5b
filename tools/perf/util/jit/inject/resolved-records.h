/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The last pass of `inject --jit-stacks`: writes the recording with the chains that were spooled.
 */
#ifndef JIT_INJECT_RESOLVED_RECORDS_H
#define JIT_INJECT_RESOLVED_RECORDS_H

#include "../recording/rewrite.h"
#include "plan.h"
#include "resolution.h"

/*
 * Puts the records of the resolved recording through @rewrite, with a mapping of @image for each
 * process and the records that @additions has for places in the old one. Returns 0 or a negative
 * errno; it leaves a failure of @rewrite for the caller to report.
 */
int jit_resolved_records__write(struct jit_rewrite *rewrite, struct jit_resolution *resolution,
				const struct jit_image *image, struct jit_additions *additions,
				struct jit_diag *diag);

#endif /* JIT_INJECT_RESOLVED_RECORDS_H */
