/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Calls for the Java agent, which is built with the library. They are no part of its interface. */
#ifndef LIBJITDUMP_PRIVATE_H
#define LIBJITDUMP_PRIVATE_H

#include "format.h"
#include "jitdump.h"

/*
 * Appends a record whose @body of @size bytes the caller has encoded. A record with no body marks
 * an end, and like an unload it may use the room that is kept when the dump is full.
 * Returns 0 or a negative errno.
 */
int jitdump_append(struct jitdump *dump, uint32_t id, uint64_t time, const void *body, size_t size);

/* jitdump_unload() for code that is known to have gone at an earlier @time. */
int jitdump_unload_at(struct jitdump *dump, uint64_t address, uint64_t time);

#endif /* LIBJITDUMP_PRIVATE_H */
