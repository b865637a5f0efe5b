// SPDX-License-Identifier: GPL-2.0
/* perf numbers the registers alike for both ABIs. Their psABIs give the DWARF numbers. */
#include <elf.h>

#include "../../../util/jit/base/arch.h"
#include "jit-hotspot.h"
#include "jit-insn.h"

#define PERF_BP	6
#define PERF_SP	7
#define PERF_IP	8
#define PERF_R8	16

static const struct jit_register registers_64[] = {
	{ "rax", 0 }, { "rbx", 3 }, { "rcx", 2 }, { "rdx", 1 },
	{ "rsi", 4 }, { "rdi", 5 }, { "rbp", 6 }, { "rsp", 7 },
	{ "rip", 16 }, { "rflags", 49 }, { "cs", 51 }, { "ss", 52 },
	{ "ds", 53 }, { "es", 50 }, { "fs", 54 }, { "gs", 55 },
	{ "r8", 8 }, { "r9", 9 }, { "r10", 10 }, { "r11", 11 },
	{ "r12", 12 }, { "r13", 13 }, { "r14", 14 }, { "r15", 15 },
};

unsigned int jit_x86_perf_register(int reg)
{
	static const uint8_t first[] = { 0, 2, 3, 1, PERF_SP, PERF_BP, 4, 5 };

	return reg < 8 ? first[reg] : PERF_R8 + (reg & 7);
}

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
	.nop = { "\x90", 1 },
	.decode = jit_x86_decode,
	.find_branch = jit_x86_find_branch,
	.aim_branch = jit_x86_aim_branch,
	.write_hotspot_rules = jit_blob__write_rules,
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
	.nop = { "\x90", 1 },
};
