// SPDX-License-Identifier: GPL-2.0
#include "python.h"

#include <dlfcn.h>

bool jit_python__is_unreadable(void)
{
	const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
	const uint64_t *runtime = dlsym(RTLD_DEFAULT, "_PyRuntime");

	/* Without that symbol it is older than 3.11, and has no trampolines either. */
	if (!version)
		return false;
	return !runtime || sizeof(void *) != sizeof(uint64_t) ||
	       jit_python__objection(*version, runtime[JIT_PYTHON_FREE_THREADED_AT / sizeof(*runtime)]);
}
