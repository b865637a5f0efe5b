/* SPDX-License-Identifier: GPL-2.0 */
/* Logs the names of Java threads, of which the kernel keeps only 15 bytes. */
#ifndef JIT_JVMTI_THREADS_H
#define JIT_JVMTI_THREADS_H

#include <jvmti.h>

#include "../util/jit/base/base.h"

/* Learns the JVM's layout, after jit_vm__open(). Returns false if it is unknown. */
bool jit_threads__open(void);

/* Logs the threads that exist, and from then on each rename. The JVM must have started. */
void jit_threads__log_all(jvmtiEnv *jvmti, JNIEnv *jni);

/* Logs the calling @thread, which is new. Does nothing before jit_threads__log_all(). */
void jit_threads__log_new(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

#endif /* JIT_JVMTI_THREADS_H */
