/* SPDX-License-Identifier: GPL-2.0 */
/* What JVMTI knows about methods, kept for a bounded number of them. Not thread-safe. */
#ifndef JIT_JVMTI_METHODS_H
#define JIT_JVMTI_METHODS_H

#include <jvmti.h>

#include "options.h"

#define JIT_METHOD_BUCKETS 8192

struct jit_method {
	struct jit_method *next;	/* in its bucket */
	struct jit_method *next_used;	/* in this round */
	jmethodID id;
	const char *file;		/* NULL if its class names none */
	uint32_t first_line;		/* 0 if unknown */

	/* Kept for one round only: a class that is redefined keeps its method ids. */
	bool used, sorted;
	jint nr_lines;
	jvmtiLineNumberEntry *lines;

	char name[];
};

/* All zeros but for the first two fields is an empty one. */
struct jit_methods {
	jvmtiEnv *jvmti;
	struct jit_agent_options *options;
	struct jit_method *buckets[JIT_METHOD_BUCKETS], *used;
	size_t bytes;
	struct jit_buf text, path;
};

/*
 * Finds a method, which stays valid until the round ends. Returns 0, -ENOMEM, or -ENOENT if the
 * JVM cannot name it. It makes JNI local references, so call it from an event.
 */
int jit_methods__get(struct jit_methods *methods, jmethodID id, const struct jit_method **found);
void jit_methods__end_round(struct jit_methods *methods);
void jit_methods__clear(struct jit_methods *methods);

/* The line of the bytecode at @bci, or 0. A negative @bci is the method's entry. */
uint32_t jit_method__line(const struct jit_method *method, jint bci);

#endif /* JIT_JVMTI_METHODS_H */
