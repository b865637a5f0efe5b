// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "jitdump.h"
#include "opagent.h"
#include "table.h"

/* Lines name their code by the pointer that it was read from, which need not be its address. */
static struct {
	pthread_mutex_t lock;
	unsigned int users;
	struct jitdump_table *by_pointer;	/* the value is the address */
	struct jitdump_table *by_address;	/* the value is the key in @by_pointer */
} agent = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint64_t pointer_key(const void *code)
{
	return code ? (uintptr_t)code : UINT64_MAX;
}

static int status(int err)
{
	if (err)
		errno = -err;
	return err ? -1 : 0;
}

static void lock(void)
{
	pthread_mutex_lock(&agent.lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&agent.lock);
}

static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(lock, unlock, unlock);
}

op_agent_t op_open_agent(void)
{
	struct jitdump *dump;

	if (status(jitdump_open(&dump, NULL)))
		return NULL;
	lock();
	agent.users++;
	unlock();
	return dump;
}

int op_close_agent(op_agent_t handle)
{
	if (!handle)
		return status(-EINVAL);
	lock();
	if (!--agent.users) {
		jitdump_table__free(agent.by_pointer);
		jitdump_table__free(agent.by_address);
		agent.by_pointer = NULL;
		agent.by_address = NULL;
	}
	unlock();
	return status(jitdump_close(handle));
}

static void forget(uint64_t address)
{
	struct jitdump_entry *code = jitdump_table__find(agent.by_address, address), *pointer;

	if (!code)
		return;
	pointer = jitdump_table__find(agent.by_pointer, code->value);
	if (pointer && pointer->value == address)
		jitdump_table__remove(agent.by_pointer, pointer);
	jitdump_table__remove(agent.by_address, code);
}

static int remember(uint64_t key, uint64_t address, uint32_t size)
{
	if (jitdump_table__reserve(&agent.by_pointer) || jitdump_table__reserve(&agent.by_address))
		return -ENOMEM;
	jitdump_table__set(agent.by_pointer,
			   &(struct jitdump_entry){ .key = key, .value = address, .size = size });
	jitdump_table__set(agent.by_address,
			   &(struct jitdump_entry){ .key = address, .value = key, .size = size });
	return 0;
}

int op_write_native_code(op_agent_t handle, char const *name, uint64_t vma, void const *code,
			 unsigned int size)
{
	const struct jitdump_code load = {
		.struct_size = sizeof(load),
		.name = name,
		.address = vma,
		.size = size,
		.bytes = code,
	};
	int err;

	/* OProfile takes empty functions, which no sample can be in. */
	if (handle && name && !size)
		return 0;
	err = jitdump_load(handle, &load);
	if (err)
		return status(err);
	lock();
	forget(vma);
	err = remember(pointer_key(code), vma, size);
	unlock();
	return status(err);
}

/* The column holds a row's place in the caller's list while sorting, to keep equal rows' order. */
static int by_offset(const void *left, const void *right)
{
	const struct jitdump_line *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset > b->offset ? 1 : -1;
	return (a->column > b->column) - (a->column < b->column);
}

static int add_lines(struct jitdump *dump, const struct jitdump_entry *code, size_t nr_entries,
		     const struct debug_line_info *entries)
{
	struct jitdump_line *lines = calloc(nr_entries, sizeof(*lines));
	size_t count = 0;
	int err;

	if (!lines)
		return -ENOMEM;
	for (size_t i = 0; i < nr_entries; i++) {
		uint64_t offset = entries[i].vma - code->value;

		if (offset >= code->size)
			continue;
		lines[count++] = (struct jitdump_line){
			.offset = offset,
			.line = entries[i].lineno,
			.column = i,
			.file = entries[i].filename ? entries[i].filename : "",
		};
	}
	qsort(lines, count, sizeof(*lines), by_offset);
	for (size_t i = 0; i < count; i++)
		lines[i].column = 0;
	err = jitdump_add_lines(dump, code->value, lines, count);
	free(lines);
	return err;
}

int op_write_debug_line_info(op_agent_t handle, void const *code, size_t nr_entries,
			     struct debug_line_info const *entries)
{
	struct jitdump_entry *found, copy = { 0 };

	if (!handle || (nr_entries && !entries))
		return status(-EINVAL);
	if (!nr_entries)
		return 0;
	lock();
	/* Without a pointer, threads' code is told apart by where its lines start. */
	found = code ? NULL : jitdump_table__find(agent.by_address, entries[0].vma);
	if (found) {
		copy = (struct jitdump_entry){ .value = found->key, .size = found->size };
	} else {
		found = jitdump_table__find(agent.by_pointer, pointer_key(code));
		if (found)
			copy = *found;
	}
	unlock();
	/* OProfile ignores lines for code that it was not told of, and unloads of such code. */
	return copy.size ? status(add_lines(handle, &copy, nr_entries, entries)) : 0;
}

int op_unload_native_code(op_agent_t handle, uint64_t vma)
{
	int err;

	if (!handle)
		return status(-EINVAL);
	lock();
	forget(vma);
	unlock();
	err = jitdump_unload(handle, vma);
	return status(err == -ENOENT ? 0 : err);
}

int op_major_version(void)
{
	return 1;
}

int op_minor_version(void)
{
	return 0;
}
