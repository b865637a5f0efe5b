// SPDX-License-Identifier: GPL-2.0
#include "vm.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An array of entries that ends at one with no type. The JVM exports where their fields are. */
struct table {
	const char *array, *entry;
};

static const struct table field_table = { "gHotSpotVMStructs", "gHotSpotVMStructEntry" };
static const struct table type_table = { "gHotSpotVMTypes", "gHotSpotVMTypeEntry" };

static void *library;

void jit_vm__open(jvmtiEnv *jvmti)
{
	Dl_info found;

	if (!library && dladdr((const void *)(*jvmti)->GetVersionNumber, &found))
		library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void *jit_vm__symbol(const char *name)
{
	return library ? dlsym(library, name) : NULL;
}

/* Gives the number that the JVM exports about the entries of @table, such as their "ArrayStride". */
static bool get_number(const struct table *table, const char *what, uint64_t *number)
{
	const uint64_t *found;
	char name[80];

	snprintf(name, sizeof(name), "%s%s", table->entry, what);
	found = jit_vm__symbol(name);
	if (found)
		*number = *found;
	return found;
}

static bool is_listed(const char *list, const char *word)
{
	size_t size = strlen(word);

	for (const char *at = list; *at; at += strspn(at, " ")) {
		size_t listed = strcspn(at, " ");

		if (listed == size && !memcmp(at, word, size))
			return true;
		at += listed;
	}
	return false;
}

/* The address of the entry for one of @types, and for its @field unless that is NULL; or 0. */
static uintptr_t find_entry(const struct table *table, const char *types, const char *field)
{
	const uintptr_t *first = jit_vm__symbol(table->array);
	uint64_t stride, type_at, field_at = 0;

	if (!first || !*first || !get_number(table, "ArrayStride", &stride) || !stride ||
	    !get_number(table, "TypeNameOffset", &type_at) ||
	    (field && !get_number(table, "FieldNameOffset", &field_at)))
		return 0;
	for (uintptr_t entry = *first; jit_vm__pointer(entry + type_at); entry += stride) {
		const char *type = (const char *)jit_vm__pointer(entry + type_at);
		const char *name = field ? (const char *)jit_vm__pointer(entry + field_at) : NULL;

		if ((!field || (name && !strcmp(name, field))) && is_listed(types, type))
			return entry;
	}
	return 0;
}

/* Copies the member of @entry whose offset the JVM exports as @what. */
static bool get_member(const struct table *table, uintptr_t entry, const char *what, void *value,
		       size_t size)
{
	uint64_t offset;

	if (!entry || !get_number(table, what, &offset))
		return false;
	memcpy(value, (const void *)(uintptr_t)(entry + offset), size);
	return true;
}

bool jit_vm__field(const char *types, const char *name, uintptr_t *place)
{
	uintptr_t entry = find_entry(&field_table, types, name);
	int32_t is_static;
	uint64_t offset;

	if (!get_member(&field_table, entry, "IsStaticOffset", &is_static, sizeof(is_static)))
		return false;
	if (is_static)
		return get_member(&field_table, entry, "AddressOffset", place, sizeof(*place));
	if (!get_member(&field_table, entry, "OffsetOffset", &offset, sizeof(offset)))
		return false;
	*place = offset;
	return true;
}

bool jit_vm__size(const char *types, size_t *size)
{
	uint64_t found;

	if (!get_member(&type_table, find_entry(&type_table, types, NULL), "SizeOffset", &found,
			sizeof(found)))
		return false;
	*size = found;
	return true;
}

bool jit_vm__integer(const char *types, const char *name, uintptr_t *place, size_t *size)
{
	const char *type;

	return jit_vm__field(types, name, place) &&
	       get_member(&field_table, find_entry(&field_table, types, name), "TypeStringOffset",
			  &type, sizeof(type)) &&
	       type && jit_vm__size(type, size) &&
	       (*size == 1 || *size == 2 || *size == 4 || *size == 8);
}

bool jit_vm__has_flag(const char *name)
{
	static const char type[] = "JVMFlag Flag";
	uintptr_t flags, count, name_at, value_at;
	size_t size;

	if (!jit_vm__field(type, "flags", &flags) || !jit_vm__field(type, "numFlags", &count) ||
	    !jit_vm__field(type, "_name", &name_at) || !jit_vm__field(type, "_addr", &value_at) ||
	    !jit_vm__size(type, &size))
		return false;
	for (size_t i = 0; i < jit_vm__pointer(count); i++) {
		uintptr_t flag = jit_vm__pointer(flags) + i * size;
		const char *found = (const char *)jit_vm__pointer(flag + name_at);
		uint8_t value;

		if (found && !strcmp(found, name))
			return jit_vm__peek(jit_vm__pointer(flag + value_at), &value, 1) && value;
	}
	return false;
}

/*
 * Given a bad address, the kernel fails a call where the processor would raise a signal. A pipe
 * works under any sandbox, whereas a seccomp filter may end the process for process_vm_readv().
 */
static bool copy_by_kernel(void *to, const void *from, size_t size)
{
	int ends[2];
	bool done;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return false;
	/* A sanitizer's write() would object to memory that the JVM has just freed. */
	done = syscall(SYS_write, ends[1], from, size) == (long)size &&
	       read(ends[0], to, size) == (ssize_t)size;
	close(ends[0]);
	close(ends[1]);
	return done;
}

bool jit_vm__peek(uintptr_t address, void *data, size_t size)
{
	return copy_by_kernel(data, (const void *)address, size);
}

bool jit_vm__replace(uintptr_t slot, const void *old, const void *replacement)
{
	const void *found;

	/* The kernel stores the value that is there already, to show that the slot is writable. */
	return jit_vm__peek(slot, &found, sizeof(found)) && found == old &&
	       copy_by_kernel((void *)slot, &found, sizeof(found)) &&
	       __atomic_compare_exchange_n((const void **)slot, &found, replacement, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
