// SPDX-License-Identifier: GPL-2.0
/* Calls in copied code, for both processors. */
#include "../../util/jit/image/link.h"
#include "harness.h"

#define ADDR 0x10000
#define SIZE 16
/* The caller's copy, a stranger where its first callee would be, and that callee. */
#define CALLER 0x100
#define STRANGER 0x200
#define CALLEE 0x400

static void find(void *context, uint64_t target, struct jit_callee *callee)
{
	(void)context;
	if (target == ADDR + 0x100)
		*callee = (struct jit_callee){ jit_str("callee"), CALLEE };
	else if (target == ADDR + 0x104)
		callee->name = jit_str("never sampled");
}

/* Links @code, and gives where its first two branches go in the image. */
static void link_code(const struct jit_arch *arch, const char *code, enum jit_link_mode mode,
		      uint64_t targets[2])
{
	struct jit_linker linker = { .arch = arch, .find = find, .mode = mode };
	const uint8_t *bytes = (const uint8_t *)code;
	struct jit_branch branch = { 0 };

	EXPECT(!jit_linker__reserve(&linker, CALLER, SIZE) &&
	       !jit_linker__reserve(&linker, STRANGER, SIZE) &&
	       !jit_linker__reserve(&linker, CALLEE, SIZE));
	EXPECT(!jit_linker__link(&linker, &bytes, SIZE, ADDR, CALLER));
	for (int i = 0; i < 2; i++, branch.offset += branch.size) {
		EXPECT(arch->find_branch(bytes, SIZE, &branch));
		targets[i] = CALLER + branch.target;
	}
	jit_linker__free(&linker);
}

JIT_TEST(calls_are_linked, "a call that would land in a stranger goes to its callee or to a label")
{
	static const struct {
		const struct jit_arch *arch;
		char code[SIZE];
	} cases[] = {
		/* call +0x100; jne +0x104 */
		{ &jit_arch_x86_64, "\xe8\xfb\0\0\0\x0f\x85\xf9\0\0\0\xc3" },
		/* bl +0x100; b.ne +0x104 */
		{ &jit_arch_arm64, "\x40\0\0\x94\x01\x08\0\x54" },
	};
	uint64_t targets[2];

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		link_code(cases[i].arch, cases[i].code, JIT_LINK_MIXED, targets);
		EXPECT_EQ(targets[0], CALLEE);
		EXPECT(targets[1] >= CALLEE + SIZE);
		link_code(cases[i].arch, cases[i].code, JIT_LINK_LABELS, targets);
		EXPECT_EQ(targets[0], STRANGER);
		EXPECT_EQ(targets[1], STRANGER + 4);
	}
}

JIT_TEST(only_calls_are_changed, "bytes that only look like a call are not changed")
{
	/* movl $0xf9,-0x18(%rbp); call +0x100 */
	static const char code[SIZE] = "\xc7\x45\xe8\xf9\0\0\0\xe8\xf4\0\0\0\xc3";
	uint64_t targets[2];

	link_code(&jit_arch_x86_64, code, JIT_LINK_MIXED, targets);
	EXPECT_EQ(targets[0], STRANGER);
	EXPECT_EQ(targets[1], CALLEE);
}

JIT_TEST(calls_share_labels, "calls can be aimed at one label even where each has room for its own")
{
	/* call +0x1000; call +0x2000 */
	static const char code[SIZE] = "\xe8\xfb\x0f\0\0\xe8\xf6\x1f\0\0\xc3";
	uint64_t targets[2];

	link_code(&jit_arch_x86_64, code, JIT_LINK_MIXED, targets);
	EXPECT_EQ(targets[0], CALLER + 0x1000);
	EXPECT_EQ(targets[1], CALLER + 0x2000);
	link_code(&jit_arch_x86_64, code, JIT_LINK_AIMED, targets);
	EXPECT(targets[0] >= CALLEE + SIZE);
	EXPECT_EQ(targets[1], targets[0]);
}
