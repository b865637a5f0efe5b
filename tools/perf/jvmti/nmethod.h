/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads HotSpot's code cache. Each compiled method there has a header, its nmethod, which tells
 * which compiler made the code. It also shows whether the code is still in place, which matters
 * because the JVM reuses the memory before it gets round to telling agents. Any thread may call.
 */
#ifndef JIT_JVMTI_NMETHOD_H
#define JIT_JVMTI_NMETHOD_H

#include "../util/jit/base/base.h"

/* All zeros is one that could not be found. */
struct jit_nmethod {
	uintptr_t address;
	int32_t size, compile_id;
};

/* Learns the layout, after jit_vm__open(). Returns false if it is unknown; nothing is found then. */
bool jit_nmethods__open(void);

/* The header of the code at @address, which the JVM is reporting and so will not free meanwhile. */
struct jit_nmethod jit_nmethod__find(uintptr_t address);

/* "C1", "C2" or "JVMCI". NULL for the wrapper of a native method, or if it is not known. */
const char *jit_nmethod__tier(const struct jit_nmethod *nmethod);

/* Whether the JVM has yet to free it. */
bool jit_nmethod__is_there(const struct jit_nmethod *nmethod);
/* Whether it was freed, and some of its memory holds something else by now. */
bool jit_nmethod__is_replaced(const struct jit_nmethod *nmethod);

#endif /* JIT_JVMTI_NMETHOD_H */
