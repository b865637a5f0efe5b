// SPDX-License-Identifier: GPL-2.0
/* The table of each processor, and a dump from another one than the host's. */
#include <elf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "../../util/jit/base/arch.h"
#include "judge.h"

static void expect_register(const struct jit_arch *arch, unsigned int reg, const char *name,
			    unsigned int dwarf)
{
	EXPECT_STR(jit_arch__register_name(arch, reg), name);
	EXPECT_EQ(jit_arch__dwarf_number(arch, reg), dwarf);
	EXPECT_EQ(jit_arch__from_dwarf(arch, dwarf), reg);
}

static void expect_count(const struct jit_arch *arch, unsigned int count)
{
	EXPECT(jit_arch__register_name(arch, count - 1));
	EXPECT(!jit_arch__register_name(arch, count));
	EXPECT(!jit_arch__register_name(arch, UINT32_MAX));
	EXPECT_EQ(jit_arch__dwarf_number(arch, count), JIT_NO_DWARF);
	EXPECT_EQ(jit_arch__from_dwarf(arch, UINT32_MAX), -1);
	for (unsigned int column = 0; column < arch->dwarf_count; column++)
		EXPECT(jit_arch__from_dwarf(arch, column) >= 0);
}

JIT_TEST(arch_choice, "the recording or the dump picks the architecture")
{
	EXPECT(jit_arch__by_machine(EM_X86_64) == &jit_arch_x86_64);
	EXPECT(jit_arch__by_machine(EM_386) == &jit_arch_i386);
	EXPECT(jit_arch__by_machine(EM_AARCH64) == &jit_arch_arm64);
	EXPECT(!jit_arch__by_machine(EM_S390));
	EXPECT(jit_arch__by_name("x86_64", JIT_REGS_ABI_64) == &jit_arch_x86_64);
	EXPECT(jit_arch__by_name("x86_64", JIT_REGS_ABI_32) == &jit_arch_i386);
	EXPECT(jit_arch__by_name("i686", 0) == &jit_arch_i386);
	EXPECT(jit_arch__by_name("aarch64", JIT_REGS_ABI_64) == &jit_arch_arm64);
	EXPECT(!jit_arch__by_name("aarch64", JIT_REGS_ABI_32));
	EXPECT(!jit_arch__by_name("x86_64", 3));
	EXPECT(!jit_arch__by_name("i", JIT_REGS_ABI_64));
	EXPECT(!jit_arch__by_name(NULL, JIT_REGS_ABI_64));
	EXPECT(jit_arch__by_name("", 0) ==
	       jit_arch__by_machine(jit_target__by_name(jit_str(""), false).machine));
	EXPECT_EQ(jit_target__by_name(jit_str("armv7l"), false).address_size, 4);
	EXPECT_EQ(jit_target__by_name(jit_str("mips64"), false).address_size, 8);
	EXPECT_EQ(jit_target__by_name(jit_str("ppc64le"), false).machine, EM_PPC64);
	EXPECT_EQ(jit_target__by_name(jit_str("ia64"), false).machine, EM_NONE);
}

JIT_TEST(x86_64_registers, "x86-64's registers have their known numbers")
{
	const struct jit_arch *arch = &jit_arch_x86_64;

	expect_register(arch, 1, "rbx", 3);
	expect_register(arch, 3, "rdx", 1);
	expect_register(arch, arch->fp, "rbp", 6);
	expect_register(arch, arch->sp, "rsp", 7);
	expect_register(arch, arch->ip, "rip", 16);
	expect_register(arch, 16, "r8", 8);
	expect_register(arch, 23, "r15", 15);
	expect_count(arch, 24);
}

JIT_TEST(i386_registers, "i386's registers have their known numbers")
{
	const struct jit_arch *arch = &jit_arch_i386;

	expect_register(arch, 2, "ecx", 1);
	expect_register(arch, 4, "esi", 6);
	expect_register(arch, arch->fp, "ebp", 5);
	expect_register(arch, arch->sp, "esp", 4);
	expect_register(arch, arch->ip, "eip", 8);
	expect_count(arch, 16);
}

JIT_TEST(arm64_registers, "arm64's registers have their known numbers")
{
	const struct jit_arch *arch = &jit_arch_arm64;

	expect_register(arch, 0, "x0", 0);
	expect_register(arch, arch->fp, "x29", 29);
	expect_register(arch, 30, "lr", 30);
	expect_register(arch, arch->sp, "sp", 31);
	expect_register(arch, arch->ip, "pc", 32);
	expect_count(arch, 33);
}

JIT_TEST(sample_registers, "a sample's registers are found by its mask")
{
	static const uint64_t values[] = { 0x11, 0xffffffff00000077, 0x88 };
	struct jit_cursor in = jit_cursor(values, sizeof(values), false);
	uint64_t mask = 1 << 1 | 1 << 7 | 1 << 8 | 1 << 16 | 1ULL << 40, value = 0;

	EXPECT(jit_arch__read_register(&jit_arch_x86_64, mask, in, 8, &value));
	EXPECT_EQ(value, 0x88);
	EXPECT(jit_arch__read_register(&jit_arch_i386, mask, in, 7, &value));
	EXPECT_EQ(value, 0x77);
	EXPECT(!jit_arch__read_register(&jit_arch_x86_64, mask, in, 6, &value));
	EXPECT(!jit_arch__read_register(&jit_arch_x86_64, mask, in, 16, &value));
	EXPECT(!jit_arch__read_register(&jit_arch_x86_64, mask, in, 40, &value));
	EXPECT(!jit_arch__read_register(&jit_arch_x86_64, mask, in, 64, &value));
}

JIT_TEST(arm64_dump, "an arm64 dump gives an arm64 image with unwinding rules, on any host")
{
	/* stp x29, x30, [sp, #-16]!; mov x29, sp; blr x3 */
	static const char code[] = "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6";
	const size_t size = sizeof(code) - 1;
	struct jit_synth_dump *dump;
	Dwarf_Frame *frame = NULL;
	struct jit_trial trial;
	Dwarf_CFI *cfi;
	Dwarf_Op *cfa;
	size_t count;
	Elf *elf;
	int fd;

	jit_trial__init(&trial);
	trial.synth.sample_type |= JIT_SAMPLE_STACK_USER;
	dump = jit_synth__spawn(&trial.synth, JIT_SYNTH_PID);
	jit_buf__set_u32(&dump->bytes, JIT_SYNTH_MACHINE_AT, EM_AARCH64);
	jit_synth_dump__load(dump, JIT_SYNTH_CODE, size, "method");
	dump->bytes.size -= size;
	jit_buf__bytes(&dump->bytes, code, size);
	jit_synth__sample(&trial.synth, JIT_SYNTH_PID, JIT_SYNTH_CODE + 8, "method");
	jit_trial__run(&trial);

	fd = open(trial.image, O_RDONLY | O_CLOEXEC);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	cfi = elf ? dwarf_getcfi_elf(elf) : NULL;
	if (EXPECT(cfi) && EXPECT(!dwarf_cfi_addrframe(cfi, trial.image_offset, &frame)) &&
	    EXPECT(!dwarf_frame_cfa(frame, &cfa, &count))) {
		EXPECT_EQ(elf64_getehdr(elf)->e_machine, EM_AARCH64);
		EXPECT_EQ(cfa->number, 29);
		EXPECT_EQ(cfa->number2, 16);
	}
	free(frame);
	dwarf_cfi_end(cfi);
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	jit_trial__free(&trial);
}
