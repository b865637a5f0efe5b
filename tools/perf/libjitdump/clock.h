/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The two clocks that a dump can use. */
#ifndef LIBJITDUMP_CLOCK_H
#define LIBJITDUMP_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* A runtime may have copied this folder alone into its sources. It then has no counter. */
#if (defined(__x86_64__) || defined(__i386__)) && __has_include("../arch/x86/include/jit-counter.h")
#include "../arch/x86/include/jit-counter.h"
#define JITDUMP_HAS_COUNTER 1
#elif defined(__aarch64__) && __has_include("../arch/arm64/include/jit-counter.h")
#include "../arch/arm64/include/jit-counter.h"
#define JITDUMP_HAS_COUNTER 1
#else
#define JITDUMP_HAS_COUNTER 0
#endif

/* Reads the processor's @counter if that is wanted and there is one, else CLOCK_MONOTONIC. */
static inline uint64_t jitdump_clock__read(bool counter __attribute__((unused)))
{
	struct timespec now;

#if JITDUMP_HAS_COUNTER
	if (counter)
		return jit_arch__read_counter();
#endif
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif /* LIBJITDUMP_CLOCK_H */
