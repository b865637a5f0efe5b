/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding rules for HotSpot's x86-64 code, which JVMTI does not give. They are read off the code. */
#ifndef JIT_HOTSPOT_WALK_H
#define JIT_HOTSPOT_WALK_H

#include "../base/buf.h"
#include "../cfi/producer.h"

struct jit_blob {
	struct jit_str name;
	const uint8_t *code;
	uint32_t size;
	uint32_t tail;		/* in a method: the last instruction that has a position, or 0 */
};

/*
 * Appends the CFA program for @blob to @out, and gives its @cie. Returns 0, -ENOMEM, or -E2BIG
 * for code that HotSpot would not make.
 */
int jit_blob__write_rules(const struct jit_blob *blob, struct jit_cie *cie, struct jit_buf *out);

#endif /* JIT_HOTSPOT_WALK_H */
