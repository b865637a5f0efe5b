// SPDX-License-Identifier: GPL-2.0
#include "interpreters.h"

#include <gelf.h>
#include <inttypes.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/proc.h"

struct search {
	struct jit_interpreters *all;
	struct jit_interpreter *found;
	const struct jit_runtime *seen;
};

struct jit_interpreters *jit_interpreters__new(void)
{
	struct jit_interpreters *all = calloc(1, sizeof(*all));

	if (all)
		pthread_rwlock_init(&all->lock, NULL);
	elf_version(EV_CURRENT);
	return all;
}

void jit_interpreters__delete(struct jit_interpreters *all)
{
	if (!all)
		return;
	pthread_rwlock_destroy(&all->lock);
	jit_array__free(&all->list);
	jit_array__free(&all->files);
	jit_remote__free(&all->memory);
	free(all);
}

/* An upgrade may have replaced the file. Only root may open a mapping, but anyone the program. */
static int open_mapped(uint32_t pid, const struct jit_pid_mapping *mapping)
{
	char path[PATH_MAX], program[PATH_MAX] = "";

	if (!mapping->is_deleted)
		return jit_path(path, "/proc/%u/root%s", pid, mapping->path) ? jit_open_regular(path) : -1;
	jit_path(path, "/proc/%u/exe", pid);
	if (readlink(path, program, sizeof(program) - 1) < 0 ||
	    !jit_str__starts(jit_str(program), mapping->path))
		jit_path(path, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end);
	return jit_open_regular(path);
}

static uint64_t first_address(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			return segment.p_vaddr - segment.p_offset;
	}
	return 0;
}

static void read_symbols(Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
			 const char *const *wanted, struct jit_exports *exports)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		for (size_t k = 0; name && symbol.st_shndx != SHN_UNDEF && wanted[k]; k++) {
			if (!strcmp(name, wanted[k]))
				exports->offsets[k] = symbol.st_value - first_address(elf);
		}
	}
}

static struct jit_exports exports_of(struct jit_interpreters *all, uint32_t pid,
				     const struct jit_pid_mapping *mapping, const char *const *wanted)
{
	struct jit_exports exports = { mapping->device, mapping->inode, { 0 } };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf *elf;
	int fd;

	jit_array__for_each(file, &all->files) {
		if (file->device == exports.device && file->inode == exports.inode)
			return *file;
	}
	fd = open_mapped(pid, mapping);
	if (fd < 0)
		return exports;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while (gelf_getclass(elf) == ELFCLASS64 && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
			read_symbols(elf, section, &header, wanted, &exports);
	}
	elf_end(elf);
	close(fd);
	/* The list only saves time. */
	if (jit_array__reserve(&all->files, 1))
		all->files.at[all->files.count++] = exports;
	return exports;
}

/* The program may be a stub of the same name as the library that has the interpreter. */
static bool search_mapping(void *context, const struct jit_pid_mapping *mapping)
{
	const struct jit_runtime *runtime = mapping->offset ? NULL :
					    jit_runtime__by_file(jit_str(mapping->path));
	struct search *search = context;
	struct jit_interpreter *found = search->found;
	struct jit_exports exports;

	if (!runtime || !runtime->frame_reader)
		return true;
	search->seen = runtime;
	exports = exports_of(search->all, found->pid, mapping, runtime->frame_reader->symbols);
	if (!exports.offsets[0])
		return true;
	for (size_t i = 0; i < JIT_MAX_READER_SYMBOLS; i++)
		found->symbols[i] = exports.offsets[i] ? mapping->start + exports.offsets[i] : 0;
	found->reader = runtime->frame_reader;
	return false;
}

static const struct jit_runtime *find_symbols(struct jit_interpreters *all, struct jit_interpreter *found)
{
	struct search search = { all, found, NULL };

	jit_pid__each_mapping((pid_t)found->pid, search_mapping, &search);
	return search.seen;
}

static struct jit_interpreter *entry_of(const struct jit_interpreters *all, uint32_t pid)
{
	jit_array__for_each(entry, &all->list) {
		if (entry->pid == pid)
			return entry;
	}
	return NULL;
}

/* Drops what is listed for @pid, and lists @found in its place unless that is NULL. */
static bool replace(struct jit_interpreters *all, uint32_t pid, const struct jit_interpreter *found)
{
	struct jit_interpreter *entry = entry_of(all, pid);
	int err = 0;

	pthread_rwlock_wrlock(&all->lock);
	if (entry)
		*entry = all->list.at[--all->list.count];
	if (found)
		err = jit_array__push(&all->list, *found);
	pthread_rwlock_unlock(&all->lock);
	return !err;
}

struct jit_finding jit_interpreters__examine(struct jit_interpreters *all, uint32_t pid)
{
	struct jit_interpreter found = { .pid = pid, .serial = ++all->serials };
	struct jit_finding finding = { find_symbols(all, &found), "its file does not export what we need" };

	if (found.reader) {
		all->memory.cause = 0;
		jit_remote__begin(&all->memory, pid);
		finding.objection = found.reader->examine(&found, &all->memory);
		if (all->memory.failed)
			finding.objection = all->memory.cause == EPERM ?
				"we may not read its memory: see /proc/sys/kernel/yama/ptrace_scope" :
				"its memory cannot be read";
	}
	if (!replace(all, pid, finding.objection ? NULL : &found))
		finding.objection = "memory ran out";
	return finding;
}

void jit_interpreters__prune(struct jit_interpreters *all)
{
	for (uint32_t i = all->list.count; i--;) {
		if (kill((pid_t)all->list.at[i].pid, 0) && errno == ESRCH)
			replace(all, all->list.at[i].pid, NULL);
	}
}

bool jit_interpreters__find(struct jit_interpreters *all, uint32_t pid, struct jit_interpreter *found)
{
	const struct jit_interpreter *entry;

	pthread_rwlock_rdlock(&all->lock);
	entry = entry_of(all, pid);
	if (entry && found)
		*found = *entry;
	pthread_rwlock_unlock(&all->lock);
	return entry;
}
