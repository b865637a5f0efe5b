/* SPDX-License-Identifier: GPL-2.0 */
/* Which builds of CPython record reads from outside. The preloaded library switches on the others. */
#ifndef JIT_PRELOAD_PYTHON_H
#define JIT_PRELOAD_PYTHON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JIT_PYTHON_FIRST_MINOR 11
#define JIT_PYTHON_LAST_MINOR 14
/* From this version on, _PyRuntime begins with a table of offsets. */
#define JIT_PYTHON_MINOR_WITH_TABLE 13
/* The place in that table of the word that says whether the build is free-threaded. */
#define JIT_PYTHON_FREE_THREADED_AT 16

/* The minor version in the value of Py_Version, or 0 if that is not of Python 3. */
static inline unsigned int jit_python__minor(uint64_t version)
{
	return version >> 24 == 3 ? version >> 16 & 0xff : 0;
}

/* Why that build cannot be read, or NULL. Before the table, @free_threaded may be anything. */
static inline const char *jit_python__objection(uint64_t version, uint64_t free_threaded)
{
	unsigned int minor = jit_python__minor(version);

	if (minor < JIT_PYTHON_FIRST_MINOR || minor > JIT_PYTHON_LAST_MINOR)
		return "it is not of a version from 3.11 to 3.14";
	if (minor >= JIT_PYTHON_MINOR_WITH_TABLE && free_threaded)
		return "it is a free-threaded build";
	/* The layout of a version is only settled from its first release candidate on. */
	if ((version & 0xffff) < 0xc0)
		return "it is an alpha or beta version";
	return NULL;
}

/* In the preloaded library: whether this process has a CPython that needs its trampolines. */
bool jit_python__is_unreadable(void);

#endif /* JIT_PRELOAD_PYTHON_H */
