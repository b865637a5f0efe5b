/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which code the dump describes, and from when until when. Any thread may call, and nothing here
 * calls the JVM.
 *
 * HotSpot reports compiled methods from a queue, some time after they came or went. So the times
 * here are bounds: a method is logged for a span in which no other can have had its address.
 */
#ifndef JIT_JVMTI_CODE_H
#define JIT_JVMTI_CODE_H

#include "../libjitdump/jitdump.h"
#include "../util/jit/base/base.h"

/* Logs a compiled method, and sets its time and tier. One that is logged already is passed over. */
void jit_agent_code__method(struct jitdump_code *code, const void *method_id);
/* A replay lists stubs and then the blobs around them, so a @replayed stub gives way to others. */
void jit_agent_code__stub(const struct jitdump_code *code, bool replayed);
/* Ends the method at @address, if one is logged there. */
void jit_agent_code__unload(uint64_t address);

/* Notes which methods are still in place. Call it as a collection starts; it never waits. */
void jit_agent_code__roll_call(void);

/* Ends all methods, since their fate will not be known, and starts afresh. */
void jit_agent_code__forget(void);

#endif /* JIT_JVMTI_CODE_H */
