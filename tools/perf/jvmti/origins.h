/* SPDX-License-Identifier: GPL-2.0 */
/* Where the lines of a method were written, if its class has a source map: see smap.h. */
#ifndef JIT_JVMTI_ORIGINS_H
#define JIT_JVMTI_ORIGINS_H

#include "describe.h"
#include "smap.h"

/* A class's source map, and what goes with it. Any Java thread may have one. */
struct jit_class_map {
	jvmtiEnv *jvmti;
	const struct jit_agent_options *options;
	jclass owner;
	struct jit_smap smap;		/* has no lines if the class has no usable map */
	char *text;
	unsigned char *pool;
	struct jit_str *texts;		/* of the pool, by index; NULL until they are needed */
	jint nr_texts;
};

/* @file is the source file of @owner, or NULL. Returns 0 or -ENOMEM. Free @map in any case. */
int jit_class_map__open(struct jit_class_map *map, jvmtiEnv *jvmti,
			const struct jit_agent_options *options, jclass owner, const char *file);
void jit_class_map__free(struct jit_class_map *map);

/* The texts are offsets in those of the list; 0 is none. */
struct jit_origin {
	uint16_t file;		/* none if the class's own file and line hold */
	uint16_t function;	/* that was inlined at the class's own line; or none */
	uint32_t line;
};

/* All zeros is an empty list, which leaves every line as it is. */
struct jit_origins {
	struct jit_origin *at;	/* one for each entry of the method's line table */
	struct jit_buf texts;	/* each ends with a NUL, and the first is empty */
};

/*
 * Fills the empty @origins for the JVM's @method, which may be 0 if unknown. In its @lines, those of
 * inlined code become the line of the call. Returns 0 or -ENOMEM.
 */
int jit_origins__find(struct jit_origins *origins, struct jit_class_map *map, uintptr_t method,
		      struct jit_line_table *lines);
/* The origin of the bytecode at @bci, or NULL. */
const struct jit_origin *jit_origins__at(const struct jit_origins *origins,
					 const struct jit_line_table *lines, jint bci);
/* Appends them as jitdump-extensions(5) has them after a method. */
void jit_origins__write(const struct jit_origins *origins, const struct jit_line_table *lines,
			struct jit_buf *out);
/* Leaves @origins empty. */
void jit_origins__free(struct jit_origins *origins);

static inline const char *jit_origins__text(const struct jit_origins *origins, uint16_t offset)
{
	return (const char *)origins->texts.data + offset;
}

#endif /* JIT_JVMTI_ORIGINS_H */
