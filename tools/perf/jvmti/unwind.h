/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding tables for HotSpot's code, which JVMTI does not give. They are read off the code. */
#ifndef JIT_JVMTI_UNWIND_H
#define JIT_JVMTI_UNWIND_H

#include "../util/jit/base/buf.h"

/* A blob of x86-64 code. */
struct jit_blob {
	const char *stub;	/* the JVM's name for it; NULL for a compiled Java method */
	const uint8_t *code;
	uint64_t address;
	uint32_t size;
	uint32_t tail;		/* in a method: the last instruction that has a position, or 0 */
};

/* Moves the ends of a stub where an unwinder needs them. Call it before anything else. */
void jit_blob__adjust(struct jit_blob *blob);

/* Replaces @out with an .eh_frame section for @blob. Returns 0 or -ENOMEM. */
int jit_blob__unwinding(const struct jit_blob *blob, struct jit_buf *out);

#endif /* JIT_JVMTI_UNWIND_H */
