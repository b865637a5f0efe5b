// SPDX-License-Identifier: GPL-2.0
#include "target.h"

#include <elf.h>
#include <sys/utsname.h>

#define MACHINE_LOONGARCH 258

/* The first name that starts the recording's wins, so the longer ones come first. */
static const struct machine {
	const char *name;
	uint16_t number;
	bool narrow;	/* 32-bit */
} machines[] = {
	{ "x86_64", EM_X86_64, false },
	{ "aarch64", EM_AARCH64, false },
	{ "arm64", EM_AARCH64, false },
	{ "arm", EM_ARM, true },
	{ "ppc64", EM_PPC64, false },
	{ "ppc", EM_PPC, true },
	{ "mips", EM_MIPS, true },
	{ "sparc64", EM_SPARCV9, false },
	{ "sparc", EM_SPARC, true },
	{ "s390", EM_S390, false },
	{ "riscv", EM_RISCV, false },
	{ "loongarch", MACHINE_LOONGARCH, false },
	{ "i", EM_386, true },
};

struct jit_target jit_target(uint16_t machine, bool swap, bool wide)
{
	struct jit_target target = { machine, sizeof(uint64_t), swap };

	for (size_t i = 0; i < JIT_COUNT(machines); i++) {
		if (machines[i].number == machine && machines[i].narrow &&
		    !(machine == EM_MIPS && wide))
			target.address_size = sizeof(uint32_t);
	}
	return target;
}

struct jit_target jit_target__by_name(struct jit_str name, bool swap)
{
	struct utsname host;

	if (!name.size && !uname(&host))
		name = jit_str(host.machine);
	for (size_t i = 0; i < JIT_COUNT(machines); i++) {
		if (jit_str__starts(name, machines[i].name))
			return jit_target(machines[i].number, swap, jit_str__ends(name, "64"));
	}
	return jit_target(EM_NONE, swap, true);
}
