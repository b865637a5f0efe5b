/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kotlin's source maps do not name the functions that it has inlined. But it declares a variable
 * "$i$f$NAME" for the span of each one's body, and "$i$a$..." for that of each inlined lambda.
 */
#ifndef JIT_JVMTI_MARKERS_H
#define JIT_JVMTI_MARKERS_H

#include "../util/jit/base/array.h"
#include "../util/jit/base/base.h"

struct jit_inline_marker {
	uint32_t start, end;		/* in the bytecodes */
	struct jit_str function;	/* empty for a lambda */
};

/* All zeros is an empty list. It points into the constants. */
struct jit_inline_markers {
	JIT_ARRAY(struct jit_inline_marker) list;
};

/*
 * Adds the markers of the JVM's @method, whose class has these @count @texts in its constant pool.
 * It finds none on a JVM of unknown layout. Returns 0 or -ENOMEM.
 */
int jit_inline_markers__read(struct jit_inline_markers *markers, uintptr_t method,
			     const struct jit_str *texts, uint32_t count);

/* The innermost inlined function at @bci, or empty. */
struct jit_str jit_inline_markers__function(const struct jit_inline_markers *markers, uint32_t bci);

#endif /* JIT_JVMTI_MARKERS_H */
