// SPDX-License-Identifier: GPL-2.0
#include "symtab.h"

/* Assembly code has symbols inside others. A search looks back over this many. */
#define MAX_NESTED 8
/* Both x86's and arm64's stubs have this size. */
#define PLT_ENTRY_SIZE 16
/* Marks the binding of a symbol without a size, until the table is finished. */
#define HAS_NO_SIZE 0x80

int jit_symtab__add(struct jit_symtab *symtab, const GElf_Sym *symbol, const char *name,
		    uint64_t limit)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	struct jit_symbol added = {
		.start = symbol->st_value,
		.end = jit_add_capped(symbol->st_value, symbol->st_size),
		.name = name,
		.binding = GELF_ST_BIND(symbol->st_info),
		.is_label = type == STT_NOTYPE,
	};

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !name ||
	    symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return 0;
	/* Arm's $x and $d mark code and data, and the linker's own labels are hidden. */
	if (added.is_label &&
	    (!*name || *name == '$' || GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN))
		return 0;
	if (!symbol->st_size) {
		added.end = limit;
		added.binding |= HAS_NO_SIZE;
	}
	return added.start < added.end ? jit_array__push(&symtab->symbols, added) : 0;
}

static int rank(const struct jit_symbol *symbol)
{
	int binding = symbol->binding & ~HAS_NO_SIZE;

	return (symbol->binding & HAS_NO_SIZE ? 0 : 8) + (symbol->is_label ? 0 : 4) +
	       (binding == STB_WEAK ? 0 : 2) + (binding == STB_GLOBAL ? 1 : 0);
}

/* Whether @a is the better of two names for one address: more public, or else more telling. */
static bool is_better(const struct jit_symbol *a, const struct jit_symbol *b)
{
	if (rank(a) != rank(b))
		return rank(a) > rank(b);
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return strspn(a->name, "_") < strspn(b->name, "_");
	return strlen(a->name) > strlen(b->name);
}

int jit_symtab__finish(struct jit_symtab *symtab)
{
	int err = jit_array__sort(&symtab->symbols, start);
	uint32_t kept = 0;

	if (err)
		return err;
	jit_array__for_each(symbol, &symtab->symbols) {
		struct jit_symbol *last = kept ? &symtab->symbols.at[kept - 1] : NULL;

		if (last && last->start == symbol->start) {
			if (is_better(symbol, last))
				*last = *symbol;
			continue;
		}
		if (last && (last->binding & HAS_NO_SIZE))
			last->end = jit_min(last->end, symbol->start);
		/* A label inside a function is no function. */
		if (last && (symbol->binding & HAS_NO_SIZE) && symbol->start < last->end)
			continue;
		symtab->symbols.at[kept++] = *symbol;
	}
	symtab->symbols.count = kept;
	return 0;
}

const struct jit_symbol *jit_symtab__find(const struct jit_symtab *symtab, uint64_t address)
{
	size_t before = jit_array__count_up_to(&symtab->symbols, start, address);

	for (size_t i = before; i && before - i < MAX_NESTED; i--) {
		if (address < symtab->symbols.at[i - 1].end)
			return &symtab->symbols.at[i - 1];
	}
	return NULL;
}

Elf_Scn *jit_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header)) {
		const char *found = elf_strptr(elf, names, header->sh_name);

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

/* A function that the dynamic linker chooses has no name in its relocation, only an address. */
static const char *relocated_name(const struct jit_symtab *symtab, Elf *elf, size_t dynsym,
				  const GElf_Rela *relocation)
{
	Elf_Scn *section = elf_getscn(elf, dynsym);
	const struct jit_symbol *chooser;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		chooser = jit_symtab__find(symtab, relocation->r_addend);
		return chooser ? chooser->name : NULL;
	}
	if (!gelf_getshdr(section, &header) ||
	    !gelf_getsym(elf_getdata(section, NULL), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

/* The stubs end their section, in the order of the slots that they jump through. */
int jit_symtab__add_plt(struct jit_symtab *symtab, Elf *elf)
{
	GElf_Shdr header = { 0 }, plt;
	Elf_Data *data = elf_getdata(jit_find_section(elf, ".rela.plt", &header), NULL);
	struct jit_symtab stubs = { 0 };
	GElf_Rela relocation;
	uint64_t size;
	int err = 0;

	if (!data ||
	    (!jit_find_section(elf, ".plt.sec", &plt) && !jit_find_section(elf, ".plt", &plt)))
		return 0;
	for (int i = 0; !err && gelf_getrela(data, i, &relocation); i++) {
		struct jit_symbol stub = {
			.start = relocation.r_offset,
			.name = relocated_name(symtab, elf, header.sh_link, &relocation),
			.binding = STB_GLOBAL,
			.is_plt = true,
		};

		/* Descriptors of thread-local variables are listed here too, and have no stub. */
		if (GELF_R_TYPE(relocation.r_info) == R_X86_64_TLSDESC ||
		    GELF_R_TYPE(relocation.r_info) == R_AARCH64_TLSDESC)
			plt.sh_size = 0;
		err = jit_array__push(&stubs.symbols, stub);
	}
	if (!err)
		err = jit_array__sort(&stubs.symbols, start);
	size = (uint64_t)stubs.symbols.count * PLT_ENTRY_SIZE;
	/* Any more than the resolver's two entries before them is a layout that we don't know. */
	if (plt.sh_size - size > 2ULL * PLT_ENTRY_SIZE)
		stubs.symbols.count = 0;
	for (uint32_t i = 0; i < stubs.symbols.count && !err; i++) {
		struct jit_symbol stub = stubs.symbols.at[i];

		stub.start = plt.sh_addr + plt.sh_size - size + (uint64_t)i * PLT_ENTRY_SIZE;
		stub.end = stub.start + PLT_ENTRY_SIZE;
		if (stub.name)
			err = jit_array__push(&symtab->symbols, stub);
	}
	jit_array__free(&stubs.symbols);
	return err ? err : jit_symtab__finish(symtab);
}
