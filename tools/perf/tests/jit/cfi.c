// SPDX-License-Identifier: GPL-2.0
/* Producers' unwinding records, in each of the layouts that they use. */
#include <elf.h>

#include "cfi-judge.h"
#include "harness.h"

#define LOAD_ADDRESS	0x7f0000001000ULL
#define CODE_SIZE	12
#define TEXT(bytes)	((struct jit_str){ bytes, sizeof(bytes) - 1 })

/* Unlike anything that the code below would be given: advance 2, then a CFA offset of 40. */
#define PROGRAM		TEXT("\x42\x0e\x28")
#define REBASED		"0:rsp+8 ra-8, 2:rsp+40 ra-8"
#define SYNTHESISED	"0:rsp+8 ra-8"

static const uint8_t nops_and_ret[] = "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\xc3";

/* Version 1 with zR, and V8's version 3 with zLR. */
#define PLAIN_CIE	TEXT("\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1")
#define V8_CIE		TEXT("\3zLR\0\1\x78\x10\2\xff\x1b\x0c\7\x08\x90\1")

static void add_cie(struct jit_buf *frame, struct jit_str body)
{
	jit_buf__u32(frame, 4 + body.size);
	jit_buf__u32(frame, 0);
	jit_buf__bytes(frame, body.data, body.size);
}

/* @start counts from the frame's first byte, where the CIE is. */
static void add_fde(struct jit_buf *frame, int64_t start, uint32_t size, struct jit_str program)
{
	jit_buf__u32(frame, 13 + program.size);
	jit_buf__u32(frame, frame->size);
	jit_buf__u32(frame, start - frame->size);
	jit_buf__u32(frame, size);
	jit_buf__u8(frame, 0);
	jit_buf__bytes(frame, program.data, program.size);
}

/* Turns @frame into a record's body. With an @address the header comes first, and gives it. */
static void seal(struct jit_buf *frame, uint64_t address)
{
	struct jit_buf record = { .swap = frame->swap };
	size_t hdr_size = address ? 12 : 20;

	jit_buf__u64(&record, frame->size + hdr_size);
	jit_buf__u64(&record, hdr_size);
	jit_buf__u64(&record, 0);
	if (address) {
		jit_buf__bytes(&record, "\1\x0c\xff\xff", 4);
		jit_buf__u64(&record, address);
	}
	jit_buf__bytes(&record, frame->data, frame->size);
	if (!address) {
		jit_buf__bytes(&record, "\1\x1b\3\x3b", 4);
		jit_buf__zeros(&record, 16);
	}
	jit_buf__free(frame);
	*frame = record;
}

static struct jit_cfi_code load(const struct jit_buf *record, uint32_t offset, bool is_own)
{
	return (struct jit_cfi_code){
		.bytes = nops_and_ret,
		.size = CODE_SIZE,
		.addr = LOAD_ADDRESS + offset,
		.vaddr = JIT_JUDGE_VADDR + offset,
		.unwind = jit_cursor(record->data, record->size, record->swap),
		.unwind_is_own = is_own,
	};
}

/* The rules for one load whose record holds @frame, which is freed. */
static const char *rules(struct jit_buf *frame, bool is_own)
{
	struct jit_cfi_code code;
	struct jit_eh_frame eh;

	seal(frame, 0);
	code = load(frame, 0, is_own);
	jit_eh_frame__init(&eh, EM_X86_64, false, 8);
	jit_eh_frame__add(&eh, &code);
	jit_buf__free(frame);
	*frame = (struct jit_buf){ 0 };
	return jit_judge__rules(&eh, CODE_SIZE);
}

static const char *rules_for(struct jit_str cie, int64_t start, uint32_t size,
			     struct jit_str program)
{
	struct jit_buf frame = { 0 };

	add_cie(&frame, cie);
	add_fde(&frame, start, size, program);
	return rules(&frame, true);
}

JIT_TEST(cfi_after_code, "a frame meant to follow its code is rebased, as V8's and Python's are")
{
	struct jit_buf frame = { 0 };

	EXPECT_STR(rules_for(V8_CIE, -16, CODE_SIZE - 2, PROGRAM), REBASED ", a:none");
	EXPECT_STR(rules_for(PLAIN_CIE, -16, CODE_SIZE, PROGRAM), REBASED);
	EXPECT_STR(rules_for(PLAIN_CIE, -4096, CODE_SIZE, PROGRAM), REBASED);
	EXPECT_STR(rules_for(PLAIN_CIE, -12, 4096, PROGRAM), "0:none, 4:rsp+8 ra-8, 6:rsp+40 ra-8");

	/* It says nothing about the next load. */
	add_cie(&frame, PLAIN_CIE);
	add_fde(&frame, -16, CODE_SIZE, PROGRAM);
	EXPECT_STR(rules(&frame, false), SYNTHESISED);
}

JIT_TEST(cfi_popped, "a frame pointer that was popped is no longer looked for on the stack")
{
	/* As V8 describes push %rbp; mov %rsp,%rbp; mov %rbp,%rsp; pop %rbp; ret; and more code. */
	struct jit_str program = TEXT("\x41\x0e\x10\x86\2\x43\x0d\6\x43\x0d\7\x41\x0e\x08"
				      "\x41\x0c\6\x10");

	EXPECT_STR(rules_for(V8_CIE, -16, CODE_SIZE, program),
		   "0:rsp+8 ra-8, 1:rsp+16 fp-16 ra-8, 4:rbp+16 fp-16 ra-8, 7:rsp+16 fp-16 ra-8, "
		   "8:rsp+8 ra-8, 9:rbp+16 fp-16 ra-8");
	/* A slot in the red zone was never popped. */
	EXPECT_STR(rules_for(V8_CIE, -16, CODE_SIZE, TEXT("\x45\x86\2")),
		   "0:rsp+8 ra-8, 5:rsp+8 fp-16 ra-8");
}

JIT_TEST(cfi_shared_record, "one record serves several loads, as JITLink's does, with one CIE")
{
	struct jit_buf record = { 0 };
	struct jit_eh_frame eh;

	add_cie(&record, PLAIN_CIE);
	add_fde(&record, 4096 + 32, CODE_SIZE, TEXT("\x41\x0e\x18"));
	add_fde(&record, 4096, CODE_SIZE, PROGRAM);
	seal(&record, LOAD_ADDRESS - 4096);
	jit_eh_frame__init(&eh, EM_X86_64, false, 8);
	for (uint32_t offset = 0; offset <= 32; offset += 16) {
		struct jit_cfi_code code = load(&record, offset, offset == 32);

		jit_eh_frame__add(&eh, &code);
	}
	/* The second is for the load that has no FDE. */
	EXPECT_EQ(eh.cie_count, 2);
	EXPECT_STR(jit_judge__rules(&eh, 48), REBASED ", c:none, 10:rsp+8 ra-8, 1c:none, "
		   "20:rsp+8 ra-8, 21:rsp+24 ra-8, 2c:none");
	jit_buf__free(&record);
}

JIT_TEST(cfi_empty_records, "a record with no frame allows synthesis; one with only a CIE does not")
{
	struct jit_buf frame = { 0 };

	EXPECT_STR(rules(&frame, true), SYNTHESISED);
	add_cie(&frame, PLAIN_CIE);
	EXPECT_STR(rules(&frame, true), "0:none");
	add_cie(&frame, PLAIN_CIE);
	EXPECT_STR(rules(&frame, false), SYNTHESISED);
}

JIT_TEST(cfi_unsound, "rules that are cut short, name an address or loop are left out")
{
	static const struct {
		struct jit_str program;
		const char *rules;
	} cases[] = {
		{ { "\x0f\3\x76\x78\6", 5 }, "0:expression ra-8" },	/* *(rbp - 8) */
		{ { "\x0f\5\x77\0\x2f\0\0", 7 }, "0:expression ra-8" },	/* skip to the end */
		{ { "\x0f\3\x2f\xfd\xff", 5 }, SYNTHESISED },		/* skip to itself */
		{ { "\x0f\5\x2f\1\0\x08\x96", 7 }, SYNTHESISED },	/* skip into an operand */
		{ { "\x0f\x09\3\0\0\0\0\0\0\0\0", 11 }, SYNTHESISED },	/* DW_OP_addr */
		{ { "\x0e\x28\1\0\0\0\0", 7 }, SYNTHESISED },		/* DW_CFA_set_loc */
		{ { "\x0e\x28\x0c\7", 4 }, SYNTHESISED },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++)
		EXPECT_STR(rules_for(PLAIN_CIE, -16, CODE_SIZE, cases[i].program), cases[i].rules);
}

JIT_TEST(cfi_foreign_order, "unwinding tables keep a foreign byte order")
{
	struct jit_buf record = { .swap = true };
	struct jit_cfi_code code;
	struct jit_eh_frame eh;
	struct jit_cursor hdr;

	add_cie(&record, PLAIN_CIE);
	add_fde(&record, -16, CODE_SIZE, PROGRAM);
	seal(&record, 0);
	code = load(&record, 0, true);
	jit_eh_frame__init(&eh, EM_S390, true, 8);
	jit_eh_frame__add(&eh, &code);
	EXPECT_EQ(jit_eh_frame__finish(&eh, JIT_JUDGE_VADDR + 0x100), 0);
	hdr = jit_cursor(eh.hdr.data, eh.hdr.size, true);
	jit_cursor__take(&hdr, 8);
	EXPECT_EQ(jit_cursor__u32(&hdr), 1);
	EXPECT_EQ((int32_t)jit_cursor__u32(&hdr), -0x100);
	jit_eh_frame__free(&eh);
	jit_buf__free(&record);
}

JIT_TEST(cfi_damage, "damaged records and random code never give rules outside the code")
{
	uint64_t seed = 5;

	for (int round = 0; round < 4000; round++) {
		struct jit_buf record = { 0 };
		uint8_t bytes[CODE_SIZE];
		struct jit_cfi_code code;
		struct jit_eh_frame eh;

		add_cie(&record, V8_CIE);
		add_fde(&record, -16, 4, PROGRAM);
		add_fde(&record, -12, 8, PROGRAM);
		seal(&record, round & 1 ? LOAD_ADDRESS + 16 : 0);
		if (!EXPECT(!record.failed))
			return;
		for (int i = 0; i < 3; i++) {
			size_t at = jit_test__random(&seed) % record.size;

			record.data[at] = jit_test__random(&seed);
		}
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = jit_test__random(&seed);
		code = load(&record, 0, true);
		code.bytes = bytes;
		jit_eh_frame__init(&eh, round & 2 ? EM_X86_64 : EM_AARCH64, false, 8);
		jit_eh_frame__add(&eh, &code);
		EXPECT(!eh.entries.count || eh.entries.at[0].vaddr >= JIT_JUDGE_VADDR);
		EXPECT(eh.covered <= JIT_JUDGE_VADDR + CODE_SIZE);
		jit_eh_frame__free(&eh);
		jit_buf__free(&record);
	}
}
