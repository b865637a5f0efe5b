/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reaches what JVMTI does not tell. HotSpot exports tables, called vmStructs, that give debuggers
 * the layout of its own C++ classes. Any JVM may lack any entry, so each look-up can fail.
 */
#ifndef JIT_JVMTI_VM_H
#define JIT_JVMTI_VM_H

#include <jvmti.h>

#include "../util/jit/base/base.h"

/* Finds the library of the JVM that made @jvmti. Call it before any look-up. */
void jit_vm__open(jvmtiEnv *jvmti);

/* A symbol that the JVM exports, or NULL. */
void *jit_vm__symbol(const char *name);

/*
 * Gives the offset of a field, or the address of a static one. Fields move between classes from
 * one version to the next, so @types may list several, with spaces between. Returns false if none
 * of them has the field.
 */
bool jit_vm__field(const char *types, const char *name, uintptr_t *place);
/* The same for an integer, whose @size is given too. It is 1, 2, 4 or 8. */
bool jit_vm__integer(const char *types, const char *name, uintptr_t *place, size_t *size);
/* Gives the size of the first of @types that exists. */
bool jit_vm__size(const char *types, size_t *size);

/* Whether the JVM has the boolean -XX flag @name, and has it on. */
bool jit_vm__has_flag(const char *name);

/* Reads memory that is known to be there. */
static inline uintptr_t jit_vm__pointer(uintptr_t address)
{
	return __atomic_load_n((const uintptr_t *)address, __ATOMIC_ACQUIRE);
}

static inline int32_t jit_vm__int(uintptr_t address)
{
	return __atomic_load_n((const int32_t *)address, __ATOMIC_RELAXED);
}

/* Copies memory that may not be there, at the cost of system calls. Returns whether it was. */
bool jit_vm__peek(uintptr_t address, void *data, size_t size);

/* Replaces the pointer at @slot, if it is @old and may be written. Returns whether it did. */
bool jit_vm__replace(uintptr_t slot, const void *old, const void *replacement);

#endif /* JIT_JVMTI_VM_H */
