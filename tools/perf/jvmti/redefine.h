/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells of classes that are redefined or retransformed, by any agent. Their methods get new
 * addresses, which may be those of methods that were logged earlier.
 *
 * JVMTI has no event after a redefinition, and its event before one slows all class loading and
 * switches off parts of class-data sharing. But all agents call through one table of functions, so
 * two of its entries are replaced with ours, which call the JVM's. They stay for good.
 */
#ifndef JIT_JVMTI_REDEFINE_H
#define JIT_JVMTI_REDEFINE_H

#include <jvmti.h>

#include "../util/jit/base/base.h"

/* Called on the redefining thread. The redefinition began at @since, on the dump's clock. */
typedef void jit_redefined_fn(jclass owner, uint64_t since);

/* Call it once. Returns false if the table cannot be changed. */
bool jit_redefinitions__watch(jvmtiEnv *jvmti, jit_redefined_fn *callback);

#endif /* JIT_JVMTI_REDEFINE_H */
