// SPDX-License-Identifier: GPL-2.0
#include "logged.h"

#include "../cfi/eh_frame.h"

/* The code's address in the file that libdw is given. */
#define CODE_AT 0x1000

int jit_logged_set__get(struct jit_logged_set *set, const struct jit_code *code,
			struct jit_logged **logged, struct jit_diag *diag)
{
	uint32_t index = jit_table__get(&set->by_code, (uintptr_t)code);

	if (index != JIT_NONE) {
		*logged = set->list.at[index];
		return 0;
	}
	*logged = calloc(1, sizeof(**logged));
	if (!*logged || jit_array__push(&set->list, *logged)) {
		free(*logged);
		return -ENOMEM;
	}
	(*logged)->code = code;
	if (jit_table__set(&set->by_code, (uintptr_t)code, set->list.count - 1))
		return -ENOMEM;
	return jit_code__tables(code, &(*logged)->tables, diag);
}

void jit_logged_set__free(struct jit_logged_set *set)
{
	jit_array__for_each(logged, &set->list) {
		dwarf_cfi_end((*logged)->cfi);
		elf_end((*logged)->elf);
		jit_buf__free(&(*logged)->file);
		jit_tables__free(&(*logged)->tables);
		free(*logged);
	}
	jit_array__free(&set->list);
	jit_table__free(&set->by_code);
}

const struct jit_row *jit_logged__row(const struct jit_logged *logged, uint64_t offset)
{
	size_t before = jit_array__count_up_to(&logged->tables.rows, offset, offset);

	return before ? &logged->tables.rows.at[before - 1] : NULL;
}

/* libdw reads rules only from an ELF file. This one has a header, a segment and the tables. */
static void wrap_tables(struct jit_buf *out, const struct jit_eh_frame *eh,
			struct jit_target target, uint64_t vaddr)
{
	unsigned int word = target.address_size;
	bool wide = word == sizeof(uint64_t);
	size_t header_size = wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	size_t segment_size = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);

	out->swap = target.swap;
	jit_buf__bytes(out, ELFMAG, SELFMAG);
	jit_buf__u8(out, wide ? ELFCLASS64 : ELFCLASS32);
	jit_buf__u8(out, target.swap != JIT_HOST_IS_LITTLE ? ELFDATA2LSB : ELFDATA2MSB);
	jit_buf__u8(out, EV_CURRENT);
	jit_buf__align(out, EI_NIDENT);
	jit_buf__u16(out, ET_DYN);
	jit_buf__u16(out, target.machine);
	jit_buf__u32(out, EV_CURRENT);
	jit_buf__address(out, 0, word);			/* no entry point */
	jit_buf__address(out, header_size, word);	/* where the segment's header is */
	jit_buf__zeros(out, word + sizeof(uint32_t));	/* no sections, no flags */
	jit_buf__u16(out, header_size);
	jit_buf__u16(out, segment_size);
	jit_buf__u16(out, 1);
	jit_buf__zeros(out, 3 * sizeof(uint16_t));

	jit_buf__u32(out, PT_GNU_EH_FRAME);
	jit_buf__zeros(out, wide ? sizeof(uint32_t) : 0);
	jit_buf__address(out, jit_round_up(header_size + segment_size, sizeof(uint64_t)), word);
	jit_buf__address(out, vaddr, word);
	jit_buf__address(out, vaddr, word);
	jit_buf__address(out, eh->hdr.size, word);
	jit_buf__address(out, eh->hdr.size, word);
	jit_buf__zeros(out, sizeof(uint64_t));		/* no flags, no alignment */

	jit_buf__align(out, sizeof(uint64_t));
	jit_buf__bytes(out, eh->hdr.data, eh->hdr.size);
	jit_buf__bytes(out, eh->frame.data, eh->frame.size);
}

static int read_cfi(struct jit_logged *logged)
{
	struct jit_cfi_code code = jit_cfi_code(logged->code, &logged->tables, CODE_AT);
	struct jit_target target = logged->code->source->target;
	uint64_t vaddr = jit_round_up((uint64_t)CODE_AT + code.size, sizeof(uint64_t));
	struct jit_eh_frame eh;
	bool has_rules;
	int err;

	logged->has_read_cfi = true;
	jit_eh_frame__init(&eh, target.machine, target.swap, target.address_size);
	jit_eh_frame__add(&eh, &code);
	has_rules = jit_eh_frame__size(&eh);
	err = jit_eh_frame__finish(&eh, vaddr);
	if (!err && has_rules)
		wrap_tables(&logged->file, &eh, target, vaddr);
	jit_eh_frame__free(&eh);
	if (err || !has_rules || logged->file.failed)
		return logged->file.failed ? -ENOMEM : err;
	elf_version(EV_CURRENT);
	logged->elf = elf_memory((char *)logged->file.data, logged->file.size);
	logged->cfi = logged->elf ? dwarf_getcfi_elf(logged->elf) : NULL;
	return 0;
}

int jit_logged__rules(struct jit_logged *logged, uint64_t offset, Dwarf_Frame **rules)
{
	int err = logged->has_read_cfi ? 0 : read_cfi(logged);

	if (!logged->cfi || dwarf_cfi_addrframe(logged->cfi, CODE_AT + offset, rules))
		*rules = NULL;
	return err;
}
