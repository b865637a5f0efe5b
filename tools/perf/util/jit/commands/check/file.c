// SPDX-License-Identifier: GPL-2.0
#include "file.h"

#include <gelf.h>

#include "../../base/file.h"
#include "../image-file.h"

#define DEBUG_FILES "/usr/lib/debug/.build-id"

/* The file to which a distribution moves what it strips. */
static Elf *open_debug_file(Elf *elf)
{
	struct jit_build_id id = jit_elf__build_id(elf);
	char path[PATH_MAX];

	if (strlen(id.hex) < 4 || !jit_path(path, DEBUG_FILES "/%.2s/%s.debug", id.hex, id.hex + 2))
		return NULL;
	return jit_elf__open(path, "");
}

static int add_symbols(struct jit_check_file *file, Elf *elf, Elf_Scn *table, size_t strings)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct jit_check_symbol symbol = {
			entry.st_value, jit_add_capped(entry.st_value, entry.st_size),
			elf_strptr(elf, strings, entry.st_name),
		};

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS || !symbol.name ||
		    (type == STT_NOTYPE && (!*symbol.name || *symbol.name == '$')))
			continue;
		if (jit_array__push(&file->symbols, symbol))
			return -ENOMEM;
	}
	return 0;
}

static int add_code(struct jit_check_file *file, const GElf_Shdr *header, const char *name)
{
	struct jit_check_extent extent = { header->sh_offset, header->sh_size, header->sh_addr };
	struct jit_check_symbol stubs = { header->sh_addr, header->sh_addr + header->sh_size,
					  name };

	/* perf makes up names for the linker's stubs. */
	if (name && jit_str__starts(jit_str(name), ".plt") &&
	    jit_array__push(&file->symbols, stubs))
		return -ENOMEM;
	return jit_array__push(&file->extents, extent);
}

static int read_sections(struct jit_check_file *file, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;
	int err = 0;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return 0;
	while (!err && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			err = add_symbols(file, elf, section, header.sh_link);
		else if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR))
			err = add_code(file, &header, elf_strptr(elf, names, header.sh_name));
	}
	return err;
}

/* As in perf, a symbol without a size reaches to the next one. */
static int order_symbols(struct jit_check_file *file)
{
	int err = jit_array__sort(&file->symbols, end) ?: jit_array__sort(&file->symbols, start);

	for (uint32_t i = 0; !err && i + 1 < file->symbols.count; i++) {
		struct jit_check_symbol *symbol = &file->symbols.at[i];

		if (symbol->end == symbol->start)
			symbol->end = symbol[1].start;
	}
	return err;
}

int jit_check_file__open(struct jit_check_file *file, const char *path, const char *build_id)
{
	*file = (struct jit_check_file){ .elf = jit_elf__find(path, build_id) };
	if (!file->elf)
		return 0;
	file->debug = open_debug_file(file->elf);
	file->dwarf = dwarf_begin_elf(file->debug ?: file->elf, DWARF_C_READ, NULL);
	file->eh_frame = dwarf_getcfi_elf(file->elf);
	return read_sections(file, file->elf) ?: read_sections(file, file->debug) ?:
	       order_symbols(file) ?: jit_array__sort(&file->extents, offset);
}

void jit_check_file__close(struct jit_check_file *file)
{
	jit_array__free(&file->symbols);
	jit_array__free(&file->extents);
	dwarf_cfi_end(file->eh_frame);
	dwarf_end(file->dwarf);
	elf_end(file->debug);
	elf_end(file->elf);
	memset(file, 0, sizeof(*file));
}

static bool find_address(const struct jit_check_file *file, uint64_t offset, uint64_t *address)
{
	size_t before = jit_array__count_up_to(&file->extents, offset, offset);
	const struct jit_check_extent *extent = before ? &file->extents.at[before - 1] : NULL;

	if (!extent || offset - extent->offset >= extent->size)
		return false;
	*address = offset - extent->offset + extent->address;
	return true;
}

const char *jit_check_file__name(const struct jit_check_file *file, uint64_t offset)
{
	uint64_t address;
	size_t before;

	if (!find_address(file, offset, &address))
		return NULL;
	before = jit_array__count_up_to(&file->symbols, start, address);
	if (!before || address >= file->symbols.at[before - 1].end)
		return NULL;
	return file->symbols.at[before - 1].name;
}

bool jit_check_file__has_line(const struct jit_check_file *file, uint64_t offset)
{
	Dwarf_CU *first;
	Dwarf_Line *row;
	uint64_t address;
	Dwarf_Die unit;
	int line;

	if (!file->dwarf || !find_address(file, offset, &address))
		return false;
	/* The images of an unmodified perf have one unit, and no table that leads to it. */
	if (!dwarf_addrdie(file->dwarf, address, &unit) &&
	    dwarf_get_units(file->dwarf, NULL, &first, NULL, NULL, &unit, NULL))
		return false;
	row = dwarf_getsrc_die(&unit, address);
	return row && !dwarf_lineno(row, &line) && line > 0;
}

Dwarf_Frame *jit_check_file__rules(const struct jit_check_file *file, uint64_t offset)
{
	Dwarf_Frame *rules;
	uint64_t address;

	if (!find_address(file, offset, &address))
		return NULL;
	if (file->eh_frame && !dwarf_cfi_addrframe(file->eh_frame, address, &rules))
		return rules;
	if (file->dwarf && !dwarf_cfi_addrframe(dwarf_getcfi(file->dwarf), address, &rules))
		return rules;
	return NULL;
}
