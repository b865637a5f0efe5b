// SPDX-License-Identifier: GPL-2.0
#include "demangle.h"

#include <dlfcn.h>

/* It is loaded on demand, so that a machine with no C++ code to profile need not have it. */
#define CXX_LIBRARY "libstdc++.so.6"

typedef char *demangler(const char *symbol, char *room, size_t *room_size, int *status);

/* perf leaves the parameters out too. */
static struct jit_str without_parameters(const char *name)
{
	const char *at = strrchr(name, ')');

	for (int depth = 0; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return (struct jit_str){ name, at - name };
	}
	return jit_str(name);
}

static void demangle_stop(struct jit_check_report *report, struct jit_check_count *stop,
			  demangler *demangle)
{
	const char *symbol = jit_check_report__get(report, stop->function);
	char *name = NULL;
	int status;

	/* Any other short name would be taken for that of a type. */
	if (jit_str__starts(jit_str(symbol), "_Z"))
		name = demangle(symbol, NULL, NULL, &status);
	if (name)
		stop->function = jit_check_report__text(report, without_parameters(name));
	free(name);
}

void jit_check_report__demangle(struct jit_check_report *report)
{
	void *library = dlopen(CXX_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
	demangler *demangle = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;

	jit_array__for_each(process, &report->processes) {
		uint32_t shown = demangle ? jit_min(process->stops.items.count, JIT_CHECK_TOP) : 0;

		for (uint32_t i = 0; i < shown; i++)
			demangle_stop(report, &process->stops.items.at[i], demangle);
	}
	if (library)
		dlclose(library);
}
