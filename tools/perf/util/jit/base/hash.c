// SPDX-License-Identifier: GPL-2.0
#include "hash.h"

#include <stdio.h>

/* Inline, so that neither perf nor perf-jit needs one more library at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

struct jit_build_id jit_build_id(const void *bytes, size_t size)
{
	struct jit_build_id id = { "" };

	for (size_t i = 0; i < jit_min(size, JIT_BUILD_ID_SIZE); i++)
		snprintf(id.hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return id;
}

void jit_digest__add(struct jit_digest *digest, const void *data, size_t size)
{
	struct {
		struct jit_digest earlier;
		XXH128_canonical_t added;
	} both = { .earlier = *digest };
	XXH128_canonical_t head;
	XXH32_canonical_t tail;

	XXH128_canonicalFromHash(&both.added, XXH3_128bits(data ? data : "", size));
	XXH128_canonicalFromHash(&head, XXH3_128bits(&both, sizeof(both)));
	XXH32_canonicalFromHash(&tail, XXH3_64bits(&both, sizeof(both)));
	memcpy(digest->bytes, &head, sizeof(head));
	memcpy(digest->bytes + sizeof(head), &tail, sizeof(tail));
}

uint64_t jit_hash(struct jit_str text)
{
	return XXH3_64bits(text.data ? text.data : "", text.size);
}
