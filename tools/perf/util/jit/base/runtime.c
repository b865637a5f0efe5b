// SPDX-License-Identifier: GPL-2.0
#include "runtime.h"

#include <fnmatch.h>

#include "file.h"

/* No interpreter's or stub's name is longer. */
#define MAX_MATCHED_NAME 256

const struct jit_runtime *jit_runtime__by_name(struct jit_str name)
{
	const struct jit_runtime *const *row = jit_runtimes;

	while (*row && !jit_str__equal(name, jit_str((*row)->name)))
		row++;
	return *row;
}

/* Whether @name is @stem, with or without a version such as 3.13t or .so.1. A last * is any text. */
static bool is_version_of(struct jit_str name, const char *stem)
{
	size_t size = strlen(stem);
	const char *rest;

	if (stem[size - 1] == '*')
		return name.size >= size && !memcmp(name.data, stem, size - 1);
	if (!jit_str__starts(name, stem))
		return false;
	if (name.size == size)
		return true;
	rest = name.data + size;
	if (jit_str__starts(name, "lib"))
		return *rest == '.' || (*rest >= '0' && *rest <= '9');
	for (; rest < name.data + name.size; rest++) {
		if (!*rest ||
		    !strchr(rest == name.data + size ? "0123456789" : "0123456789.dt", *rest))
			return false;
	}
	return true;
}

static const struct jit_runtime *find_by_file(struct jit_str path, bool as_guest)
{
	struct jit_str name = jit_path__name(path);

	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		const char *const *file = as_guest ? (*row)->guest_files : (*row)->files;

		for (; file && *file; file++) {
			if (is_version_of(name, *file))
				return *row;
		}
	}
	return NULL;
}

const struct jit_runtime *jit_runtime__by_file(struct jit_str path)
{
	return find_by_file(path, false);
}

const struct jit_runtime *jit_runtime__by_guest_file(struct jit_str path)
{
	return find_by_file(path, true);
}

const struct jit_runtime *jit_runtime__by_dump(const struct jit_dump *dump)
{
	const struct jit_runtime *const *row = jit_runtimes;

	while (*row && !((*row)->wrote && (*row)->wrote(dump)))
		row++;
	return *row;
}

unsigned int jit_runtime__bit(const struct jit_runtime *runtime)
{
	for (unsigned int i = 0; jit_runtimes[i]; i++) {
		if (jit_runtimes[i] == runtime)
			return 1U << i;
	}
	return 0;
}

bool jit_name__is_in_doubt(struct jit_str text)
{
	return jit_str__ends(text, "]") && memmem(text.data, text.size, " [or ", strlen(" [or "));
}

struct jit_name jit_name__parse(struct jit_str text)
{
	struct jit_name name = { .function = text };

	if (jit_name__is_in_doubt(text))
		return name;
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if ((*row)->parse_name && (*row)->parse_name(text, &name))
			break;
	}
	return name;
}

void jit_name__write(const struct jit_name *name, struct jit_buf *out)
{
	if (name->is_anonymous)
		jit_buf__printf(out, "(anonymous)");
	jit_buf__bytes(out, name->function.data, name->function.size);
}

static bool matches_any(struct jit_str text, const char *const *patterns)
{
	char copy[MAX_MATCHED_NAME];

	if (!patterns || !text.size || text.size >= sizeof(copy))
		return false;
	memcpy(copy, text.data, text.size);
	copy[text.size] = 0;
	while (*patterns && fnmatch(*patterns, copy, 0))
		patterns++;
	return *patterns;
}

bool jit_name__is_interpreter(struct jit_str text)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if (matches_any(text, (*row)->interpreter))
			return true;
	}
	return jit_name__parse(text).tier == JIT_TIER_INTERPRETED;
}

bool jit_name__is_stub(struct jit_str text)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if (matches_any(text, (*row)->stubs))
			return true;
	}
	return false;
}

enum jit_tier jit_tier__by_name(struct jit_str name)
{
	static const char *const common[JIT_TIERS] = {
		[JIT_TIER_BASELINE] = "baseline", [JIT_TIER_MIDDLE] = "middle",
		[JIT_TIER_OPTIMIZED] = "optimized",
	};

	for (enum jit_tier tier = JIT_TIER_BASELINE; name.size && tier < JIT_TIERS; tier++) {
		if (jit_str__equal(name, jit_str(common[tier])))
			return tier;
		for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
			if (matches_any(name, (*row)->tiers[tier]))
				return tier;
		}
	}
	return JIT_TIER_UNKNOWN;
}
