// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "../../../util/jit/base/arch.h"
#include "jit-prologue.h"

#define PERF_PC	32

#define X(number) { "x" #number, number }

static const struct jit_register registers[] = {
	X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9),
	X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19),
	X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28), X(29),
	{ "lr", 30 }, { "sp", 31 }, { "pc", 32 },
};

const struct jit_arch jit_arch_arm64 = {
	.elf_machine = EM_AARCH64,
	.address_size = 8,
	.registers = registers,
	.register_count = JIT_COUNT(registers),
	.ip = PERF_PC,
	.sp = JIT_ARM64_SP,
	.fp = JIT_ARM64_FP,
	.dwarf_return = JIT_ARM64_LR,
	.dwarf_count = 32,
	.signature_bits = ~((1ULL << 48) - 1),
	.nop = { "\x1f\x20\x03\xd5", 4 },
	.decode = jit_arm64_decode,
	.find_branch = jit_arm64_find_branch,
	.aim_branch = jit_arm64_aim_branch,
};
