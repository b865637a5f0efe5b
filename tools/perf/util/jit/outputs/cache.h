/* SPDX-License-Identifier: GPL-2.0 */
/* perf's build-id cache, where it finds an image after the recording or its folder has moved. */
#ifndef JIT_OUTPUTS_CACHE_H
#define JIT_OUTPUTS_CACHE_H

#include "../base/diag.h"
#include "../base/file.h"
#include "../base/hash.h"

struct jit_cache {
	char root[PATH_MAX];	/* empty if there is none, or after it has failed */
};

/* With no @root, finds the one that perf would use. */
void jit_cache__init(struct jit_cache *cache, const char *root);
/* The cache is a convenience, so a failure is one warning. */
void jit_cache__add(struct jit_cache *cache, const char *image, const struct jit_digest *build_id,
		    struct jit_diag *diag);

#endif /* JIT_OUTPUTS_CACHE_H */
