// SPDX-License-Identifier: GPL-2.0
#include "target.h"

#include <elfutils/libdw.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../util/jit/inject/plan.h"
#include "../../util/jit/image/genelf.h"

#define MAX_FUNCTIONS 64
/* A map's rows need no bytes for their size, and would outgrow an image. */
#define MAX_FUNCTION_SIZE (1 << 20)

void fuzz_fail(const char *file, int line, const char *what)
{
	fprintf(stderr, "%s:%d: %s does not hold\n", file, line, what);
	abort();
}

struct jit_diag fuzz_diag(void)
{
	static FILE *sink;

	sink = sink ?: fopen("/dev/null", "we");
	REQUIRE(sink);
	return (struct jit_diag){ .out = sink, .verbosity = 1 };
}

static void check_tables(const struct jit_tables *tables, uint64_t size)
{
	const struct jit_position *positions = tables->positions.at;

	jit_array__for_each(row, &tables->rows) {
		REQUIRE(row->offset < size);
		REQUIRE(row == tables->rows.at || row[-1].offset < row->offset);
		REQUIRE(row->position == JIT_NONE || row->position < tables->positions.count);
	}
	jit_array__for_each(position, &tables->positions) {
		uint32_t caller = position->caller;

		REQUIRE(caller == JIT_NONE || caller < tables->positions.count);
		REQUIRE(position->depth == (caller == JIT_NONE ? 0 : positions[caller].depth + 1));
	}
}

static void add_function(struct jit_elf *elf, const struct jit_code *code, struct jit_diag *diag)
{
	struct jit_tables tables = { 0 };
	struct jit_elf_function function = {
		jit_code__name(code), jit_max(elf->code_end, JIT_IMAGE_CODE_AT) + code->addr % 16,
		code->size, jit_code__bytes(code), &tables,
	};

	REQUIRE(!jit_code__tables(code, &tables, diag));
	check_tables(&tables, code->size);
	REQUIRE(!jit_elf__add(elf, &function));
	jit_elf__add_frames(elf, &function, code);
	jit_tables__free(&tables);
}

static void check_symbols(Elf *elf, const struct jit_code *const *codes, size_t count)
{
	GElf_Shdr header = { 0 };
	Elf_Scn *section = NULL;

	while (header.sh_type != SHT_SYMTAB) {
		section = elf_nextscn(elf, section);
		REQUIRE(section && gelf_getshdr(section, &header));
	}
	for (size_t i = 0; i < count; i++) {
		const char *name;
		GElf_Sym symbol;

		REQUIRE(gelf_getsym(elf_getdata(section, NULL), i + 1, &symbol));
		name = elf_strptr(elf, header.sh_link, symbol.st_name);
		REQUIRE(name && jit_str__equal(jit_str(name), jit_code__name(codes[i])));
		REQUIRE(symbol.st_size == codes[i]->size);
	}
}

static void check_units(Elf *elf, uint32_t count)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_CU *unit = NULL;

	while (count--) {
		Dwarf_Lines *lines;
		size_t nr_lines;
		Dwarf_Die top, child;

		REQUIRE(dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL));
		REQUIRE(!dwarf_getsrclines(&top, &lines, &nr_lines));
		for (int end = dwarf_child(&top, &child); end != 1;
		     end = dwarf_siblingof(&child, &child))
			REQUIRE(!end);
	}
	dwarf_end(dwarf);
}

void fuzz_image(const struct jit_code *codes, uint32_t count, struct jit_diag *diag)
{
	const struct jit_code *added[MAX_FUNCTIONS];
	struct jit_elf elf;
	size_t taken = 0;
	Elf *image;

	if (!count)
		return;
	jit_elf__init(&elf, memfd_create("image", MFD_CLOEXEC), codes->source->target);
	for (uint32_t i = 0; i < count && taken < MAX_FUNCTIONS; i++) {
		if (codes[i].name && codes[i].size && codes[i].size <= MAX_FUNCTION_SIZE) {
			add_function(&elf, &codes[i], diag);
			added[taken++] = &codes[i];
		}
	}
	if (taken) {
		elf.unwind_vaddr = jit_round_up(elf.code_end, 16);
		REQUIRE(!jit_eh_frame__finish(&elf.unwind, elf.unwind_vaddr));
		REQUIRE(!jit_elf__finish(&elf));
		image = elf_begin(elf.code.fd, ELF_C_READ, NULL);
		REQUIRE(image);
		check_symbols(image, added, taken);
		check_units(image, elf.dwarf.unit);
		elf_end(image);
	}
	close(elf.code.fd);
	jit_elf__free(&elf);
}
