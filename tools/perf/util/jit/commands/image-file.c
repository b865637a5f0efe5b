// SPDX-License-Identifier: GPL-2.0
#include "image-file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "../outputs/cache.h"

typedef ElfW(Ehdr) host_ehdr;

struct jit_build_id jit_elf__build_id(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return jit_build_id(bytes, size > 0 ? size : 0);
}

/* perf may pad a short build-id with zeros. */
static bool has_build_id(Elf *elf, const char *wanted)
{
	struct jit_build_id id = jit_elf__build_id(elf);
	size_t common = jit_min(strlen(id.hex), strlen(wanted));

	return !strncmp(id.hex, wanted, common) && !wanted[common + strspn(wanted + common, "0")];
}

Elf *jit_elf__open(const char *path, const char *build_id)
{
	int fd = jit_open_regular(path);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) ||
		    !has_build_id(elf, build_id))) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

/* The vDSO is no file, but on the kernel that was recorded ours is the same. */
static Elf *open_own_vdso(const char *build_id)
{
	const host_ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	static char copy[1 << 16] __attribute__((aligned(16)));
	size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
	Elf *elf;

	if (!size || size > sizeof(copy))
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_memory(memcpy(copy, header, size), size);
	if (!elf || has_build_id(elf, build_id))
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *jit_elf__find(const char *path, const char *build_id)
{
	bool is_vdso = !strcmp(path, "[vdso]");
	struct jit_cache cache;
	char copy[PATH_MAX];
	Elf *elf;

	elf = is_vdso ? open_own_vdso(build_id) : jit_elf__open(path, build_id);
	if (elf || strlen(build_id) < 3)
		return elf;
	jit_cache__init(&cache, NULL);
	if (!cache.root[0] || !jit_path(copy, "%s/.build-id/%.2s/%s/%s", cache.root, build_id,
					build_id + 2, is_vdso ? "vdso" : "elf"))
		return NULL;
	return jit_elf__open(copy, build_id);
}

/* libdw would walk a unit from its start for each address, so we sort the functions once. */
static int index_unit(struct jit_image_file *image, Dwarf_Die *unit)
{
	struct jit_image_function function;

	for (int end = dwarf_child(unit, &function.die); !end;
	     end = dwarf_siblingof(&function.die, &function.die)) {
		Dwarf_Addr start;

		if (dwarf_tag(&function.die) != DW_TAG_subprogram ||
		    dwarf_lowpc(&function.die, &start))
			continue;
		function.start = start;
		if (jit_array__push(&image->functions, function))
			return -ENOMEM;
	}
	return 0;
}

int jit_image_file__open(struct jit_image_file *image, const char *path, const char *build_id)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	int err = 0;

	*image = (struct jit_image_file){ .elf = jit_elf__find(path, build_id) };
	if (!image->elf)
		return -ENOENT;
	image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	while (!err && image->dwarf &&
	       !dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &die, NULL))
		err = index_unit(image, &die);
	return err ?: jit_array__sort(&image->functions, start);
}

void jit_image_file__close(struct jit_image_file *image)
{
	jit_array__free(&image->functions);
	dwarf_end(image->dwarf);
	elf_end(image->elf);
	memset(image, 0, sizeof(*image));
}

/* Moves @scope to the call inlined into it at @address, if there is one. */
static bool enter_call(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope)) {
		if (dwarf_tag(scope) == DW_TAG_inlined_subroutine &&
		    dwarf_haspc(scope, address) > 0)
			return true;
	}
	return false;
}

size_t jit_image_file__inlines(const struct jit_image_file *image, uint64_t address,
			       const char **names, size_t room)
{
	size_t before = jit_array__count_up_to(&image->functions, start, address), count = 0;
	Dwarf_Die scope;

	if (!before)
		return 0;
	scope = image->functions.at[before - 1].die;
	while (count < room && enter_call(&scope, address))
		names[count++] = dwarf_diename(&scope) ?: "[unknown]";
	return count;
}
