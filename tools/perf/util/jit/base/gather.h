/* SPDX-License-Identifier: GPL-2.0 */
/* Writes pieces of memory in few system calls, and without copying them first. */
#ifndef JIT_BASE_GATHER_H
#define JIT_BASE_GATHER_H

#include <stddef.h>
#include <sys/uio.h>

/* Set @fd; the rest starts as zeros. */
struct jit_gather {
	int fd, count;
	struct iovec pieces[256];
};

/* These return 0 or a negative errno. @data must stay until the next flush. */
int jit_gather__add(struct jit_gather *gather, const void *data, size_t size);
int jit_gather__flush(struct jit_gather *gather);

#endif /* JIT_BASE_GATHER_H */
