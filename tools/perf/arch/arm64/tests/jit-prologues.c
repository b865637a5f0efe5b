// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "../../../tests/jit/cfi-judge.h"
#include "../../../tests/jit/harness.h"

#define PUSH_PAIR	0xa9bf7bfd	/* stp x29, x30, [sp, #-16]! */
#define POP_PAIR	0xa8c17bfd	/* ldp x29, x30, [sp], #16 */
#define SET_FP		0x910003fd	/* mov x29, sp */
#define CALL		0xd63f0060	/* blr x3 */
#define RET		0xd65f03c0
#define NOP		0xd503201f

#define ENTRY	"sp+0"
#define PUSHED	"sp+16 fp-16 ra-8"
#define FRAMED	"x29+16 fp-16 ra-8"

#define RULES(...) rules((const uint32_t[]){ __VA_ARGS__, 0 })

static const char *rules(const uint32_t *words)
{
	struct jit_buf code = { .swap = !JIT_HOST_IS_LITTLE };
	const char *text;

	while (*words)
		jit_buf__u32(&code, *words++);
	text = jit_judge__synthesised(EM_AARCH64, code.data, code.size);
	jit_buf__free(&code);
	return text;
}

JIT_TEST(arm64_frame_pointer, "arm64 rules follow a frame pointer's prologue and each epilogue")
{
	EXPECT_STR(RULES(PUSH_PAIR, SET_FP, CALL, POP_PAIR, RET),
		   "0:" ENTRY ", 4:" PUSHED ", 8:" FRAMED ", 10:" ENTRY);
	EXPECT_STR(RULES(0xd100c3ff,	/* sub sp, sp, #48 */
			 0xa9027bfd,	/* stp x29, x30, [sp, #32] */
			 0x910083fd,	/* add x29, sp, #32 */
			 CALL,
			 0xa9427bfd,	/* ldp x29, x30, [sp, #32] */
			 0x9100c3ff,	/* add sp, sp, #48 */
			 RET),
		   "0:" ENTRY ", 4:sp+48, 8:sp+48 fp-16 ra-8, c:" FRAMED ", 14:sp+48, 18:" ENTRY);
	EXPECT_STR(RULES(0xb40000c0,	/* cbz x0, to the last ret */
			 PUSH_PAIR, SET_FP,
			 0x910003bf,	/* mov sp, x29 */
			 POP_PAIR, RET, RET),
		   "0:" ENTRY ", 8:" PUSHED ", c:" FRAMED ", 14:" ENTRY);
}

JIT_TEST(arm64_frameless, "arm64 rules follow the stack pointer where there is no frame pointer")
{
	EXPECT_STR(RULES(0xf81f0ffe,	/* str x30, [sp, #-16]! */
			 0xd14007ff,	/* sub sp, sp, #1, lsl #12 */
			 CALL,
			 0x914007ff,	/* add sp, sp, #1, lsl #12 */
			 0xf84107fe,	/* ldr x30, [sp], #16 */
			 RET),
		   "0:" ENTRY ", 4:sp+16 ra-16, 8:sp+4112 ra-16, 10:sp+16 ra-16, 14:" ENTRY);
	EXPECT_STR(RULES(0x6dbf27e8,	/* stp d8, d9, [sp, #-16]! */
			 0x6cc127e8,	/* ldp d8, d9, [sp], #16 */
			 RET),
		   "0:" ENTRY ", 4:sp+16, 8:" ENTRY);
}

JIT_TEST(arm64_no_guess, "arm64 code that is not recognised gets no rules")
{
	EXPECT_STR(RULES(NOP, 0xd61f0200 /* br x16 */), "0:none");
	/* The call overwrites a return address that was not saved. */
	EXPECT_STR(RULES(CALL, RET), "0:none");
	/* It runs in a frame that it did not make. */
	EXPECT_STR(RULES(NOP, POP_PAIR, RET), "0:none");
	EXPECT_STR(RULES(PUSH_PAIR, RET), "0:none");
}

JIT_TEST(arm64_signed_return, "arm64 rules say where the return address is signed")
{
	/* paciasp; nop; autiasp; ret */
	static const uint8_t code[] = "\x3f\x23\x03\xd5\x1f\x20\x03\xd5\xbf\x23\x03\xd5\xc0\x03\x5f\xd6";
	struct jit_cfi_code load = { .bytes = code, .size = 16 };
	struct jit_eh_frame eh;

	jit_eh_frame__init(&eh, EM_AARCH64, false, 8);
	jit_eh_frame__add(&eh, &load);
	/* libdw keeps this state to itself: advance 4, negate, advance 8, negate. */
	EXPECT(eh.frame.size && memmem(eh.frame.data, eh.frame.size, "\x44\x2d\x48\x2d", 4));
	jit_eh_frame__free(&eh);
}
