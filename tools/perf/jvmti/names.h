/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the JVM's descriptors into text as Java source has it. Each call appends, with no NUL. */
#ifndef JIT_JVMTI_NAMES_H
#define JIT_JVMTI_NAMES_H

#include "../util/jit/base/buf.h"

/* Converts modified UTF-8, as JVMTI gives it. What cannot be printed becomes U+FFFD. */
void jit_java__text(struct jit_buf *out, struct jit_str text);

/* "Ljava/util/Map$Entry;" gives "java.util.Map$Entry", less whatever differs from run to run. */
void jit_java__class(struct jit_buf *out, struct jit_str signature);

/* "(I[Ljava/lang/String;)V" gives "(int, String[])". */
void jit_java__parameters(struct jit_buf *out, struct jit_str descriptor);

/* "Ljava/util/Map$Entry;" and "Map.java" give "java/util/Map.java". */
void jit_java__source(struct jit_buf *out, struct jit_str signature, struct jit_str file);

/* Whether the class is one that the JVM made for a lambda or a method reference. */
bool jit_java__is_lambda(struct jit_str signature);

/*
 * What such a class calls, from its constant pool of @count slots: "[lambda$main$0]" or
 * "[java.lang.String::length]". Nothing if the pool does not tell.
 */
void jit_java__lambda_target(struct jit_buf *out, struct jit_str pool, uint32_t count);

/* The text in each of the @count slots of a pool, empty if it has none. To be freed; or NULL. */
struct jit_str *jit_java__pool_texts(struct jit_str pool, uint32_t count);

#endif /* JIT_JVMTI_NAMES_H */
