/* SPDX-License-Identifier: GPL-2.0 */
/* Asks JVMTI for the names, source files and lines of methods. Any Java thread may call. */
#ifndef JIT_JVMTI_DESCRIBE_H
#define JIT_JVMTI_DESCRIBE_H

#include <jvmti.h>

#include "options.h"

/* What the methods of a class share. All zeros is an empty one, and it may be used again. */
struct jit_class {
	struct jit_buf prefix;		/* how their names begin, as "java.util.HashMap." */
	struct jit_buf file;		/* with a NUL; empty if the class names none */
	bool raw_names;
};

/* Returns 0, -ENOMEM, or -ENOENT if the JVM cannot name the class. */
int jit_class__describe(struct jit_class *described, jvmtiEnv *jvmti,
			const struct jit_agent_options *options, jclass owner);
void jit_class__free(struct jit_class *described);

/* Makes the relative path in @file, which has its NUL, absolute if one of the user's roots has it. */
void jit_source__find(struct jit_buf *file, const struct jit_agent_options *options);

/* Appends the full name of one of the class's methods, and a NUL. Returns 0 or -ENOENT. */
int jit_class__name_method(const struct jit_class *owner, jvmtiEnv *jvmti, jmethodID id,
			   struct jit_buf *out);

/* Starts ascend strictly, and each entry holds up to the next. */
struct jit_line_table {
	jvmtiLineNumberEntry *entries;
	jint count;
};

/* Gives an empty table if the method has none. */
struct jit_line_table jit_line_table__get(jvmtiEnv *jvmti, jmethodID id);
/* The line of the bytecode at @bci, or 0. A negative @bci is the method's entry. */
uint32_t jit_line_table__at(const struct jit_line_table *table, jint bci);
/* How many entries start by @bci. The last of them is the one for it. */
size_t jit_line_table__count_up_to(const struct jit_line_table *table, jint bci);

/* Frees memory that JVMTI has returned. Accepts NULL. */
void jit_jvmti__release(jvmtiEnv *jvmti, void *memory);

#endif /* JIT_JVMTI_DESCRIBE_H */
