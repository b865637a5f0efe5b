/* SPDX-License-Identifier: GPL-2.0 */
/* The files that it takes to read a profile elsewhere, laid out as a build-id cache. */
#ifndef JIT_VIEWS_BUNDLE_H
#define JIT_VIEWS_BUNDLE_H

#include "../profile/profile.h"

struct jit_bundle {
	struct jit_cache cache;		/* an empty folder to fill */
	unsigned int packed, missing;
};

/*
 * Adds all images of @profile's recording, and each file that holds one of its frames. Every one
 * is checked against the recording once it is in the bundle. One that is gone or has changed draws
 * a warning, and counts as missing.
 */
int jit_bundle__fill(struct jit_bundle *bundle, struct jit_profile *profile, struct jit_diag *diag);

#endif /* JIT_VIEWS_BUNDLE_H */
