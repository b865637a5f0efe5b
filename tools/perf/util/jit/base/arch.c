// SPDX-License-Identifier: GPL-2.0
#include "arch.h"

#include <elf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/utsname.h>

#define MACHINE_LOONGARCH 258

/* The first row whose pattern matches a name is the name's. */
static const struct machine {
	const char *pattern;
	uint16_t number;
	bool narrow;			/* its addresses have 32 bits */
	const struct jit_arch *of_32, *of_64;	/* for its tasks of each size, or NULL */
} machines[] = {
	{ "x86*", EM_X86_64, false, &jit_arch_i386, &jit_arch_x86_64 },
	/* A 32-bit perf on a 64-bit kernel samples 64-bit tasks too. */
	{ "i[3-6]86", EM_386, true, &jit_arch_i386, &jit_arch_x86_64 },
	{ "aarch64*", EM_AARCH64, false, NULL, &jit_arch_arm64 },
	{ "arm64*", EM_AARCH64, false, NULL, &jit_arch_arm64 },
	{ "arm*", EM_ARM, true, NULL, NULL },
	{ "ppc64*", EM_PPC64, false, NULL, NULL },
	{ "ppc*", EM_PPC, true, NULL, NULL },
	{ "mips*", EM_MIPS, true, NULL, NULL },
	{ "sparc64*", EM_SPARCV9, false, NULL, NULL },
	{ "sparc*", EM_SPARC, true, NULL, NULL },
	{ "s390*", EM_S390, false, NULL, NULL },
	{ "riscv*", EM_RISCV, false, NULL, NULL },
	{ "loongarch*", MACHINE_LOONGARCH, false, NULL, NULL },
	{ "*", EM_NONE, false, NULL, NULL },
};

static const struct machine *machine_by_number(uint16_t number)
{
	const struct machine *machine = machines;

	while (machine->number != number && machine->number != EM_NONE)
		machine++;
	return machine;
}

/* Also gives the name that was looked up in @host->machine: the host's if @name is empty. */
static const struct machine *machine_by_name(struct jit_str name, struct utsname *host)
{
	const struct machine *machine = machines;

	if (name.size || uname(host))
		snprintf(host->machine, sizeof(host->machine), "%.*s",
			 (int)jit_min(name.size, sizeof(host->machine)), name.data);
	while (machine->number != EM_NONE && fnmatch(machine->pattern, host->machine, 0))
		machine++;
	return machine;
}

static const struct jit_arch *arch_of(const struct machine *machine, uint64_t abi)
{
	if (abi == JIT_REGS_ABI_32 || (!abi && machine->narrow))
		return machine->of_32;
	return abi <= JIT_REGS_ABI_64 ? machine->of_64 : NULL;
}

const struct jit_arch *jit_arch__by_machine(uint16_t elf_machine)
{
	return arch_of(machine_by_number(elf_machine), 0);
}

const struct jit_arch *jit_arch__by_name(const char *name, uint64_t abi)
{
	struct utsname host;

	return name ? arch_of(machine_by_name(jit_str(name), &host), abi) : NULL;
}

struct jit_target jit_target(uint16_t machine, bool swap, bool wide)
{
	bool narrow = machine_by_number(machine)->narrow && !(machine == EM_MIPS && wide);

	return (struct jit_target){ machine, narrow ? sizeof(uint32_t) : sizeof(uint64_t), swap };
}

struct jit_target jit_target__by_name(struct jit_str name, bool swap)
{
	struct utsname host;
	uint16_t number = machine_by_name(name, &host)->number;

	return jit_target(number, swap, jit_str__ends(jit_str(host.machine), "64"));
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
