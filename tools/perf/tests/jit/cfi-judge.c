// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>

#include "cfi-judge.h"
#include "harness.h"

#define TABLES_VADDR	0x100000

/* The least ELF file in which libdw finds the tables, through their header as perf does. */
static void wrap_tables(struct jit_buf *file, const struct jit_eh_frame *eh)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     JIT_HOST_IS_LITTLE ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = eh->arch->elf_machine,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
	};
	Elf64_Phdr segment = {
		.p_type = PT_GNU_EH_FRAME,
		.p_offset = sizeof(header) + sizeof(segment),
		.p_vaddr = TABLES_VADDR,
		.p_filesz = eh->hdr.size,
	};

	jit_buf__bytes(file, &header, sizeof(header));
	jit_buf__bytes(file, &segment, sizeof(segment));
	jit_buf__bytes(file, eh->hdr.data, eh->hdr.size);
	jit_buf__bytes(file, eh->frame.data, eh->frame.size);
}

static void describe_slot(struct jit_buf *out, Dwarf_Frame *frame, int column, const char *name)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, column, room, &ops, &count) || !count)
		return;
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		jit_buf__printf(out, " %s%+d", name, (int)ops[1].number);
	else
		jit_buf__printf(out, " %s?", name);
}

static void describe(struct jit_buf *out, const struct jit_arch *arch, Dwarf_CFI *cfi, uint64_t at)
{
	const char *base = NULL;
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;

	if (!cfi || dwarf_cfi_addrframe(cfi, at, &frame)) {
		jit_buf__printf(out, "none");
		return;
	}
	if (!dwarf_frame_cfa(frame, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx)
		base = jit_arch__register_name(arch, jit_arch__from_dwarf(arch, ops->number));
	if (base)
		jit_buf__printf(out, "%s%+d", base, (int)ops->number2);
	else
		jit_buf__printf(out, "expression");
	describe_slot(out, frame, jit_arch__dwarf_number(arch, arch->fp), "fp");
	describe_slot(out, frame, arch->dwarf_return, "ra");
	free(frame);
}

static void describe_all(struct jit_buf *out, const struct jit_arch *arch, Dwarf_CFI *cfi,
			 uint32_t size)
{
	struct jit_buf rule = { 0 };
	size_t last = 0;

	for (uint32_t at = 0; at < size && !out->failed; at++) {
		rule.size = 0;
		describe(&rule, arch, cfi, JIT_JUDGE_VADDR + at);
		if (rule.failed || (last && out->data &&
				    !strcmp((char *)rule.data, (char *)out->data + last)))
			continue;
		jit_buf__printf(out, "%s%x:", at ? ", " : "", at);
		last = out->size;
		jit_buf__printf(out, "%s", (char *)rule.data);
	}
	jit_buf__free(&rule);
}

const char *jit_judge__rules(struct jit_eh_frame *eh, uint32_t size)
{
	struct jit_buf file = { 0 }, out = { 0 };
	size_t promised = jit_eh_frame__size(eh);
	static char text[1024];
	Dwarf_CFI *cfi = NULL;
	Elf *elf;

	EXPECT_EQ(jit_eh_frame__finish(eh, TABLES_VADDR), 0);
	EXPECT_EQ(promised, eh->entries.count ? eh->hdr.size + eh->frame.size : 0);
	wrap_tables(&file, eh);
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)file.data, file.size);
	if (promised)
		cfi = dwarf_getcfi_elf(elf);
	describe_all(&out, eh->arch, cfi, size);
	snprintf(text, sizeof(text), "%s", out.data ? (char *)out.data : "");
	dwarf_cfi_end(cfi);
	elf_end(elf);
	jit_buf__free(&out);
	jit_buf__free(&file);
	jit_eh_frame__free(eh);
	return text;
}

const char *jit_judge__synthesised(uint16_t elf_machine, const void *code, uint32_t size)
{
	struct jit_cfi_code load = { .bytes = code, .size = size, .vaddr = JIT_JUDGE_VADDR };
	struct jit_eh_frame eh;

	jit_eh_frame__init(&eh, elf_machine, false, 8);
	jit_eh_frame__add(&eh, &load);
	return jit_judge__rules(&eh, size);
}
