/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the engine knows about a processor. Every table is built on every host, and the recording
 * or the dump picks one, so an arm64 recording injects on x86.
 */
#ifndef JIT_BASE_ARCH_H
#define JIT_BASE_ARCH_H

#include "cursor.h"

#define JIT_NO_DWARF		(-1)

/* How a sample says that its registers are a 32-bit or a 64-bit task's. */
enum {
	JIT_REGS_ABI_32 = 1,
	JIT_REGS_ABI_64 = 2,
};

struct jit_buf;
struct jit_cie;
struct jit_insn;

/* A piece of code that HotSpot made: a method, a stub or its interpreter. */
struct jit_blob {
	struct jit_str name;
	const uint8_t *code;
	uint32_t size;
	uint32_t tail;		/* in a method: the last instruction that has a position, or 0 */
};

/* A direct call or jump. Both @offset and @target count from the start of its code. */
struct jit_branch {
	uint32_t offset, size;
	int64_t target;
};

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
	/* The bits of a return address that may hold a signature, and are no part of the address. */
	uint64_t signature_bits;
	/* An instruction that does nothing. */
	struct jit_str nop;

	/*
	 * Describes the instruction at @offset of @code in the zeroed @insn. Returns false if it is
	 * invalid or cut short. NULL where no unwinding rules are synthesised.
	 */
	bool (*decode)(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn);
	/*
	 * Finds the first bytes from @branch->offset on that could be a direct call or a far jump, and
	 * fills in @branch. Returns false if there are none. NULL where code is not linked.
	 */
	bool (*find_branch)(const uint8_t *code, uint32_t size, struct jit_branch *branch);
	/* Makes the @branch in @code go to its @target, if it can reach that. */
	void (*aim_branch)(uint8_t *code, const struct jit_branch *branch);
	/* HotSpot's code keeps to no ABI. See @write_rules in struct jit_runtime. May be NULL. */
	int (*write_hotspot_rules)(const struct jit_blob *blob, struct jit_cie *cie,
				   struct jit_buf *out);
};

extern const struct jit_arch jit_arch_x86_64, jit_arch_i386, jit_arch_arm64;

/* These two return NULL for a processor that has no table. */
const struct jit_arch *jit_arch__by_machine(uint16_t elf_machine);
/*
 * @name is a recording's architecture (uname -m), or empty for the host's. A machine may run tasks
 * of two sizes, and a sample's @abi chooses between them. With an @abi of 0, @name alone decides.
 */
const struct jit_arch *jit_arch__by_name(const char *name, uint64_t abi);

/* What an image is made for. Writing one takes no table, so this may be any processor. */
struct jit_target {
	uint16_t machine;
	uint8_t address_size;
	bool swap;	/* its byte order is not the host's */
};

/* @wide says whether addresses are known to need 64 bits, for machines that come in both sizes. */
struct jit_target jit_target(uint16_t machine, bool swap, bool wide);
/* The target for a @name as above. Its machine is EM_NONE if the name is unknown. */
struct jit_target jit_target__by_name(struct jit_str name, bool swap);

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

#endif /* JIT_BASE_ARCH_H */
