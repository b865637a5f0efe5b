/* SPDX-License-Identifier: GPL-2.0 */
/* The host's half of the self-test, which each architecture has under arch/. */
#ifndef JIT_TESTS_CAPTURE_H
#define JIT_TESTS_CAPTURE_H

#include <elf.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__LP64__)
#define JIT_CAPTURE_MACHINE	EM_X86_64
#elif defined(__aarch64__)
#define JIT_CAPTURE_MACHINE	EM_AARCH64
#endif

#define JIT_CAPTURE_REGISTERS	33

/* Stores the registers as they will be on its return, indexed by perf's numbers. */
void jit_capture_registers(uint64_t registers[JIT_CAPTURE_REGISTERS]);

/*
 * Two functions as data, for the test to copy. The outer one keeps a frame pointer and calls the
 * inner one, which uses that register for something else and calls its first argument. Each
 * _return label follows the call.
 */
extern const uint8_t jit_capture_outer[], jit_capture_outer_return[];
extern const uint8_t jit_capture_inner[], jit_capture_inner_return[], jit_capture_end[];

#endif /* JIT_TESTS_CAPTURE_H */
