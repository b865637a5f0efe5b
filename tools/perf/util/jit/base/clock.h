/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's clocks, in nanoseconds. */
#ifndef JIT_BASE_CLOCK_H
#define JIT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define JIT_MILLISECOND 1000000ULL
#define JIT_SECOND (1000 * JIT_MILLISECOND)

static inline uint64_t jit_now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * JIT_SECOND + time.tv_nsec;
}

#endif /* JIT_BASE_CLOCK_H */
