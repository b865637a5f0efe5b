// SPDX-License-Identifier: GPL-2.0
/* perf numbers the registers alike for both ABIs. Their psABIs give the DWARF numbers. */
#include <elf.h>

#include "../../../util/jit/arch.h"
#include "jit-insn.h"

#define PERF_BP	6
#define PERF_SP	7
#define PERF_IP	8

static const struct jit_register registers_64[] = {
	{ "rax", 0 }, { "rbx", 3 }, { "rcx", 2 }, { "rdx", 1 },
	{ "rsi", 4 }, { "rdi", 5 }, { "rbp", 6 }, { "rsp", 7 },
	{ "rip", 16 }, { "rflags", 49 }, { "cs", 51 }, { "ss", 52 },
	{ "ds", 53 }, { "es", 50 }, { "fs", 54 }, { "gs", 55 },
	{ "r8", 8 }, { "r9", 9 }, { "r10", 10 }, { "r11", 11 },
	{ "r12", 12 }, { "r13", 13 }, { "r14", 14 }, { "r15", 15 },
};

static const struct jit_register registers_32[] = {
	{ "eax", 0 }, { "ebx", 3 }, { "ecx", 1 }, { "edx", 2 },
	{ "esi", 6 }, { "edi", 7 }, { "ebp", 5 }, { "esp", 4 },
	{ "eip", 8 }, { "eflags", 9 }, { "cs", 41 }, { "ss", 42 },
	{ "ds", 43 }, { "es", 40 }, { "fs", 44 }, { "gs", 45 },
};

const struct jit_arch jit_arch_x86_64 = {
	.elf_machine = EM_X86_64,
	.address_size = 8,
	.registers = registers_64,
	.register_count = JIT_COUNT(registers_64),
	.ip = PERF_IP,
	.sp = PERF_SP,
	.fp = PERF_BP,
	.dwarf_return = 16,
	.dwarf_count = 17,
	.call_pushes = 8,
	.decode = jit_x86_decode,
};

const struct jit_arch jit_arch_i386 = {
	.elf_machine = EM_386,
	.address_size = 4,
	.registers = registers_32,
	.register_count = JIT_COUNT(registers_32),
	.ip = PERF_IP,
	.sp = PERF_SP,
	.fp = PERF_BP,
	.dwarf_return = 8,
	.dwarf_count = 9,
	.call_pushes = 4,
};
