// SPDX-License-Identifier: GPL-2.0
#include "inner.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define Elf_Dyn ElfW(Dyn)
#define Elf_Phdr ElfW(Phdr)
#define Elf_Verdaux ElfW(Verdaux)
#define Elf_Verdef ElfW(Verdef)

/* The start of the line that the runtime is yet to print, or NULL. */
static const char *banner;

static void call_parsers(const char *const *rule)
{
	char name[NAME_MAX];

	for (const char *rest = rule[JIT_RULE_PARSERS]; *rest; rest += strspn(rest, " ")) {
		int size = (int)strcspn(rest, " ");
		bool (*parse)(const char *option);

		snprintf(name, sizeof(name), "%.*s", size, rest);
		rest += size;
		parse = dlsym(RTLD_DEFAULT, name);
		if (parse && parse(rule[JIT_RULE_OPTION]) && rule[JIT_RULE_BANNER][0])
			banner = rule[JIT_RULE_BANNER];
	}
}

bool jit_inner__is_banner(const void *data, size_t size)
{
	const char *start = banner, *text = data;

	if (!start || size <= strlen(start) || memcmp(text, start, strlen(start)) ||
	    memchr(text, '\n', size) != text + size - 1)
		return false;
	banner = NULL;
	return true;
}

/* The first object is the program. */
static int take_program(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *program)
{
	*(struct dl_phdr_info *)program = (struct dl_phdr_info){
		.dlpi_addr = info->dlpi_addr, .dlpi_phdr = info->dlpi_phdr,
		.dlpi_phnum = info->dlpi_phnum,
	};
	return 1;
}

/* The address that the program's dynamic section gives for @tag, or NULL. */
static const char *find_dynamic(const struct dl_phdr_info *program, long tag)
{
	const Elf_Dyn *entry = NULL;

	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		if (program->dlpi_phdr[i].p_type == PT_DYNAMIC)
			entry = (const void *)(program->dlpi_addr + program->dlpi_phdr[i].p_vaddr);
	}
	for (; entry && entry->d_tag != DT_NULL; entry++) {
		uintptr_t address = entry->d_un.d_ptr;

		/* glibc relocates some of the entries, and musl none. */
		if (entry->d_tag == tag)
			return (const char *)(address < program->dlpi_addr ? program->dlpi_addr + address :
									     address);
	}
	return NULL;
}

static bool defines_version(const struct dl_phdr_info *program, const char *prefix)
{
	const char *at = find_dynamic(program, DT_VERDEF), *names = find_dynamic(program, DT_STRTAB);

	while (at && names) {
		const Elf_Verdef *version = (const void *)at;
		const Elf_Verdaux *first = (const void *)(at + version->vd_aux);

		if (!strncmp(names + first->vda_name, prefix, strlen(prefix)))
			return true;
		at = version->vd_next ? at + version->vd_next : NULL;
	}
	return false;
}

static bool has_constant(const struct dl_phdr_info *program, const char *text)
{
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const Elf_Phdr *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
		    memmem((const void *)(program->dlpi_addr + segment->p_vaddr), segment->p_filesz, text,
			   strlen(text) + 1))
			return true;
	}
	return false;
}

/* Gives the @name in the rule's setting, and returns its value; or NULL if it has none. */
static const char *split_setting(const char *const *rule, char name[NAME_MAX])
{
	const char *setting = rule[JIT_RULE_SETTING], *equals = strchr(setting, '=');

	if (!equals)
		return NULL;
	snprintf(name, NAME_MAX, "%.*s", (int)(equals - setting), setting);
	return equals + 1;
}

bool jit_inner__is_asked_for(const char *const rule[JIT_RULE_FIELDS])
{
	char name[NAME_MAX];
	const char *ours = split_setting(rule, name), *value = ours ? getenv(name) : NULL;

	return value && strcmp(value, ours);
}

static void apply_setting(const char *const *rule)
{
	struct dl_phdr_info program = { 0 };
	char name[NAME_MAX];
	const char *ours = split_setting(rule, name);

	if (!ours)
		return;
	dl_iterate_phdr(take_program, &program);
	if (!defines_version(&program, rule[JIT_RULE_VERSION]))
		return;
	/* A parent of another build may have passed the setting on. */
	if (has_constant(&program, rule[JIT_RULE_OPTION]))
		setenv(name, ours, true);
	else
		unsetenv(name);
}

void jit_inner__switch_on(const char *const rule[JIT_RULE_FIELDS])
{
	call_parsers(rule);
	apply_setting(rule);
}
