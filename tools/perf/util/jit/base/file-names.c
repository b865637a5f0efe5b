// SPDX-License-Identifier: GPL-2.0
#include "file-names.h"

#include <ctype.h>
#include <stdlib.h>

#include "buf.h"
#include "file.h"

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

static bool has_pid(const char *path, const char *prefix, const char *suffix, uint32_t *pid)
{
	const char *rest = after_number(jit_path__name(jit_str(path)).data, prefix, pid);

	return rest && !strcmp(rest, suffix);
}

bool jit_path__is_dump(const char *path, uint32_t *pid)
{
	return has_pid(path, "jit-", ".dump", pid);
}

bool jit_path__is_map(const char *path, uint32_t *pid)
{
	return has_pid(path, "perf-", ".map", pid);
}

bool jit_path__is_image(const char *path)
{
	const char *name = jit_path__name(jit_str(path)).data, *rest;
	uint32_t number;

	rest = after_number(name, "jit-", &number);
	if (!rest)
		rest = after_number(name, "jitted-", &number);
	rest = after_number(rest, "-", &number);
	return rest && !strcmp(rest, ".so");
}

char *jit_path__images_folder(const char *recording)
{
	struct jit_buf path = { 0 };
	int size = strlen(recording);

	/* A recording that is a folder may be named with slashes at its end. */
	while (size > 1 && recording[size - 1] == '/')
		size--;
	jit_buf__printf(&path, "%.*s.jit", size, recording);
	return (char *)path.data;
}
