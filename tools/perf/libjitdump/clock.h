/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The two clocks that a dump can use. */
#ifndef LIBJITDUMP_CLOCK_H
#define LIBJITDUMP_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define JITDUMP_HAS_COUNTER true
#else
#define JITDUMP_HAS_COUNTER false
#endif

static inline uint64_t jitdump_clock__read(bool counter)
{
	struct timespec now;

	if (JITDUMP_HAS_COUNTER && counter) {
#if defined(__x86_64__) || defined(__i386__)
		return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
		uint64_t ticks;

		__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
		return ticks;
#endif
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif /* LIBJITDUMP_CLOCK_H */
