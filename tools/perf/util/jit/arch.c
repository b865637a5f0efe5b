// SPDX-License-Identifier: GPL-2.0
#include "arch.h"

static const struct jit_arch *const arches[] = {
	&jit_arch_x86_64, &jit_arch_i386, &jit_arch_arm64,
};

const struct jit_arch *jit_arch__by_machine(uint16_t elf_machine)
{
	for (size_t i = 0; i < JIT_COUNT(arches); i++) {
		if (arches[i]->elf_machine == elf_machine)
			return arches[i];
	}
	return NULL;
}

static bool is_32_bit_x86(const char *name)
{
	return name[0] == 'i' && name[1] >= '3' && name[1] <= '6' && !strcmp(name + 2, "86");
}

const struct jit_arch *jit_arch__by_name(const char *name, uint64_t abi)
{
	if (!name || abi > JIT_REGS_ABI_64)
		return NULL;
	if (!strcmp(name, "x86_64") || !strcmp(name, "x86"))
		return abi == JIT_REGS_ABI_32 ? &jit_arch_i386 : &jit_arch_x86_64;
	/* A 32-bit perf on a 64-bit kernel samples 64-bit tasks too. */
	if (is_32_bit_x86(name))
		return abi == JIT_REGS_ABI_64 ? &jit_arch_x86_64 : &jit_arch_i386;
	if (!strcmp(name, "aarch64") || !strcmp(name, "arm64"))
		return abi == JIT_REGS_ABI_32 ? NULL : &jit_arch_arm64;
	return NULL;
}

const char *jit_arch__register_name(const struct jit_arch *arch, unsigned int reg)
{
	return reg < arch->register_count ? arch->registers[reg].name : NULL;
}

int jit_arch__dwarf_number(const struct jit_arch *arch, unsigned int reg)
{
	return reg < arch->register_count ? arch->registers[reg].dwarf : JIT_NO_DWARF;
}

int jit_arch__from_dwarf(const struct jit_arch *arch, unsigned int dwarf)
{
	for (unsigned int reg = 0; reg < arch->register_count; reg++) {
		if (arch->registers[reg].dwarf == (int64_t)dwarf)
			return reg;
	}
	return -1;
}

bool jit_arch__read_register(const struct jit_arch *arch, uint64_t mask, struct jit_cursor values,
			     unsigned int reg, uint64_t *value)
{
	if (reg >= arch->register_count || !(mask >> reg & 1))
		return false;
	jit_cursor__items(&values, __builtin_popcountll(mask & ((1ULL << reg) - 1)), 8);
	*value = jit_cursor__u64(&values);
	if (arch->address_size == 4)
		*value = (uint32_t)*value;
	return jit_cursor__ok(&values);
}
