// SPDX-License-Identifier: GPL-2.0
#include "process.h"

#include <sys/mman.h>

#include "doubts.h"

#define LARGE_PAGE (2 << 20)

enum jit_backing jit_backing(const char *name, uint32_t flags)
{
	static const char *const memory[] = {
		"//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "/dev/shm/",
		"/dev/ashmem", "[anon", "[heap]", "[stack", "[jit",
	};
	struct jit_str text = jit_str(name);

	if (jit_path__is_image(name))
		return JIT_BACKING_IMAGE;
	for (size_t i = 0; i < JIT_COUNT(memory); i++) {
		if (jit_str__starts(text, memory[i]))
			return JIT_BACKING_MEMORY;
	}
	/* A runtime without memfd maps an unlinked file twice, to write and to execute. */
	if (!text.size || ((flags & MAP_SHARED) && jit_str__ends(text, " (deleted)")))
		return JIT_BACKING_MEMORY;
	return JIT_BACKING_FILE;
}

static struct jit_process *latest(const struct jit_processes *all, uint32_t pid)
{
	uint32_t number = jit_table__get(&all->latest_by_pid, pid);

	return number == JIT_NONE ? NULL : all->list.at[number];
}

static struct jit_process *start(struct jit_processes *all, uint32_t pid, uint64_t time)
{
	struct jit_process *process = calloc(1, sizeof(*process)), *earlier = latest(all, pid);

	if (!process || jit_array__push(&all->list, process)) {
		free(process);
		return NULL;
	}
	process->pid = pid;
	process->number = all->list.count - 1;
	process->started = time;
	process->ended = process->replaced = process->first_fork = JIT_NEVER;
	process->earlier = earlier;
	if (earlier) {
		struct jit_process *far = earlier->far_earlier;
		bool joins = far && far->leap == earlier->leap;

		/* Two leaps of one length make a longer one, as in skew binary numbers. */
		process->far_earlier = joins ? far->far_earlier : earlier;
		process->leap = joins ? 2 * earlier->leap + 1 : 1;
		earlier->replaced = time;
		earlier->ended = jit_min(earlier->ended, time);
	}
	return jit_table__set(&all->latest_by_pid, pid, process->number) ? NULL : process;
}

int jit_processes__fork(struct jit_processes *all, uint32_t pid, uint32_t parent, uint64_t time)
{
	struct jit_process *from = latest(all, parent), *child = start(all, pid, time);

	if (!child)
		return -ENOMEM;
	child->parent = from;
	if (from) {
		from->first_fork = jit_min(from->first_fork, time);
		memcpy(child->comm, from->comm, sizeof(child->comm));
		child->has_code_memory = from->has_code_memory;
	}
	return 0;
}

int jit_processes__name(struct jit_processes *all, uint32_t pid, const char *comm, bool is_exec,
			uint64_t time)
{
	struct jit_process *process = is_exec ? NULL : latest(all, pid);

	if (!process)
		process = start(all, pid, is_exec ? time : 0);
	if (!process)
		return -ENOMEM;
	process->is_exec |= is_exec;
	snprintf(process->comm, sizeof(process->comm), "%s", comm);
	return 0;
}

int jit_processes__map(struct jit_processes *all, uint32_t pid, const struct jit_mapping *mapping)
{
	struct jit_process *process = latest(all, pid);

	if (!process)
		process = start(all, pid, 0);
	if (!process)
		return -ENOMEM;
	process->is_injected |= mapping->backing == JIT_BACKING_IMAGE;
	process->has_code_memory |= mapping->backing == JIT_BACKING_MEMORY &&
				    (mapping->prot & PROT_EXEC);
	return jit_array__push(&process->mappings, *mapping);
}

void jit_processes__leave(struct jit_processes *all, uint32_t pid, uint32_t tid, uint64_t time)
{
	struct jit_process *process = latest(all, pid);

	/* Other threads may outlive the first. */
	if (process && (tid == pid || process->ended != JIT_NEVER))
		process->ended = time;
}

/* The file's code at @addr, if @mapping was laid over it or beside it. */
static const struct jit_mapping *code_before(const struct jit_process *process, uint64_t addr,
					     const struct jit_mapping *mapping)
{
	const struct jit_mapping *before = mapping;

	/* The copy is first mapped writable, and each change of that is recorded as a mapping. */
	for (int changes = 0; changes < 4 && before && before->backing == JIT_BACKING_MEMORY; changes++)
		before = jit_strata__below(&process->mapping_strata, addr, before);
	return before && before->backing == JIT_BACKING_FILE && (before->prot & PROT_EXEC) ? before :
											     NULL;
}

static bool are_one_file(const struct jit_mapping *a, const struct jit_mapping *b)
{
	return a && b && jit_mapping__base(a) == jit_mapping__base(b) && !strcmp(a->name, b->name);
}

/*
 * To run from large pages, a program copies its code to anonymous memory at the same address.
 * Returns the file that @mapping is such a copy of, or NULL. The recording does not show an unload,
 * so a library that lay there might be gone. Only a program or a runtime's own library counts.
 */
static const struct jit_mapping *original_of(const struct jit_process *process,
					     const struct jit_mapping *mapping)
{
	uint64_t start = mapping->layer.start, end = mapping->layer.end;
	const struct jit_mapping *file;
	struct jit_cell cell = JIT_EVERYWHERE;

	if (mapping->backing != JIT_BACKING_MEMORY || !(mapping->prot & PROT_EXEC) ||
	    (start | end) % LARGE_PAGE)
		return NULL;
	file = code_before(process, start, mapping);
	if (!are_one_file(file, code_before(process, end - 1, mapping))) {
		/* Of a process that was running already, only the file's code on both sides is listed. */
		file = code_before(process, start - 1, mapping);
		if (!are_one_file(file, jit_process__mapping(process, end, mapping->layer.time, &cell)))
			return NULL;
	}
	jit_array__for_each(first, &process->mappings) {
		if (first->backing != JIT_BACKING_FILE)
			continue;
		if (strcmp(first->name, file->name) && !jit_runtime__by_file(jit_str(file->name)))
			return NULL;
		break;
	}
	return file;
}

static int restore_copied_code(struct jit_process *process)
{
	jit_array__for_each(mapping, &process->mappings) {
		const struct jit_mapping *file = original_of(process, mapping);
		struct jit_mapping copy;

		if (!file)
			continue;
		copy = *file;
		copy.name = strdup(file->name);
		if (!copy.name)
			return -ENOMEM;
		copy.layer = mapping->layer;
		copy.pgoff = mapping->layer.start - jit_mapping__base(file);
		copy.seq = mapping->seq;
		copy.is_copy = true;
		free(mapping->name);
		*mapping = copy;
	}
	return 0;
}

int jit_processes__index(struct jit_processes *all)
{
	int err = 0;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		struct jit_process *process = all->list.at[i];

		err = jit_strata__build_array(&process->mapping_strata, &process->mappings);
		if (!err)
			err = restore_copied_code(process);
	}
	return err;
}

static void free_placements(struct jit_placements *placements)
{
	jit_array__free(&placements->list);
	jit_strata__free(&placements->strata);
}

void jit_processes__free(struct jit_processes *all)
{
	for (uint32_t i = 0; i < all->list.count; i++) {
		struct jit_process *process = all->list.at[i];

		jit_array__for_each(mapping, &process->mappings)
			free(mapping->name);
		jit_array__free(&process->mappings);
		jit_strata__free(&process->mapping_strata);
		free_placements(&process->loaded);
		free_placements(&process->listed);
		jit_array__free(&process->listed_whole);
		jit_array__free(&process->arrivals);
		jit_doubts__delete(process->doubts);
		jit_array__free(&process->notes);
		free(process);
	}
	jit_array__free(&all->list);
	jit_table__free(&all->latest_by_pid);
}

struct jit_process *jit_processes__find(const struct jit_processes *all, uint32_t pid,
					uint64_t time)
{
	struct jit_process *process = latest(all, pid);

	while (process && process->started > time) {
		struct jit_process *far = process->far_earlier;

		process = far && far->started > time ? far : process->earlier;
	}
	return process;
}

const struct jit_mapping *jit_process__mapping(const struct jit_process *process, uint64_t addr,
					       uint64_t time, struct jit_cell *cell)
{
	const struct jit_mapping *mapping = jit_strata__top(&process->mapping_strata, addr, time, cell);

	/* What a child inherited does not change, so only the addresses narrow the cell. */
	for (; !mapping && process->parent; process = process->parent) {
		struct jit_cell at_fork = *cell;

		mapping = jit_strata__top(&process->parent->mapping_strata, addr, process->started,
					  &at_fork);
		cell->start = at_fork.start;
		cell->end = at_fork.end;
	}
	return mapping;
}

const struct jit_runtime *jit_process__runtime(const struct jit_process *process)
{
	const struct jit_runtime *runtime = NULL;

	for (uint32_t i = 0; i < process->mappings.count && !runtime; i++)
		runtime = jit_runtime__by_file(jit_str(process->mappings.at[i].name));
	return runtime;
}
