/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for malloc() in the whole program, libc, libelf and libzstd included. */
#ifndef JIT_FUZZ_ALLOCATOR_H
#define JIT_FUZZ_ALLOCATOR_H

#include <stdbool.h>

struct jit_allocator {
	long calls;		/* that asked for memory */
	long blocks;		/* allocated and not freed */
	long failing_call;	/* counted from 1; 0 for none */
	bool keeps_failing;	/* after that one */
};

extern struct jit_allocator jit_allocator;

#endif /* JIT_FUZZ_ALLOCATOR_H */
