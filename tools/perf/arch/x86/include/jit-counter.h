/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The processor's counter, by which hardware traces are timed. */
#ifndef JIT_ARCH_X86_COUNTER_H
#define JIT_ARCH_X86_COUNTER_H

#include <stdint.h>

static inline uint64_t jit_arch__read_counter(void)
{
	return __builtin_ia32_rdtsc();
}

#endif /* JIT_ARCH_X86_COUNTER_H */
