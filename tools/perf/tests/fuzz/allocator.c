// SPDX-License-Identifier: GPL-2.0
/* The sanitizers call these before they are ready, so this file is built without them. */
#include "allocator.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The function that we hide: ASan's where that is linked in, else glibc's. */
#define DECLARE_HIDDEN(name) \
	__typeof__(name) __libc_##name, __interceptor_##name __attribute__((weak))
#define HIDDEN(name) (__interceptor_##name ?: __libc_##name)

DECLARE_HIDDEN(malloc);
DECLARE_HIDDEN(calloc);
DECLARE_HIDDEN(realloc);
DECLARE_HIDDEN(free);

struct jit_allocator jit_allocator;

static bool fails(void)
{
	long call = ++jit_allocator.calls, failing = jit_allocator.failing_call;

	if (!failing || call < failing || (call > failing && !jit_allocator.keeps_failing))
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block)
{
	jit_allocator.blocks += !!block;
	return block;
}

void *malloc(size_t size)
{
	return fails() ? NULL : counted(HIDDEN(malloc)(size));
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : counted(HIDDEN(calloc)(count, size));
}

void *realloc(void *block, size_t size)
{
	if (!block)
		return malloc(size);
	return fails() ? NULL : HIDDEN(realloc)(block, size);
}

void free(void *block)
{
	jit_allocator.blocks -= !!block;
	HIDDEN(free)(block);
}

/* ASan's versions of the rest would not go through malloc(). */

void *reallocarray(void *block, size_t count, size_t size)
{
	return size && count > SIZE_MAX / size ? NULL : realloc(block, count * size ?: 1);
}

char *strndup(const char *text, size_t most)
{
	size_t size = strnlen(text, most);
	char *copy = calloc(size + 1, 1);

	return copy ? memcpy(copy, text, size) : NULL;
}

char *strdup(const char *text)
{
	return strndup(text, strlen(text));
}
