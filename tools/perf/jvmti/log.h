/* SPDX-License-Identifier: GPL-2.0 */
/* The agent's dump, and which code it describes. Any thread may call; nothing calls the JVM. */
#ifndef JIT_JVMTI_LOG_H
#define JIT_JVMTI_LOG_H

#include "../libjitdump/jitdump.h"
#include "options.h"

/* Prints a line for the user, on the JVM's standard error. */
void jit_log__warn(const char *format, ...) JIT_PRINTF(1, 2);

/* Opens a dump, or says why it cannot. Returns 0 or a negative errno. */
int jit_log__open(const struct jit_agent_options *options);
/* With @forget, the dump says first that its methods are gone, since their fate will be unknown. */
void jit_log__close(bool forget);

/* False after a failure, which was reported once. Unloads are still logged then. */
bool jit_log__takes_code(void);
void jit_log__fail(int err);

/* A method that is already logged at that address is passed over. */
void jit_log__method(struct jitdump_code *code, const void *method_id);
/* A @replayed stub gives way to what it overlaps: a replay lists stubs, then the blobs around them. */
void jit_log__stub(const struct jitdump_code *code, bool replayed);
void jit_log__unload(uint64_t address);

#endif /* JIT_JVMTI_LOG_H */
