// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../../tests/jit/cfi-judge.h"
#include "../../../tests/jit/harness.h"
#include "../util/jit-insn.h"

#define RULES(code) jit_judge__synthesised(EM_X86_64, code, sizeof(code) - 1)

#define ENTRY	"rsp+8 ra-8"
#define PUSHED	"rsp+16 fp-16 ra-8"
#define FRAMED	"rbp+16 fp-16 ra-8"

JIT_TEST(x86_sizes, "x86-64 instructions have their known sizes")
{
#define INSN(bytes) { bytes, sizeof(bytes) - 1 }
	static const struct jit_str known[] = {
		INSN("\x90"),						/* nop */
		INSN("\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00"),	/* cs nopw 0(%rax,%rax) */
		INSN("\x48\xb8\x01\x02\x03\x04\x05\x06\x07\x08"),	/* movabs $,%rax */
		INSN("\x66\xb8\x01\x02"),				/* mov $,%ax */
		INSN("\x48\xa1\x01\x02\x03\x04\x05\x06\x07\x08"),	/* movabs addr,%rax */
		INSN("\x48\x8b\x05\x01\x02\x03\x04"),			/* mov d(%rip),%rax */
		INSN("\x8b\x04\x25\x01\x02\x03\x04"),			/* mov addr,%eax */
		INSN("\x48\xc7\x44\x24\x08\x01\x02\x03\x04"),		/* movq $,8(%rsp) */
		INSN("\xf6\x43\x35\x01"),				/* testb $1,0x35(%rbx) */
		INSN("\xf7\xc1\x01\x02\x03\x04"),			/* test $,%ecx */
		INSN("\xf7\xd9"),					/* neg %ecx */
		INSN("\x66\x0f\x3a\x0b\xc1\x09"),			/* roundsd */
		INSN("\xc5\xf8\x77"),					/* vzeroupper */
		INSN("\xc4\xe3\x7d\x18\xc1\x01"),			/* vinsertf128 */
		INSN("\x62\xf1\xfe\x48\x6f\x46\x01"),			/* vmovdqu64 64(%rsi) */
	};

	for (size_t i = 0; i < JIT_COUNT(known); i++) {
		const uint8_t *bytes = (const uint8_t *)known[i].data;
		struct jit_x86_insn insn;

		EXPECT(jit_x86_insn__parse(&insn, bytes, known[i].size + 1));
		EXPECT_EQ(insn.size, known[i].size);
		EXPECT(!jit_x86_insn__parse(&insn, bytes, known[i].size - 1));
	}
}

#ifdef __x86_64__
/* Reads the bytes of a line like "  28000:\t48 89 e5 \tmov %rsp,%rbp". Returns their number. */
static uint32_t read_listed_bytes(char *line, uint8_t bytes[16])
{
	char *at = strchr(line, '\t'), *text = at ? strchr(at + 1, '\t') : NULL, *end;
	uint32_t size = 0;

	/* objdump joins fwait to the next instruction, but the processor does not. */
	if (!text || strstr(text, "(bad)") || !strncmp(at, "\t9b", 3))
		return 0;
	for (*text = 0; size < 16; at = end, size++) {
		bytes[size] = strtoul(at, &end, 16);
		if (end == at)
			break;
	}
	return size;
}

JIT_TEST(x86_sizes_by_objdump, "x86-64 instructions of the C library have objdump's sizes")
{
	uint32_t checked = 0, wrong = 0;
	char line[4096];
	FILE *listing;
	Dl_info libc;

	if (!EXPECT(dladdr(stdout, &libc)))
		return;
	snprintf(line, sizeof(line), "objdump -d --insn-width=16 '%s'", libc.dli_fname);
	listing = popen(line, "re");
	if (!EXPECT(listing))
		return;
	while (fgets(line, sizeof(line), listing)) {
		uint8_t bytes[16] = { 0 };
		uint32_t size = read_listed_bytes(line, bytes);
		struct jit_x86_insn insn;

		if (!size)
			continue;
		checked++;
		if (jit_x86_insn__parse(&insn, bytes, sizeof(bytes)) && insn.size == size)
			continue;
		if (!wrong++)
			EXPECT_STR(line, "an instruction of the size that we find");
	}
	EXPECT_EQ(pclose(listing), 0);
	EXPECT(checked > 10000);
	EXPECT_EQ(wrong, 0);
}
#endif

JIT_TEST(x86_frame_pointer, "x86-64 rules follow a frame pointer's prologue and each epilogue")
{
	/* push %rbp; mov %rsp,%rbp; call *%rcx; pop %rbp; ret */
	EXPECT_STR(RULES("\x55\x48\x89\xe5\xff\xd1\x5d\xc3"),
		   "0:" ENTRY ", 1:" PUSHED ", 4:" FRAMED ", 7:" ENTRY);
	/* The other encoding of mov; je 8; leave; ret; 8: mov $0xc35dc3c9,%eax; leave; ret */
	EXPECT_STR(RULES("\x55\x48\x8b\xec\x74\x02\xc9\xc3\xb8\xc9\xc3\x5d\xc3\xc9\xc3"),
		   "0:" ENTRY ", 1:" PUSHED ", 4:" FRAMED ", 7:" ENTRY ", 8:" FRAMED ", e:" ENTRY);
	/* .NET: push %rbp; sub $0x40,%rsp; lea 0x40(%rsp),%rbp; add $0x40,%rsp; pop %rbp; ret */
	EXPECT_STR(RULES("\x55\x48\x83\xec\x40\x48\x8d\x6c\x24\x40\x48\x83\xc4\x40\x5d\xc3"),
		   "0:" ENTRY ", 1:" PUSHED ", 5:rsp+80 fp-16 ra-8, a:" FRAMED ", f:" ENTRY);
	/* V8's baseline code, whose frame a builtin makes; push %rax; jmp to another builtin */
	EXPECT_STR(RULES("\xbb\x30\0\0\0\x49\xbc\1\2\3\4\5\6\0\0\xe8\1\2\3\4\x50\xe9\1\2\3\4"),
		   "0:" ENTRY ", 10:" FRAMED);
}

JIT_TEST(x86_frameless, "x86-64 rules follow the stack pointer where there is no frame pointer")
{
	/* push %rbx; sub $0x100,%rsp; call *%rdi; add $0x100,%rsp; pop %rbx; ret */
	EXPECT_STR(RULES("\x53\x48\x81\xec\0\1\0\0\xff\xd7\x48\x81\xc4\0\1\0\0\x5b\xc3"),
		   "0:" ENTRY ", 1:rsp+16 ra-8, 8:rsp+272 ra-8, 11:rsp+16 ra-8, 12:" ENTRY);
	/* sub $0x18,%rsp; mov %rbp,0x10(%rsp); xor %ebp,%ebp; add $0x10,%rsp; pop %rbp; ret */
	EXPECT_STR(RULES("\x48\x83\xec\x18\x48\x89\x6c\x24\x10\x31\xed\x48\x83\xc4\x10\x5d\xc3"),
		   "0:" ENTRY ", 4:rsp+32 ra-8, 9:rsp+32 fp-16 ra-8, f:" PUSHED ", 10:" ENTRY);
	/* je 5; push %rax; call *%rdi, which never returns; 5: ret */
	EXPECT_STR(RULES("\x74\x03\x50\xff\xd7\xc3"), "0:" ENTRY ", 3:rsp+16 ra-8, 5:" ENTRY);
}

JIT_TEST(x86_no_guess, "x86-64 code that is not recognised gets no rules")
{
	/* No return proves where the return address is: inc %eax; jmp *%rax */
	EXPECT_STR(RULES("\xff\xc0\xff\xe0"), "0:none");
	/* It returns from a deeper stack: push %rax; ret */
	EXPECT_STR(RULES("\x50\xc3"), "0:none");
	/* It runs in a frame that it did not make: je 3; ret; 3: leave; ret */
	EXPECT_STR(RULES("\x74\x01\xc3\xc9\xc3"), "0:none");
	/* Two paths meet with different stacks: je 5; push %rax; jmp 5; 5: ret */
	EXPECT_STR(RULES("\x74\x03\x50\xeb\x00\xc3"), "0:none");
	/* Missing bytes */
	EXPECT_STR(RULES("\0\0\0\0\xc3"), "0:none");
	/* Only what is traced has rules: je 3; ret; 3: and $-16,%rsp; nop; ud2 */
	EXPECT_STR(RULES("\x74\x01\xc3\x48\x83\xe4\xf0\x90\x0f\x0b"), "0:" ENTRY ", 7:none");
	/* jmp 4 over data; 4: ret */
	EXPECT_STR(RULES("\xeb\x02\x55\x55\xc3"), "0:" ENTRY ", 2:none, 4:" ENTRY);
}
