// SPDX-License-Identifier: GPL-2.0
#include "dso.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "../base/file.h"

/*
 * A process may have only so many mappings, and stock perf makes a small image for each function.
 */
#define SMALL_FILE (64 << 10)
#define DEBUGINFOD_SERVERS "DEBUGINFOD_URLS"

Elf *jit_open_elf(const char *path)
{
	int fd = jit_open_regular(path);
	struct stat st;
	Elf *elf = NULL;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	if (!fstat(fd, &st))
		elf = elf_begin(fd, st.st_size < SMALL_FILE ? ELF_C_READ : ELF_C_READ_MMAP_PRIVATE,
				NULL);
	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD))) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

struct jit_build_id jit_build_id__of(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return jit_build_id(bytes, size > 0 ? size : 0);
}

bool jit_build_id__matches(const struct jit_build_id *found, const struct jit_build_id *recorded)
{
	size_t size = strlen(found->hex);

	return !strncmp(found->hex, recorded->hex, size) &&
	       !recorded->hex[size + strspn(recorded->hex + size, "0")];
}

static bool is_relocatable(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) && header.e_type == ET_REL;
}

static int read_extents(struct jit_dso *dso)
{
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;
	int err = 0;

	/* The mapping of a kernel module begins with its .text. */
	if (is_relocatable(dso->elf)) {
		if (!jit_find_section(dso->elf, ".text", &header))
			return 0;
		return jit_array__push(&dso->extents,
				       ((struct jit_extent){ 0, header.sh_size, 0 }));
	}
	while (!err && (section = elf_nextscn(dso->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		struct jit_extent extent = { header.sh_offset, header.sh_size, header.sh_addr };

		if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR))
			err = jit_array__push(&dso->extents, extent);
	}
	if (err || dso->extents.count)
		return err ? err : jit_array__sort(&dso->extents, offset);
	/* Even the section headers may have been stripped. */
	for (int i = 0; !err && gelf_getphdr(dso->elf, i, &segment); i++) {
		struct jit_extent extent = { segment.p_offset, segment.p_filesz, segment.p_vaddr };

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			err = jit_array__push(&dso->extents, extent);
	}
	return err ? err : jit_array__sort(&dso->extents, offset);
}

static int add_symbol(struct jit_dso *dso, const GElf_Sym *symbol, const char *name)
{
	uint64_t limit = 0;

	for (uint32_t i = 0; i < dso->extents.count && !symbol->st_size && !limit; i++) {
		const struct jit_extent *extent = &dso->extents.at[i];

		if (symbol->st_value - extent->address < extent->size)
			limit = jit_add_capped(extent->address, extent->size);
	}
	return jit_symtab__add(&dso->symtab, symbol, name, limit);
}

/* For an image or a kernel module, which have all their symbols in one table of their own. */
static int read_own_symbols(struct jit_dso *dso)
{
	GElf_Shdr header, unused;
	Elf_Data *data = elf_getdata(jit_find_section(dso->elf, ".symtab", &header), NULL);
	size_t text = elf_ndxscn(jit_find_section(dso->elf, ".text", &unused));
	GElf_Sym symbol;
	int err = 0;

	for (int i = 0; data && !err && gelf_getsym(data, i, &symbol); i++) {
		if (symbol.st_shndx == text)
			err = add_symbol(dso, &symbol,
					 elf_strptr(dso->elf, header.sh_link, symbol.st_name));
	}
	return err ? err : jit_symtab__finish(&dso->symtab);
}

static int give_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	struct jit_dso *dso = *context;

	(void)module, (void)base;
	/* A link to a debug file is followed from the folder in which the file was installed. */
	*path = strdup(dso->found_at && jit_str__ends(jit_str(dso->found_at), name) ?
		       dso->found_at : name);
	/* Both libdwfl and we end it, and it counts its users. */
	*elf = elf_begin(-1, ELF_C_READ, dso->elf);
	return -1;
}

/*
 * libdwfl would also ask the debuginfod servers that many distributions set by default. That would
 * tell them what is being profiled, and could take minutes.
 */
static int find_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word crc, char **found)
{
	struct jit_dso *dso = *context;
	const char *servers = getenv(DEBUGINFOD_SERVERS);
	char *kept = servers ? strdup(servers) : NULL;
	int fd = -1;

	/* libdwfl asks a second time for the file that a debug file shares with others. */
	if (dso->cached_debug_file)
		fd = jit_open_regular(dso->cached_debug_file);
	if (fd >= 0)
		*found = dso->cached_debug_file;
	else
		free(dso->cached_debug_file);
	dso->cached_debug_file = NULL;
	unsetenv(DEBUGINFOD_SERVERS);
	if (fd < 0)
		fd = dwfl_standard_find_debuginfo(module, context, name, base, path, link, crc,
						  found);
	if (kept)
		setenv(DEBUGINFOD_SERVERS, kept, true);
	free(kept);
	return fd;
}

/* Reports the file at its own addresses, so that libdwfl adds no bias to them. */
static int open_module(struct jit_dso *dso)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = give_elf, .find_debuginfo = find_debug_file,
	};
	uint64_t start = 0;
	GElf_Phdr segment;
	void **context;

	for (int i = 0; gelf_getphdr(dso->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			start = segment.p_vaddr & -segment.p_align;
			break;
		}
	}
	dso->dwfl = dwfl_begin(&callbacks);
	if (!dso->dwfl)
		return -ENOMEM;
	dso->module = dwfl_report_module(dso->dwfl, dso->path, start, UINT64_MAX);
	if (!dso->module)
		return -ENOMEM;
	dwfl_module_info(dso->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = dso;
	dwfl_report_end(dso->dwfl, NULL, NULL);
	return 0;
}

/* libdwfl takes them from the file, its debug file, or its dynamic symbols and MiniDebugInfo. */
static int read_module_symbols(struct jit_dso *dso)
{
	int err = open_module(dso);
	int count = err ? 0 : dwfl_module_getsymtab(dso->module);

	for (int i = 0; i < count && !err; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(dso->module, i, &symbol, &address, NULL,
							   NULL, NULL);

		if (name) {
			symbol.st_value = address;
			err = add_symbol(dso, &symbol, name);
		}
	}
	if (!err)
		err = jit_symtab__finish(&dso->symtab);
	return err ? err : jit_symtab__add_plt(&dso->symtab, dso->elf);
}

int jit_dso__load(struct jit_dso *dso, Elf *elf)
{
	int err;

	dso->elf = elf;
	err = read_extents(dso);
	if (err)
		return err;
	return dso->is_image || is_relocatable(elf) ? read_own_symbols(dso) :
						      read_module_symbols(dso);
}

void jit_dso__move(struct jit_dso *to, struct jit_dso *from)
{
	const size_t start = offsetof(struct jit_dso, elf);
	void **context;

	memcpy((char *)to + start, (char *)from + start, sizeof(*to) - start);
	memset((char *)from + start, 0, sizeof(*from) - start);
	if (!to->module)
		return;
	dwfl_module_info(to->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = to;
}

void jit_dso__unload(struct jit_dso *dso)
{
	if (!dso->dwfl)
		dwarf_end(dso->sources.dwarf);
	jit_sources_index__free(&dso->sources);
	dwarf_cfi_end(dso->eh_frame);
	dwfl_end(dso->dwfl);
	elf_end(dso->elf);
	jit_array__free(&dso->symtab.symbols);
	jit_array__free(&dso->extents);
	free(dso->cached_debug_file);
	free(dso->found_at);
	memset(&dso->was_sought, 0, sizeof(*dso) - offsetof(struct jit_dso, was_sought));
}

bool jit_dso__address(const struct jit_dso *dso, uint64_t offset, uint64_t *address)
{
	size_t before = jit_array__count_up_to(&dso->extents, offset, offset);
	const struct jit_extent *extent = before ? &dso->extents.at[before - 1] : NULL;

	if (!extent || offset - extent->offset >= extent->size)
		return false;
	*address = offset - extent->offset + extent->address;
	return true;
}

static void read_dwarf(struct jit_dso *dso)
{
	Dwarf_Addr bias = 0;

	if (dso->has_read_dwarf)
		return;
	dso->has_read_dwarf = true;
	if (dso->module)
		dso->sources.dwarf = dwfl_module_getdwarf(dso->module, &bias);
	else if (dso->is_image)
		dso->sources.dwarf = dwarf_begin_elf(dso->elf, DWARF_C_READ, NULL);
	dso->dwarf_bias = bias;
}

int jit_dso__calls(struct jit_dso *dso, uint64_t address, unsigned int wanted,
		   struct jit_calls *calls)
{
	if (wanted)
		read_dwarf(dso);
	return jit_sources_index__find(&dso->sources, address - dso->dwarf_bias, wanted, calls);
}

/* libdw inflates all of a file's DWARF at once, which is a waste if the rules are not among it. */
static bool may_have_debug_frame(struct jit_dso *dso)
{
	const char *path = jit_dso__debug_file(dso);
	GElf_Shdr header;
	Elf *debug;

	if (dso->has_sought_debug_frame)
		return dso->may_have_debug_frame;
	dso->has_sought_debug_frame = true;
	debug = path ? jit_open_elf(path) : NULL;
	dso->may_have_debug_frame = !debug || jit_find_section(debug, ".debug_frame", &header) ||
			       jit_find_section(dso->elf, ".debug_frame", &header);
	elf_end(debug);
	return dso->may_have_debug_frame;
}

Dwarf_Frame *jit_dso__rules(struct jit_dso *dso, uint64_t address)
{
	Dwarf_Frame *rules;

	if (!dso->has_read_cfi)
		dso->eh_frame = dwarf_getcfi_elf(dso->elf);
	dso->has_read_cfi = true;
	if (dso->eh_frame && !dwarf_cfi_addrframe(dso->eh_frame, address, &rules))
		return rules;
	/* Go, and C that is built without exceptions, have their rules in .debug_frame. */
	if (dso->is_image || !may_have_debug_frame(dso))
		return NULL;
	read_dwarf(dso);
	if (dso->sources.dwarf && !dwarf_cfi_addrframe(dwarf_getcfi(dso->sources.dwarf),
						       address - dso->dwarf_bias, &rules))
		return rules;
	return NULL;
}

const char *jit_dso__debug_file(const struct jit_dso *dso)
{
	const char *path = NULL;

	dwfl_module_info(dso->module, NULL, NULL, NULL, NULL, NULL, NULL, &path);
	return path;
}

struct jit_cursor jit_dso__section(const struct jit_dso *dso, const char *name)
{
	GElf_Shdr header;
	Elf_Data *data = dso->elf ? elf_rawdata(jit_find_section(dso->elf, name, &header), NULL) :
				    NULL;
	bool is_little;

	if (!data)
		return jit_cursor(NULL, 0, false);
	is_little = elf_getident(dso->elf, NULL)[EI_DATA] == ELFDATA2LSB;
	return jit_cursor(data->d_buf, data->d_size, is_little != JIT_HOST_IS_LITTLE);
}
