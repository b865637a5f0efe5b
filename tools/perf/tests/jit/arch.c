// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "../../util/jit/arch.h"
#include "../../util/jit/base/buf.h"
#include "../../util/jit/inputs/counter.h"
#include "harness.h"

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

/* @fields are shift, mult, zero, cycles and mask. The first @size bytes of the body are parsed. */
static bool parse(struct jit_counter *counter, const uint64_t fields[5], const char caps[2],
		  size_t size)
{
	struct jit_buf body = { .swap = true };
	bool ok;

	for (int i = 0; i < 5; i++)
		jit_buf__u64(&body, fields[i]);
	jit_buf__bytes(&body, caps, 2);
	jit_buf__zeros(&body, 6);
	ok = !body.failed && jit_counter__parse(counter, jit_cursor(body.data, size, true));
	jit_buf__free(&body);
	return ok;
}

JIT_TEST(counter_known_values, "counter readings convert to their known times")
{
	/* 4 GHz, and a clock that started 5 s after the counter. */
	static const uint64_t tsc[5] = { 31, 1 << 29, -5000000000LL, 123, 0xff };
	struct jit_counter counter;

	for (size_t size = 24; size <= 48; size += 24) {
		if (!EXPECT(parse(&counter, tsc, "\1\0", size)))
			continue;
		EXPECT_EQ(jit_counter__to_time(&counter, 20000000000), 0);
		EXPECT_EQ(jit_counter__to_time(&counter, 20000000407), 101);
		/* Here the plain product would overflow. */
		EXPECT_EQ(jit_counter__to_time(&counter, 1ULL << 62), (1ULL << 60) - 5000000000);
	}
}

JIT_TEST(counter_wraps, "a short counter converts across its wrap")
{
	/* 32 bits at 25 MHz, about to wrap for the third time. */
	static const uint64_t timer[5] = { 21, 40 << 21, 7, 0x2ffffff00, 0xffffffff };
	struct jit_counter counter;

	if (!EXPECT(parse(&counter, timer, "\1\1", 48)))
		return;
	EXPECT_EQ(jit_counter__to_time(&counter, 0xffffff00), 7 + 40 * 0x2ffffff00);
	EXPECT_EQ(jit_counter__to_time(&counter, 0x10), 7 + 40 * 0x300000010);
	EXPECT_EQ(jit_counter__to_time(&counter, 0xc0000000), 7 + 40 * 0x3c0000000);
	EXPECT_EQ(jit_counter__to_time(&counter, 0xabc00000010), 7 + 40 * 0x300000010);
	/* A reading from just before the recording is not put a whole turn later. */
	EXPECT_EQ(jit_counter__to_time(&counter, 0xfffff000), 7 + 40 * 0x2fffff000);
}

JIT_TEST(counter_unusable, "an unusable counter conversion is refused")
{
	static const uint64_t usable[5] = { 10, 1, 0, 0, 0xff }, unusable[][5] = {
		{ 64, 1, 0, 0, 0xff }, { 10, 0, 0, 0, 0xff }, { 10, 1, 0, 0, 0xf0 }, { 10, 1, 0, 0, 0 },
	};
	struct jit_counter counter;

	EXPECT(parse(&counter, usable, "\1\1", 48));
	EXPECT(!parse(&counter, usable, "\1\1", 16));
	EXPECT(!parse(&counter, usable, "\1\1", 32));
	EXPECT(!parse(&counter, usable, "\0\1", 48));
	for (size_t i = 0; i < JIT_COUNT(unusable); i++)
		EXPECT(!parse(&counter, unusable[i], "\1\1", 48));
}
