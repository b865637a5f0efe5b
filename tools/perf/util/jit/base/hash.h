/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_BASE_HASH_H
#define JIT_BASE_HASH_H

#include "base.h"

#define JIT_BUILD_ID_SIZE 20

/* A build-id as text; empty if it is not known. */
struct jit_build_id {
	char hex[2 * JIT_BUILD_ID_SIZE + 1];
};

/* Like perf, it keeps only the first JIT_BUILD_ID_SIZE bytes. */
struct jit_build_id jit_build_id(const void *bytes, size_t size);

/* A running hash of some content; all zeros to begin. The same on hosts of either byte order. */
struct jit_digest {
	uint8_t bytes[JIT_BUILD_ID_SIZE];
};

void jit_digest__add(struct jit_digest *digest, const void *data, size_t size);

uint64_t jit_hash(struct jit_str text);

#endif /* JIT_BASE_HASH_H */
