/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays out and writes the one image of a resolved recording. Each function is one symbol, so that
 * perf gives it one row:
 *
 *   [position][position][position]  [a compilation's code][padding][another's code]
 */
#ifndef JIT_INJECT_RESOLVED_IMAGE_H
#define JIT_INJECT_RESOLVED_IMAGE_H

#include "plan.h"
#include "resolution.h"

/*
 * Gives the positions and copied code of @resolution their vaddrs, and writes the image to
 * @folder/BUILD-ID/. Fills in the file of @image, and gives the number of its @functions.
 */
int jit_resolved_image__write(struct jit_resolution *resolution, const char *folder,
			      struct jit_image *image, uint32_t *functions, struct jit_diag *diag);

#endif /* JIT_INJECT_RESOLVED_IMAGE_H */
