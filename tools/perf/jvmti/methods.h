/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of the methods that compiled code refers to, which inlines the same ones again and
 * again. A round is the handling of one event. Not thread-safe.
 */
#ifndef JIT_JVMTI_METHODS_H
#define JIT_JVMTI_METHODS_H

#include "origins.h"

#define JIT_METHOD_BUCKETS 8192

struct jit_method {
	struct jit_method *next;	/* in its bucket */
	struct jit_method *next_used;	/* in this round */
	jmethodID id;
	const char *file;		/* NULL if its class names none */
	uint32_t first_line;		/* 0 if unknown */
	bool is_unmapped;		/* its class is known to have no source map */

	/* A class that is redefined keeps its method ids, so lines are kept for one round only. */
	bool used;
	struct jit_line_table lines;
	struct jit_origins origins;

	char name[];
};

/* All zeros but for the first two fields is an empty one. */
struct jit_methods {
	jvmtiEnv *jvmti;
	const struct jit_agent_options *options;
	struct jit_method *buckets[JIT_METHOD_BUCKETS], *used;
	size_t bytes;
	struct jit_class owner;
	struct jit_buf name;
};

/*
 * Finds a method, which stays valid until the round ends. Returns 0, -ENOMEM, or -ENOENT if the
 * JVM cannot name it. It makes JNI local references, so call it from an event.
 */
int jit_methods__get(struct jit_methods *methods, jmethodID id, const struct jit_method **found);
/* Frees the round's line tables, and empties the cache if it has grown too large. */
void jit_methods__end_round(struct jit_methods *methods);
/* Empties the cache. Call it between rounds. */
void jit_methods__clear(struct jit_methods *methods);

#endif /* JIT_JVMTI_METHODS_H */
