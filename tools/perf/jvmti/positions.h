/* SPDX-License-Identifier: GPL-2.0 */
/* Turns HotSpot's inlining record into libjitdump's tables of lines and inlined calls. */
#ifndef JIT_JVMTI_POSITIONS_H
#define JIT_JVMTI_POSITIONS_H

#include "../libjitdump/jitdump.h"
#include "methods.h"

/* One level of an inlined stack, and the position that was made for it. */
struct jit_inlined {
	jmethodID id;
	jint bci;
	const struct jit_method *method;
	uint32_t position;
};

/* The positions with one caller form a list. */
struct jit_position_links {
	uint32_t first_callee, next;
};

/* Space that is reused from method to method; all zeros is an empty one. */
struct jit_positions {
	JIT_ARRAY(struct jitdump_position) positions;
	JIT_ARRAY(struct jitdump_range) ranges;
	JIT_ARRAY(struct jitdump_line) lines;
	JIT_ARRAY(struct jit_position_links) links;	/* [0] is for JITDUMP_NO_CALLER */
	JIT_ARRAY(struct jit_inlined) stack;		/* of the latest pc, outermost first */
};

/*
 * Gives @code, whose address and size are set, the tables for the event's @compile_info. They are
 * valid until the next call, or the end of @methods' round. Returns 0 or -ENOMEM.
 */
int jit_positions__build(struct jit_positions *tables, struct jit_methods *methods,
			 const void *compile_info, struct jitdump_code *code);
/* Leaves @tables empty. */
void jit_positions__free(struct jit_positions *tables);

#endif /* JIT_JVMTI_POSITIONS_H */
