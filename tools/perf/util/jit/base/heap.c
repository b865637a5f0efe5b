// SPDX-License-Identifier: GPL-2.0
#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base.h"

#define HUGE_PAGE (2 << 20)
#define PREPARED (8 * HUGE_PAGE)

/*
 * A short job spends much of its time in page faults on fresh memory. So the start of the heap
 * gets huge pages, which cost nothing until they are used, and glibc is told to keep it.
 */
void jit_heap__prepare(void)
{
#ifdef M_TRIM_THRESHOLD
	struct rlimit limit;
	uintptr_t start;
	void *room;

	/* Unused room counts against this limit. */
	if (getrlimit(RLIMIT_DATA, &limit) || limit.rlim_cur != RLIM_INFINITY)
		return;
	mallopt(M_TRIM_THRESHOLD, 2 * PREPARED);
	mallopt(M_MMAP_THRESHOLD, 2 * PREPARED);
	room = malloc(PREPARED);
	start = jit_round_up((uintptr_t)room, HUGE_PAGE);
	if (room)
		madvise((void *)start, PREPARED - HUGE_PAGE, MADV_HUGEPAGE);
	free(room);
	/* Larger arrays get mappings of their own, which grow without a copy. */
	mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE);
#endif
}
