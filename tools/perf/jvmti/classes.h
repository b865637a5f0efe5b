/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Logs what it takes to name an interpreted frame from a copy of the stack. Such a frame holds the
 * address of the JVM's description of its method, and a pointer into the method's bytecodes. The
 * JVM reuses both addresses once a class is unloaded or redefined, so each record has a time.
 * Any Java thread may call.
 */
#ifndef JIT_JVMTI_CLASSES_H
#define JIT_JVMTI_CLASSES_H

#include <jvmti.h>

#include "options.h"

/* Learns the JVM's layout, after jit_vm__open(). Returns false if it is unknown. */
bool jit_classes__open(jvmtiEnv *jvmti);

/* Logs where the interpreter's frames keep those two values. */
void jit_classes__log_layout(void);

/*
 * Logs the methods of a class that is prepared. They came into being at some moment from @since
 * on, and before @time. Returns false if they show that the JVM's layout is not what it seemed,
 * which happens once: later calls do nothing.
 */
bool jit_classes__log(jvmtiEnv *jvmti, const struct jit_agent_options *options, jclass owner,
		      uint64_t since, uint64_t time);

/* The address of the JVM's description of a method, or 0 if the layout is not yet confirmed. */
uintptr_t jit_classes__method_address(jmethodID id);

#endif /* JIT_JVMTI_CLASSES_H */
