/* SPDX-License-Identifier: GPL-2.0 */
/* Listens to the JVM, and logs what it reports. The caller keeps these calls from overlapping. */
#ifndef JIT_JVMTI_EVENTS_H
#define JIT_JVMTI_EVENTS_H

#include <jvmti.h>

#include "options.h"

/*
 * Called by an event that finds no dump open, on the thread that the JVM posts it on. It may open
 * the dump, and if it @may_call_jvm it may call jit_events__disable().
 */
typedef void jit_idle_fn(bool may_call_jvm);

/* Has the JVM post its events. Returns JVMTI_ERROR_NONE, or why it will not. */
jvmtiError jit_events__enable(JavaVM *vm, jit_idle_fn *idle);
/* Does nothing on a thread that the JVM does not know. */
void jit_events__disable(void);

/* Takes over @wanted, which it leaves all zeros, and frees what was built under other options. */
void jit_events__set_options(struct jit_agent_options *wanted);

/* Opens a dump as those options say, or says why it cannot. Returns 0 or a negative errno. */
int jit_events__open_dump(void);

/* Logs all the code, classes and threads of a JVM that is running. Call it on one of its threads. */
jvmtiError jit_events__replay(JavaVM *vm);

#endif /* JIT_JVMTI_EVENTS_H */
