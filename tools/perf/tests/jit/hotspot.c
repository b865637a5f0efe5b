// SPDX-License-Identifier: GPL-2.0
/* The rules for pieces of HotSpot's code, at the instructions where samples are rare. */
#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../arch/x86/util/jit-hotspot.h"
#include "harness.h"

#define METHOD "a.B.c(int)"
#define CALLED "rsp+8 c-8 same"

/* An instruction, and the rules at it for the caller's rsp, rip and rbp. NULL: as before. */
struct step {
	const char *hex, *rules;
};

struct rules {
	char sp[24], columns[17][24];
	uint64_t sp_reg;
};

static const char *const names[17] = {
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", [13] = "r13",
};

static void read_expression(struct jit_cursor *in, char *text)
{
	struct jit_cursor body = jit_cursor__items(in, jit_cursor__uleb(in), 1);
	const char *name = names[(jit_cursor__u8(&body) - DW_OP_breg0) & 15];

	snprintf(text, 24, "[%s%+d]", name, (int)jit_cursor__sleb(&body));
}

/* Runs one CFI instruction. Returns how far it advances. */
static uint32_t run(struct rules *rules, struct jit_cursor *in)
{
	uint8_t opcode = jit_cursor__u8(in);
	char *column;

	switch (opcode) {
	case DW_CFA_nop:
		return 0;
	case DW_CFA_advance_loc ... DW_CFA_advance_loc + 63:
		return opcode & 63;
	case DW_CFA_advance_loc1:
		return jit_cursor__u8(in);
	case DW_CFA_offset ... DW_CFA_offset + 16:
		snprintf(rules->columns[opcode & 63], 24, "c-%d", 8 * (int)jit_cursor__uleb(in));
		return 0;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_offset:
		rules->sp_reg = opcode == DW_CFA_def_cfa ? jit_cursor__uleb(in) : rules->sp_reg;
		snprintf(rules->sp, 24, "%s+%d", names[rules->sp_reg], (int)jit_cursor__uleb(in));
		return 0;
	case DW_CFA_def_cfa_expression:
		read_expression(in, rules->sp);
		return 0;
	default:
		column = rules->columns[jit_cursor__uleb(in)];
	}
	if (opcode == DW_CFA_expression)
		read_expression(in, column);
	else
		snprintf(column, 24, "%s", opcode == DW_CFA_register ? names[jit_cursor__uleb(in)] :
					   opcode == DW_CFA_same_value ? "same" : "lost");
	return 0;
}

static void expect_rules(const struct jit_buf *table, uint32_t offset, const char *wanted)
{
	struct jit_cursor in = jit_cursor(table->data, table->size, false);
	struct rules rules = { "rsp+8", { [6] = "same", [16] = "c-8" }, 7 };
	char found[128], expected[128];

	for (uint32_t at = 0; at <= offset && jit_cursor__left(&in);)
		at += run(&rules, &in);
	snprintf(found, sizeof(found), "%u: %s %s %s", offset, rules.sp, rules.columns[16],
		 rules.columns[6]);
	snprintf(expected, sizeof(expected), "%u: %s", offset, wanted);
	EXPECT_STR(found, expected);
}

static void expect_with_tail(const char *name, const struct step *steps, uint32_t tail)
{
	uint8_t code[256];
	struct jit_blob blob = { .name = jit_str(name), .code = code };
	struct jit_buf table = { 0 };
	const char *rules = NULL;
	uint32_t offset = 0;
	struct jit_cie cie;

	for (const struct step *step = steps; step->hex; step++)
		for (const char *hex = step->hex; *hex; hex += 2)
			code[blob.size++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	blob.tail = jit_min(tail, blob.size);
	EXPECT_EQ(jit_blob__write_rules(&blob, &cie, &table), 0);
	for (const struct step *step = steps; step->hex; step++) {
		rules = step->rules ?: rules;
		for (size_t i = 0; i < strlen(step->hex) / 2; i++)
			expect_rules(&table, offset++, rules);
	}
	jit_buf__free(&table);
}

/* A method is searched up to its tail and walked from there, with the same result. */
static void expect_method(const struct step *steps)
{
	expect_with_tail(METHOD, steps, 1);
	expect_with_tail(METHOD, steps, UINT32_MAX);
}

/* For code that has no positions. */
static void expect_steps(const char *name, const struct step *steps)
{
	expect_with_tail(name, steps, 0);
}

JIT_TEST(hotspot_method, "a compiled method's frame is known at each instruction")
{
	expect_method((const struct step[]){
		{ "e9112233440000", CALLED },		/* a jump, over the stack bang */
		{ "55", NULL },				/* push rbp */
		{ "488bec", "rsp+16 c-8 c-16" },	/* mov rbp, rsp */
		{ "4883ec30", NULL },			/* sub rsp, 48 */
		{ "48b85d5d5d5d4883c430", "rsp+64 c-8 c-16" },	/* mov rax, what looks like code */
		{ "56", NULL },				/* push rsi */
		{ "4150", "rsp+72 c-8 c-16" },		/* push r8 */
		{ "e800010000", "rsp+80 c-8 c-16" },	/* call */
		{ "4158", NULL },			/* pop r8 */
		{ "5e", "rsp+72 c-8 c-16" },		/* pop rsi */
		{ "4883c430", "rsp+64 c-8 c-16" },	/* add rsp, 48 */
		{ "5d", "rsp+16 c-8 c-16" },		/* pop rbp */
		{ "493b6728", CALLED },			/* the poll */
		{ "0f8715000000", NULL },		/* ja to its stub */
		{ "c3", NULL },
		{ "89842400c0feff", NULL },		/* a second prologue */
		{ "55", NULL },
		{ "4883ec30", "rsp+16 c-8 c-16" },
		{ "ebfe", "rsp+64 c-8 c-16" },
		{ "e900010000f4", NULL },		/* a slow path */
		{ "e900020000", CALLED },		/* the poll's stub */
		{ "e900030000", "rsp+64 c-8 c-16" },	/* the exception handler */
		{ 0 },
	});
	expect_method((const struct step[]){
		{ "4881ec18000000", CALLED },		/* sub rsp, 24 */
		{ "48896c2410", "rsp+32 c-8 same" },	/* mov [rsp+16], rbp */
		{ "90", "rsp+32 c-8 c-16" },
		{ 0 },
	});
}

JIT_TEST(hotspot_unknown, "nothing is guessed for a method with no known prologue")
{
	expect_method((const struct step[]){ { "9090c3", "rsp+8 lost same" }, { 0 } });
}

JIT_TEST(hotspot_interpreter, "the interpreter is followed into and out of its frame")
{
	expect_steps("Interpreter", (const struct step[]){
		{ "5d5dc900", "[rbp-8] [rbp+8] [rbp+0]" },	/* data */
		{ "488b53080fb74a2c", "r13+0 [rsp+0] same" },
		{ "58", NULL },					/* pop rax */
		{ "6a00", "r13+0 rax same" },			/* push a local */
		{ "50", NULL },					/* push rax */
		{ "55", "r13+0 [rsp+0] same" },
		{ "488bec", "r13+0 [rsp+8] [rsp+0]" },
		{ "4155", "r13+0 [rbp+8] [rbp+0]" },		/* push r13 */
		{ "ffe0", "[rbp-8] [rbp+8] [rbp+0]" },
		{ "488b5df8", NULL },				/* mov rbx, [rbp-8] */
		{ "c9", NULL },
		{ "5e", "rbx+0 [rsp+0] same" },			/* pop rsi */
		{ "488be3", "rbx+0 rsi same" },			/* mov rsp, rbx */
		{ "ffe6", "rsp+0 rsi same" },
		{ "9090", "[rbp-8] [rbp+8] [rbp+0]" },
		{ 0 },
	});
}

JIT_TEST(hotspot_stubs, "stubs that move the return address are followed")
{
	expect_steps("ExceptionBlob", (const struct step[]){
		{ "52", "rsp+0 rdx same" },		/* push rdx */
		{ "4883ec08", CALLED },
		{ "48892c24", "rsp+16 c-8 same" },	/* mov [rsp], rbp */
		{ "4883e4f0", "rsp+16 c-8 c-16" },	/* and rsp, -16 */
		{ "488b2c24", NULL },			/* mov rbp, [rsp] */
		{ "4883c408", "rsp+16 c-8 same" },
		{ "5a", CALLED },
		{ "41ffe0", "rsp+0 rdx same" },
		{ 0 },
	});
	expect_steps("I2C/C2I adapters", (const struct step[]){
		{ "58", CALLED },			/* pop rax */
		{ "4883ec20", "rsp+0 rax same" },
		{ "48890424", "rsp+32 rax same" },	/* mov [rsp], rax */
		{ "ffe1", "rsp+32 c-32 same" },
		{ "482be0", CALLED },			/* sub rsp, rax */
		{ "c3", "rsp+8 lost same" },
		{ 0 },
	});
}

JIT_TEST(hotspot_native, "without positions, a method is told from a native one by its prologue")
{
	expect_steps(METHOD, (const struct step[]){
		{ "55", CALLED },			/* push rbp */
		{ "4883ec30", "rsp+16 c-8 c-16" },	/* sub rsp, 48 */
		{ "ebfe", "rsp+64 c-8 c-16" },
		{ "ebfe", NULL },
		{ 0 },
	});
	expect_steps("La/B;c(I)V", (const struct step[]){
		{ "55", CALLED },
		{ "488bec", "rsp+16 c-8 c-16" },	/* mov rbp, rsp */
		{ "4883ec30", "rbp+16 c-8 c-16" },
		{ "4883e4f0", NULL },			/* and rsp, -16 */
		{ "ebfe", NULL },
		{ 0 },
	});
	/* A linker of method handles only jumps. */
	expect_steps(METHOD, (const struct step[]){ { "ffe3", CALLED }, { 0 } });
}

/* A push, @count branches that never land, a return, and padding. */
static int write_rules_for_branches(int count)
{
	struct jit_buf code = { 0 }, table = { 0 };
	struct jit_blob blob = { .name = jit_str("stub") };
	struct jit_cie cie;
	int err;

	jit_buf__u8(&code, 0x50);
	for (int i = 0; i < count; i++)
		jit_buf__bytes(&code, "\x0f\x84\x00\x40\x00\x00", 6);	/* je, 16 KB on */
	jit_buf__u8(&code, 0xc3);
	for (int i = 0; i < 20000; i++)
		jit_buf__u8(&code, 0x90);
	blob.code = code.data;
	blob.size = code.size;
	err = jit_blob__write_rules(&blob, &cie, &table);
	jit_buf__free(&code);
	jit_buf__free(&table);
	return err;
}

JIT_TEST(hotspot_limits, "code with too many open branches gets no HotSpot rules")
{
	EXPECT_EQ(write_rules_for_branches(10), 0);
	EXPECT_EQ(write_rules_for_branches(1000), -E2BIG);
	EXPECT_EQ(write_rules_for_branches(4000), -E2BIG);
}

JIT_TEST(hotspot_junk, "any bytes give HotSpot rules")
{
	static const uint8_t common[] = { 0x48, 0x8b, 0x83, 0xec, 0x55, 0x5d, 0x0f, 0xe8, 0xf8 };
	static const char *const kinds[] = { METHOD, METHOD, "Interpreter", "stub" };
	struct jit_buf table = { 0 };
	struct jit_cie cie;
	uint64_t seed = 1;
	int err = 0;

	for (int round = 0; round < 20000 && EXPECT_EQ(err, 0); round++) {
		uint32_t size = 1 + jit_test__random(&seed) % 80;
		uint8_t *code = malloc(size);
		struct jit_blob blob = { jit_str(kinds[round % 4]), code, size, round % 4 ? 0 : size / 2 };

		for (uint32_t i = 0; i < size; i++) {
			uint64_t value = jit_test__random(&seed);

			code[i] = value & 0x100 ? value : common[(value >> 9) % sizeof(common)];
		}
		table.size = 0;
		err = jit_blob__write_rules(&blob, &cie, &table);
		free(code);
	}
	jit_buf__free(&table);
}
