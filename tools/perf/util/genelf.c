// SPDX-License-Identifier: GPL-2.0
/* Lays out an image and writes it. libelf writes all but the code, since it would fill the holes. */
#include "jit/image/genelf.h"

#include <gelf.h>
#include <unistd.h>

#define CODE_SECTION 1
#define FIRST_BLOCK_END 4096
#define SECTION_ALIGN 8
#define HEADER_FIELD(wide, name) ((wide) ? offsetof(Elf64_Ehdr, name) : offsetof(Elf32_Ehdr, name))

struct layout {
	Elf *file;
	struct jit_buf names;
	uint64_t end;
	bool failed;
};

static void add_symbol(struct jit_elf *elf, uint32_t name, uint64_t vaddr, uint64_t size,
		       uint8_t info, uint16_t section)
{
	struct jit_buf *out = &elf->symtab;
	bool wide = elf->target.address_size == sizeof(uint64_t);

	jit_buf__u32(out, name);
	if (!wide) {
		jit_buf__u32(out, vaddr);
		jit_buf__u32(out, size);
	}
	jit_buf__u8(out, info);
	jit_buf__u8(out, STV_DEFAULT);
	jit_buf__u16(out, section);
	if (wide) {
		jit_buf__u64(out, vaddr);
		jit_buf__u64(out, size);
	}
}

void jit_elf__init(struct jit_elf *elf, int fd, struct jit_target target)
{
	*elf = (struct jit_elf){ .code.fd = fd, .target = target, .symtab.swap = target.swap };
	jit_dwarf__init(&elf->dwarf, target);
	jit_eh_frame__init(&elf->unwind, target.machine, target.swap, target.address_size);
	jit_buf__u8(&elf->strtab, 0);
	add_symbol(elf, 0, 0, 0, 0, SHN_UNDEF);
}

uint32_t jit_elf__add_name(struct jit_elf *elf, struct jit_str name)
{
	uint32_t offset = elf->strtab.size;

	jit_buf__string(&elf->strtab, name);
	return offset;
}

void jit_elf__add_label(struct jit_elf *elf, uint32_t name, uint64_t vaddr)
{
	add_symbol(elf, name, vaddr, 0, GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE), SHN_ABS);
}

/* Writes @bytes and empties them. */
static int write_at(int fd, uint64_t offset, struct jit_buf *bytes)
{
	if (bytes->failed)
		return -ENOMEM;
	if (!bytes->size)
		return 0;
	if (lseek(fd, offset, SEEK_SET) < 0 || jit_write_all(fd, bytes->data, bytes->size))
		return -errno;
	bytes->size = 0;
	return 0;
}

static int add_code(struct jit_elf *elf, const struct jit_elf_function *function)
{
	static uint8_t zeros[JIT_IMAGE_HOLE];
	uint64_t gap = function->vaddr - elf->written_end;
	int err;

	jit_digest__add(&elf->build_id, function->bytes, function->size);
	elf->written_end = function->vaddr + function->size;
	if (gap < JIT_IMAGE_HOLE) {
		err = jit_gather__add(&elf->code, zeros, gap);
	} else {
		err = jit_gather__flush(&elf->code);
		if (!err && lseek(elf->code.fd, function->vaddr, SEEK_SET) < 0)
			err = -errno;
	}
	return err ? err : jit_gather__add(&elf->code, function->bytes, function->size);
}

int jit_elf__add(struct jit_elf *elf, const struct jit_elf_function *function)
{
	int err = function->bytes ? add_code(elf, function) : 0;

	if (!elf->code_start)
		elf->code_start = function->vaddr;
	elf->code_end = function->vaddr + function->size;

	add_symbol(elf, jit_elf__add_name(elf, function->name), function->vaddr, function->size,
		   GELF_ST_INFO(STB_GLOBAL, STT_FUNC), CODE_SECTION);
	jit_dwarf__add(&elf->dwarf, function);
	return err;
}

void jit_elf__add_frames(struct jit_elf *elf, const struct jit_elf_function *function,
			 const struct jit_code *code)
{
	struct jit_cfi_code described = jit_cfi_code(code, function->tables, function->vaddr);

	jit_eh_frame__add(&elf->unwind, &described);
}

/* Out of memory, libelf 0.188 returns a section without a header, and only its error tells. */
static Elf_Scn *new_section(Elf *file)
{
	Elf_Scn *section;

	elf_errno();
	section = elf_newscn(file);
	return elf_errno() ? NULL : section;
}

/* Adds a section after the last, or with no @content where @header says. Returns its index. */
static size_t add_section(struct layout *layout, const char *name, GElf_Shdr header,
			  const struct jit_buf *content)
{
	Elf_Scn *section = layout->failed ? NULL : new_section(layout->file);
	Elf_Data *data = section && content ? elf_newdata(section) : NULL;

	header.sh_name = layout->names.size;
	jit_buf__string(&layout->names, jit_str(name));
	header.sh_addralign = jit_max(header.sh_addralign, 1);
	if (data) {
		header.sh_offset = jit_round_up(layout->end, header.sh_addralign);
		header.sh_size = content->size;
		data->d_buf = content->data;
		data->d_size = content->size;
	}
	layout->end = header.sh_offset + header.sh_size;
	layout->failed |= !section || (content && (!data || content->failed)) ||
			  !gelf_update_shdr(section, &header);
	return elf_ndxscn(section);
}

static void add_debug_sections(struct layout *layout, const struct jit_dwarf *dwarf)
{
	const GElf_Shdr plain = { .sh_type = SHT_PROGBITS };
	const GElf_Shdr strings = {
		.sh_type = SHT_PROGBITS, .sh_flags = SHF_MERGE | SHF_STRINGS, .sh_entsize = 1,
	};

	add_section(layout, ".debug_info", plain, &dwarf->info);
	add_section(layout, ".debug_abbrev", plain, &dwarf->abbrev);
	add_section(layout, ".debug_aranges", plain, &dwarf->aranges);
	add_section(layout, ".debug_line", plain, &dwarf->line);
	add_section(layout, ".debug_str", strings, &dwarf->str);
}

/*
 * libdw takes every address up to the end of an image's last segment for that image's. The tables
 * may lie far above the code, past other files, so no segment holds them.
 */
static void add_unwind_sections(struct layout *layout, struct jit_elf *elf)
{
	GElf_Shdr header = {
		.sh_type = SHT_PROGBITS, .sh_addr = elf->unwind_vaddr, .sh_addralign = SECTION_ALIGN,
	};

	elf->unwind_offset = jit_round_up(layout->end, SECTION_ALIGN);
	add_section(layout, ".eh_frame_hdr", header, &elf->unwind.hdr);
	header.sh_addr += elf->unwind.hdr.size;
	add_section(layout, ".eh_frame", header, &elf->unwind.frame);
}

/* Before code that begins far in is a hole. libelf would fill it, unless it is in a section. */
static void add_hole_section(struct layout *layout, const struct jit_elf *elf)
{
	uint64_t start = gelf_fsize(layout->file, ELF_T_EHDR, 1, EV_CURRENT), end = layout->end;

	add_section(layout, ".hole", (GElf_Shdr){
		.sh_type = SHT_PROGBITS, .sh_offset = start, .sh_size = elf->code_start - start,
	}, NULL);
	layout->end = end;
}

/* Returns the index of the section that holds the names of all. */
static size_t add_sections(struct layout *layout, struct jit_elf *elf, const struct jit_buf *note)
{
	const GElf_Shdr strings = { .sh_type = SHT_STRTAB };
	GElf_Shdr symbols = {
		.sh_type = SHT_SYMTAB,
		.sh_info = 1,
		.sh_addralign = elf->target.address_size,
		.sh_entsize = gelf_fsize(layout->file, ELF_T_SYM, 1, EV_CURRENT),
	};

	jit_buf__u8(&layout->names, 0);
	add_section(layout, ".text", (GElf_Shdr){
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = elf->code_start,
		.sh_offset = elf->code_start,
		.sh_size = elf->code_end - elf->code_start,
	}, NULL);
	if (elf->code_start > FIRST_BLOCK_END)
		add_hole_section(layout, elf);
	if (elf->unwind_vaddr)
		add_unwind_sections(layout, elf);
	add_section(layout, ".note.gnu.build-id",
		    (GElf_Shdr){ .sh_type = SHT_NOTE, .sh_addralign = sizeof(uint32_t) }, note);
	symbols.sh_link = add_section(layout, ".strtab", strings, &elf->strtab);
	add_section(layout, ".symtab", symbols, &elf->symtab);
	if (elf->annex.size)
		add_section(layout, JIT_ANNEX_SECTION, (GElf_Shdr){ .sh_type = SHT_PROGBITS },
			    &elf->annex);
	if (elf->resolved.size)
		add_section(layout, JIT_RESOLVED_SECTION, (GElf_Shdr){ .sh_type = SHT_PROGBITS },
			    &elf->resolved);
	if (elf->dwarf.unit)
		add_debug_sections(layout, &elf->dwarf);
	return add_section(layout, ".shstrtab", strings, &layout->names);
}

/*
 * The program header goes at the end, to keep the code close to the start. libelf would fill all
 * before it with zeros, so it is written here, and entered in the ELF header afterwards.
 */
static int add_segment(const struct jit_elf *elf, uint64_t offset)
{
	unsigned int word = elf->target.address_size;
	bool wide = word == sizeof(uint64_t);
	size_t size = wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	struct jit_buf out = { .swap = elf->target.swap };
	int err;

	jit_buf__u32(&out, PT_LOAD);
	if (wide)
		jit_buf__u32(&out, PF_R | PF_X);
	jit_buf__zeros(&out, 3 * (size_t)word);		/* its offset and both its addresses */
	jit_buf__address(&out, elf->code_end, word);
	jit_buf__address(&out, elf->code_end, word);
	if (!wide)
		jit_buf__u32(&out, PF_R | PF_X);
	jit_buf__address(&out, 1, word);
	err = write_at(elf->code.fd, offset, &out);

	jit_buf__address(&out, offset, word);
	if (!err)
		err = write_at(elf->code.fd, HEADER_FIELD(wide, e_phoff), &out);
	jit_buf__u16(&out, size);
	jit_buf__u16(&out, 1);
	if (!err)
		err = write_at(elf->code.fd, HEADER_FIELD(wide, e_phentsize), &out);
	jit_buf__free(&out);
	return err;
}

static bool add_headers(struct layout *layout, struct jit_elf *elf, const struct jit_buf *note)
{
	bool wide = elf->target.address_size == sizeof(uint64_t);
	GElf_Ehdr header;

	if (!gelf_newehdr(layout->file, wide ? ELFCLASS64 : ELFCLASS32) ||
	    !gelf_getehdr(layout->file, &header))
		return false;
	header.e_ident[EI_DATA] = elf->target.swap != JIT_HOST_IS_LITTLE ? ELFDATA2LSB : ELFDATA2MSB;
	header.e_type = ET_DYN;
	header.e_machine = elf->target.machine;
	header.e_version = EV_CURRENT;
	header.e_shstrndx = add_sections(layout, elf, note);
	header.e_shoff = jit_round_up(layout->end, SECTION_ALIGN);
	return !layout->failed && gelf_update_ehdr(layout->file, &header);
}

/* The build-id covers names and tables too, since two functions may have the same code. */
static void make_note(struct jit_buf *note, struct jit_elf *elf)
{
	const struct jit_buf *parts[] = {
		note, &elf->symtab, &elf->strtab, &elf->dwarf.info, &elf->dwarf.line, &elf->dwarf.str,
		&elf->unwind.hdr, &elf->unwind.frame,
	};

	jit_buf__u16(note, elf->target.machine);
	jit_buf__u64(note, elf->unwind_vaddr);
	for (size_t i = 0; i < JIT_COUNT(parts); i++)
		jit_digest__add(&elf->build_id, parts[i]->data, parts[i]->size);
	if (elf->annex.size)
		jit_digest__add(&elf->build_id, elf->annex.data, elf->annex.size);
	if (elf->resolved.size)
		jit_digest__add(&elf->build_id, elf->resolved.data, elf->resolved.size);

	note->size = 0;
	jit_buf__u32(note, sizeof(ELF_NOTE_GNU));
	jit_buf__u32(note, sizeof(elf->build_id));
	jit_buf__u32(note, NT_GNU_BUILD_ID);
	jit_buf__string(note, jit_str(ELF_NOTE_GNU));
	jit_buf__bytes(note, &elf->build_id, sizeof(elf->build_id));
}

int jit_elf__finish(struct jit_elf *elf)
{
	struct jit_buf note = { .swap = elf->target.swap };
	struct layout layout = { 0 };
	int64_t size = -1;
	int err = jit_gather__flush(&elf->code);

	if (!err)
		err = jit_dwarf__finish(&elf->dwarf);
	if (err)
		return err;
	make_note(&note, elf);
	elf_version(EV_CURRENT);
	errno = 0;
	layout.file = elf_begin(elf->code.fd, ELF_C_WRITE, NULL);
	if (layout.file && elf_flagelf(layout.file, ELF_C_SET, ELF_F_LAYOUT) &&
	    add_headers(&layout, elf, &note))
		size = elf_update(layout.file, ELF_C_WRITE);
	if (size >= 0)
		err = add_segment(elf, size);
	else
		err = errno ? -errno : -ENOMEM;
	elf_end(layout.file);
	jit_buf__free(&layout.names);
	jit_buf__free(&note);
	return err;
}

void jit_elf__free(struct jit_elf *elf)
{
	jit_buf__free(&elf->symtab);
	jit_buf__free(&elf->strtab);
	jit_buf__free(&elf->annex);
	jit_buf__free(&elf->resolved);
	jit_dwarf__free(&elf->dwarf);
	jit_eh_frame__free(&elf->unwind);
}
