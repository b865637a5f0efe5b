// SPDX-License-Identifier: GPL-2.0
#include "roles.h"

#include <fnmatch.h>

#include "file.h"

static const char *const system_files[] = {
	"libc.so*", "libc-[0-9]*.so", "libc.musl-*", "libm.so*", "libm-[0-9]*.so", "ld-*.so*",
	"libpthread*", "libdl.so*", "librt.so*", "libstdc++.so*", "libc++*.so*", "libgcc_s.so*",
	"libjemalloc.so*", "libtcmalloc*", "libmimalloc.so*", "libperf-jit-logs.so", "\\[v*", NULL,
};

static const char *const start_up[] = {
	"_start", "__libc_start_*", "start_thread", "thread_start", "*clone", "*clone3",
	"_dl_start*", NULL,
};

static bool matches(const char *text, const char *const *patterns)
{
	while (patterns && *patterns && fnmatch(*patterns, text, 0))
		patterns++;
	return patterns && *patterns;
}

enum jit_role jit_role__of_logged(const char *spelling, const struct jit_runtime *host)
{
	struct jit_name name = jit_name__parse(jit_str(spelling));

	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if ((*row)->roles && matches(spelling, (*row)->roles->plumbing))
			return JIT_ROLE_RUNTIME;
		if ((*row)->roles && matches(spelling, (*row)->roles->methods))
			return JIT_ROLE_OWN;
	}
	if (host && host->roles && host->roles->syntax && !matches(spelling, host->roles->syntax))
		return jit_name__is_interpreter(jit_str(spelling)) ? JIT_ROLE_INTERPRETER :
								     JIT_ROLE_GLUE;
	/* A name with a tier is a function that the interpreter runs, and no part of it. */
	if (name.tier != JIT_TIER_UNKNOWN)
		return JIT_ROLE_OWN;
	if (jit_name__is_interpreter(jit_str(spelling)))
		return JIT_ROLE_INTERPRETER;
	return jit_name__is_stub(jit_str(spelling)) ? JIT_ROLE_GLUE : JIT_ROLE_OWN;
}

static const struct jit_runtime *find_owner(const char *function, const char *file)
{
	const struct jit_runtime *owner = jit_runtime__by_file(jit_str(file));

	for (const struct jit_runtime *const *row = jit_runtimes; *row && !owner; row++) {
		const struct jit_roles *roles = (*row)->roles;

		if (roles && (matches(file, roles->files) || matches(function, roles->functions)))
			owner = *row;
	}
	return owner;
}

enum jit_role jit_role__of_native(const char *function, const char *path,
				  const struct jit_runtime *host)
{
	const char *file = jit_path__name(jit_str(path)).data;
	const struct jit_runtime *owner;

	if (jit_name__is_interpreter(jit_str(function)))
		return JIT_ROLE_INTERPRETER;
	if (matches(file, system_files))
		return matches(function, start_up) ? JIT_ROLE_RUNTIME : JIT_ROLE_SYSTEM;
	owner = find_owner(function, file);
	if (owner && owner->roles && matches(function, owner->roles->collector))
		return JIT_ROLE_COLLECTOR;
	if (owner && owner->roles && matches(function, owner->roles->compiler))
		return JIT_ROLE_COMPILER;
	/* The main() of a process that has a runtime is a launcher's, as a rule. */
	if (owner || !strcmp(function, "_start") || (host && !strcmp(function, "main")))
		return JIT_ROLE_RUNTIME;
	if (strstr(file, ".so") || jit_str__ends(jit_str(file), ".node"))
		return JIT_ROLE_LIBRARY;
	return JIT_ROLE_OWN;
}

enum jit_role jit_role__of_thread(const char *name)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if ((*row)->roles && matches(name, (*row)->roles->collector_threads))
			return JIT_ROLE_COLLECTOR;
		if ((*row)->roles && matches(name, (*row)->roles->compiler_threads))
			return JIT_ROLE_COMPILER;
	}
	return JIT_ROLE_RUNTIME;
}
