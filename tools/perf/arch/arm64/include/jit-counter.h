/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The processor's counter, by which hardware traces are timed. */
#ifndef JIT_ARCH_ARM64_COUNTER_H
#define JIT_ARCH_ARM64_COUNTER_H

#include <stdint.h>

static inline uint64_t jit_arch__read_counter(void)
{
	uint64_t ticks;

	/* Without the barrier, the processor may read the counter ahead of earlier instructions. */
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

#endif /* JIT_ARCH_ARM64_COUNTER_H */
