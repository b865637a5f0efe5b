// SPDX-License-Identifier: GPL-2.0
#include "kernel.h"

#include <fcntl.h>
#include <unistd.h>

#define RUNNING_LIST "/proc/kallsyms"
#define READ_SIZE (1 << 16)
/* The last function of the kernel, or of a module, is taken to be no longer than this. */
#define LAST_SYMBOL_SIZE 4096

static struct jit_kernel read_ahead;

/* Files in /proc and /sys state no size, so they can't be mapped. Leaves @text empty on failure. */
static int read_text(struct jit_buf *text, const char *path)
{
	int fd = jit_open_regular(path);
	ssize_t size = fd < 0 ? 0 : 1;

	text->size = 0;
	while (size > 0) {
		uint8_t *room = jit_buf__extend(text, READ_SIZE);

		if (!room)
			break;
		size = read(fd, room, READ_SIZE);
		text->size -= READ_SIZE - (size > 0 ? size : 0);
	}
	if (fd >= 0)
		close(fd);
	jit_buf__u8(text, 0);
	return text->failed ? -ENOMEM : 0;
}

static int running_build_id(struct jit_build_id *id)
{
	struct jit_buf notes = { 0 };
	int err = read_text(&notes, "/sys/kernel/notes");
	struct jit_cursor in = jit_cursor(notes.data, notes.size, false);

	while (!err && jit_cursor__ok(&in)) {
		uint32_t name_size = jit_cursor__u32(&in), size = jit_cursor__u32(&in);
		uint32_t type = jit_cursor__u32(&in);
		const uint8_t *name = jit_cursor__take(&in,
						       jit_round_up(name_size, sizeof(uint32_t)));
		const uint8_t *bytes = jit_cursor__take(&in, jit_round_up(size, sizeof(uint32_t)));

		if (jit_cursor__ok(&in) && type == NT_GNU_BUILD_ID && name_size == sizeof("GNU") &&
		    !memcmp(name, "GNU", sizeof("GNU")))
			*id = jit_build_id(bytes, size);
	}
	jit_buf__free(&notes);
	return err;
}

/* The recording has the address of one symbol, and that symbol's name ends the mapping's. */
static const char *reference_name(const struct jit_kernel *kernel)
{
	return kernel->dso->mapping->name + strlen(JIT_KERNEL);
}

/* A line is "ADDRESS TYPE NAME", and in a module then a tab and "[MODULE]". */
static int add_line(struct jit_kernel *kernel, char *line, uint64_t *reference)
{
	char *type;
	struct jit_symbol symbol = { .start = strtoull(line, &type, 16) };

	if (!symbol.start || type[0] != ' ' || !type[1] || type[2] != ' ')
		return 0;
	symbol.name = type + 3;
	*strchrnul(symbol.name, '\t') = 0;
	if (!*reference && kernel->dso && !strcmp(symbol.name, reference_name(kernel)))
		*reference = symbol.start;
	return strchr("tTwW", type[1]) ? jit_array__push(&kernel->symtab.symbols, symbol) : 0;
}

/* Returns 1 if the list at @path has symbols and they are now ours, 0 or -ENOMEM. */
static int try_list(struct jit_kernel *kernel, const char *path)
{
	uint64_t recorded = kernel->dso ? kernel->dso->mapping->pgoff : 0, reference = 0;
	struct jit_symtab *symtab = &kernel->symtab;
	int err = read_text(&kernel->list, path);
	char *rest = (char *)kernel->list.data, *line;

	while (!err && (line = strsep(&rest, "\n")))
		err = add_line(kernel, line, &reference);
	if (!err)
		err = jit_array__sort(&symtab->symbols, start);
	/* Each boot puts the kernel elsewhere, so a list is of no use without the reference. */
	if (err || (recorded && !reference))
		symtab->symbols.count = 0;
	if (!symtab->symbols.count)
		return err;
	for (uint32_t i = 0; i < symtab->symbols.count; i++) {
		struct jit_symbol *symbol = &symtab->symbols.at[i];

		symbol->end = i + 1 < symtab->symbols.count ? symbol[1].start :
				jit_add_capped(symbol->start, LAST_SYMBOL_SIZE);
	}
	kernel->shift = recorded ? recorded - reference : 0;
	jit_path(kernel->list_path, "%s", path);
	return 1;
}

void jit_kernel__read_ahead(void)
{
	try_list(&read_ahead, RUNNING_LIST);
}

static int try_running_kernel(struct jit_kernel *kernel)
{
	const struct jit_dsos *dsos = kernel->dsos;
	struct jit_build_id running = { "" };
	int found = running_build_id(&running);
	bool is_same = jit_dsos__has_our_release(dsos);

	if (running.hex[0] && kernel->dso->id.hex[0])
		is_same = jit_build_id__matches(&running, &kernel->dso->id);
	if (found || !is_same)
		return found;
	kernel->is_borrowed = read_ahead.symtab.symbols.count;
	if (kernel->is_borrowed) {
		kernel->symtab = read_ahead.symtab;
		return jit_path(kernel->list_path, RUNNING_LIST);
	}
	found = try_list(kernel, RUNNING_LIST);
	kernel->is_hidden = !found;
	return found;
}

/* Returns 1 if the vmlinux at @path is the recorded kernel and is now loaded, 0 or -ENOMEM. */
static int try_vmlinux(struct jit_kernel *kernel, const char *path)
{
	struct jit_dso *dso = kernel->dso;
	Elf *elf = jit_open_elf(path);
	struct jit_build_id id;

	if (!elf)
		return 0;
	id = jit_build_id__of(elf);
	if (!jit_build_id__matches(&id, &dso->id)) {
		elf_end(elf);
		return 0;
	}
	dso->found_at = strdup(path);
	if (jit_dso__load(dso, elf) || !dso->found_at)
		return -ENOMEM;
	/* The reference, _text, is where its first section of code begins. */
	kernel->shift = dso->extents.count ? dso->mapping->pgoff - dso->extents.at->address : 0;
	return 1;
}

static int try_vmlinuxes(struct jit_kernel *kernel)
{
	static const char *const places[][2] = {
		{ "/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
	};
	struct jit_str release = jit_recording__text(&kernel->dsos->analysis->recording,
						     JIT_FEATURE_OSRELEASE);
	char path[PATH_MAX];
	int found = 0;

	if (!kernel->dso->id.hex[0] || strcmp(reference_name(kernel), "_text"))
		return 0;
	if (jit_cache__path(&kernel->dsos->cache, &kernel->dso->id, "elf", path))
		found = try_vmlinux(kernel, path);
	for (size_t i = 0; i < JIT_COUNT(places) && !found; i++) {
		if (jit_path(path, "%s%.*s%s", places[i][0], (int)release.size, release.data,
			     places[i][1]))
			found = try_vmlinux(kernel, path);
	}
	return found;
}

static int find_symbols(struct jit_kernel *kernel)
{
	const struct jit_recording *recording = &kernel->dsos->analysis->recording;
	struct jit_build_id id;
	char path[PATH_MAX];
	int found = 0;

	kernel->dso->was_sought = true;
	if (recording->is_dir && jit_path(path, "%s/kcore_dir/kallsyms", recording->path))
		found = try_list(kernel, path);
	if (!found)
		found = try_running_kernel(kernel);
	/* The other sources are of no known boot, so they need the reference. */
	if (found || !kernel->dso->mapping->pgoff)
		return found;
	id = jit_dsos__cache_id(kernel->dsos, kernel->dso);
	if (jit_cache__path(&kernel->dsos->cache, &id, "kallsyms", path))
		found = try_list(kernel, path);
	if (!found)
		found = try_vmlinuxes(kernel);
	if (found)
		kernel->is_hidden = false;
	return found;
}

static int load(struct jit_kernel *kernel, const struct jit_process *space)
{
	int err = 0;

	kernel->is_loaded = true;
	jit_array__for_each(mapping, &space->mappings) {
		if (!err && !kernel->dso && jit_str__starts(jit_str(mapping->name), JIT_KERNEL))
			err = jit_dsos__get(kernel->dsos, NULL, mapping, &kernel->dso);
	}
	if (!err && kernel->dso)
		err = find_symbols(kernel);
	return err < 0 ? err : 0;
}

/* A module lies elsewhere after each load, so the list only counts if it begins where that did. */
static int find_in_module(struct jit_kernel *kernel, const struct jit_mapping *mapping,
			  struct jit_dso *module, uint64_t address,
			  const struct jit_symbol **symbol)
{
	const struct jit_symbol *first;
	int err;

	/* Modules come and go, so an old list does not hold for them. */
	if (kernel->is_borrowed) {
		kernel->is_borrowed = false;
		memset(&kernel->symtab, 0, sizeof(kernel->symtab));
		if (try_list(kernel, RUNNING_LIST) < 0)
			return -ENOMEM;
	}
	first = jit_symtab__find(&kernel->symtab, mapping->layer.start);
	if (!kernel->shift && first && first->start == mapping->layer.start) {
		*symbol = jit_symtab__find(&kernel->symtab, address);
		return 0;
	}
	err = module->id.hex[0] ? jit_dsos__seek(kernel->dsos, module) : 0;
	*symbol = jit_symtab__find(&module->symtab, address - mapping->layer.start);
	return err;
}

int jit_kernel__find(struct jit_kernel *kernel, uint64_t address, uint64_t time,
		     struct jit_kernel_symbol *found)
{
	const struct jit_process *space =
		jit_processes__find(&kernel->dsos->analysis->sideband.kernel, 0, time);
	const struct jit_symbol *symbol = NULL;
	const struct jit_mapping *mapping;
	int err = space && !kernel->is_loaded ? load(kernel, space) : 0;

	*found = (struct jit_kernel_symbol){ .cell = JIT_EVERYWHERE };
	mapping = space && !err ? jit_process__mapping(space, address, time, &found->cell) : NULL;
	if (!mapping)
		return err;
	if (mapping->backing == JIT_BACKING_MEMORY) {
		found->name = mapping->name;
		return 0;
	}
	err = jit_dsos__get(kernel->dsos, NULL, mapping, &found->dso);
	if (err)
		return err;
	if (found->dso != kernel->dso)
		err = find_in_module(kernel, mapping, found->dso, address, &symbol);
	else if (kernel->list_path[0])
		symbol = jit_symtab__find(&kernel->symtab, address - kernel->shift);
	else
		symbol = jit_symtab__find(&kernel->dso->symtab, address - kernel->shift);
	if (symbol)
		found->name = symbol->name;
	return err;
}

int jit_kernel__list(const struct jit_kernel *kernel, struct jit_buf *text)
{
	int err = read_text(text, kernel->list_path);

	if (!err)
		text->size--;
	return err;
}

void jit_kernel__free(struct jit_kernel *kernel)
{
	if (!kernel->is_borrowed)
		jit_array__free(&kernel->symtab.symbols);
	jit_buf__free(&kernel->list);
}
