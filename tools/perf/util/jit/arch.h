/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the engine knows about a processor. Every table is built on every host, and the recording
 * or the dump picks one, so an arm64 recording injects on x86.
 */
#ifndef JIT_ARCH_H
#define JIT_ARCH_H

#include "base/cursor.h"
#include "recording/format.h"

#define JIT_NO_DWARF		(-1)

struct jit_insn;

struct jit_register {
	const char *name;
	int dwarf;		/* or JIT_NO_DWARF */
};

struct jit_arch {
	uint16_t elf_machine;
	unsigned int address_size;

	/* Indexed by perf's register number, which is the bit in a sample's register mask. */
	const struct jit_register *registers;
	unsigned int register_count;
	unsigned int ip, sp, fp;

	/* The DWARF column of the return address, and how many columns an unwinder tracks. */
	unsigned int dwarf_return, dwarf_count;
	/* The bytes that a call pushes: 0 where the return address goes to a register. */
	unsigned int call_pushes;

	/*
	 * Describes the instruction at @offset of @code in the zeroed @insn. Returns false if it is
	 * invalid or cut short. NULL where no unwinding rules are synthesised.
	 */
	bool (*decode)(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn);
};

extern const struct jit_arch jit_arch_x86_64, jit_arch_i386, jit_arch_arm64;

/* These two return NULL for a processor that has no table. */
const struct jit_arch *jit_arch__by_machine(uint16_t elf_machine);
/* @name is a recording's architecture (uname -m). With an @abi of 0 it alone decides. */
const struct jit_arch *jit_arch__by_name(const char *name, uint64_t abi);

/* For perf's register @reg: its name or NULL, and its DWARF number or JIT_NO_DWARF. */
const char *jit_arch__register_name(const struct jit_arch *arch, unsigned int reg);
int jit_arch__dwarf_number(const struct jit_arch *arch, unsigned int reg);
/* perf's number for a DWARF register, or -1. */
int jit_arch__from_dwarf(const struct jit_arch *arch, unsigned int dwarf);

/*
 * Reads perf's register @reg from a sample's @values, which hold 8 bytes for each bit of @mask.
 * Returns false if the sample or the processor lacks it.
 */
bool jit_arch__read_register(const struct jit_arch *arch, uint64_t mask, struct jit_cursor values,
			     unsigned int reg, uint64_t *value);

#endif /* JIT_ARCH_H */
