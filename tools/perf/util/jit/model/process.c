// SPDX-License-Identifier: GPL-2.0
#include "process.h"

#include <ctype.h>
#include <sys/mman.h>

/* Returns what follows @prefix and a number at the start of @text, or NULL. */
static const char *after_number(const char *text, const char *prefix, uint32_t *number)
{
	char *rest;

	if (!text || !jit_str__starts(jit_str(text), prefix))
		return NULL;
	text += strlen(prefix);
	if (!isdigit((unsigned char)*text))
		return NULL;
	*number = strtoul(text, &rest, 10);
	return rest;
}

bool jit_name_has_pid(const char *path, const char *prefix, const char *suffix, uint32_t *pid)
{
	const char *rest = after_number(jit_path__name(jit_str(path)).data, prefix, pid);

	return rest && !strcmp(rest, suffix);
}

static bool is_image(const char *path)
{
	const char *name = jit_path__name(jit_str(path)).data, *rest;
	uint32_t number;

	rest = after_number(name, "jit-", &number) ?: after_number(name, "jitted-", &number);
	rest = after_number(rest, "-", &number);
	return rest && !strcmp(rest, ".so");
}

enum jit_backing jit_backing(const char *name, uint32_t flags)
{
	static const char *const memory[] = {
		"//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "/dev/shm/",
		"/dev/ashmem", "[anon", "[heap]", "[stack", "[jit",
	};
	struct jit_str text = jit_str(name);

	if (is_image(name))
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
	process->ended = process->replaced = JIT_NEVER;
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
		memcpy(child->comm, from->comm, sizeof(child->comm));
		child->has_code_memory = from->has_code_memory;
	}
	return 0;
}

int jit_processes__name(struct jit_processes *all, uint32_t pid, const char *comm, bool is_exec,
			uint64_t time)
{
	struct jit_process *process = is_exec ? NULL : latest(all, pid);

	process = process ?: start(all, pid, is_exec ? time : 0);
	if (!process)
		return -ENOMEM;
	snprintf(process->comm, sizeof(process->comm), "%s", comm);
	return 0;
}

int jit_processes__map(struct jit_processes *all, uint32_t pid, const struct jit_mapping *mapping)
{
	struct jit_process *process = latest(all, pid) ?: start(all, pid, 0);

	if (!process)
		return -ENOMEM;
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

int jit_processes__index(struct jit_processes *all)
{
	int err = 0;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		struct jit_process *process = all->list.at[i];

		err = jit_strata__build_array(&process->mapping_strata, &process->mappings);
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
