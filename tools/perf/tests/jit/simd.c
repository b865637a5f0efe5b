// SPDX-License-Identifier: GPL-2.0
/* Since Linux 7.3, a block of SIMD registers may follow a sample's ordinary ones. */
#include "../../util/jit/base/buf.h"
#include "../../util/jit/recording/sample.h"
#include "harness.h"

#define ABI_64 2
#define ABI_SIMD 4

/* Two registers, then @vectors of two words and two predicates of one. Only 3 vectors are there. */
static void add_registers(struct jit_buf *body, uint64_t first, uint64_t vectors)
{
	const uint64_t words[] = { ABI_64 | ABI_SIMD, first, first + 1, vectors, 2, 2, 1 };

	jit_buf__bytes(body, words, sizeof(words));
	jit_buf__zeros(body, (3 * 2 + 2) * sizeof(uint64_t));
}

/* Whether a sample whose blocks claim @vectors is read, and then that it is read rightly. */
static bool is_read(uint64_t vectors)
{
	struct jit_attr attr = {
		.sample_type = JIT_SAMPLE_REGS_USER | JIT_SAMPLE_STACK_USER | JIT_SAMPLE_REGS_INTR,
		.user_regs = 3, .intr_regs = 3,
	};
	const struct jit_recording recording = { .attrs = { .at = &attr, .count = 1 } };
	const uint64_t stack[] = { sizeof(uint64_t), 0x57ac, sizeof(uint64_t) };
	struct jit_record record = { .type = JIT_RECORD_SAMPLE };
	struct jit_buf body = { 0 };
	struct jit_sample sample;
	bool whole;

	add_registers(&body, 10, vectors);
	jit_buf__bytes(&body, stack, sizeof(stack));
	add_registers(&body, 20, vectors);
	record.body = jit_cursor(body.data, body.size, false);
	whole = jit_sample__read(&sample, &recording, &record);
	if (whole) {
		EXPECT_EQ(sample.user_abi, ABI_64);
		EXPECT_EQ(jit_cursor__u64(&sample.user_regs), 10);
		EXPECT_EQ(jit_cursor__u64(&sample.stack), 0x57ac);
		EXPECT_EQ(jit_cursor__u64(&sample.intr_regs), 20);
	}
	jit_buf__free(&body);
	return whole;
}

JIT_TEST(simd_registers, "a sample's stack is found behind its SIMD registers")
{
	EXPECT(is_read(3));
	/* Twice this is 6 again, modulo 2^64. */
	EXPECT(!is_read((1ULL << 63) + 3));
}
