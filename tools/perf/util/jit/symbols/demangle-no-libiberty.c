// SPDX-License-Identifier: GPL-2.0
/* Takes the place of demangle.c in a perf without libiberty. perf decides about parameters. */
#include "demangle.h"

#include "../../dso.h"
#include "../../symbol.h"

char *jit_demangle(const char *symbol, bool with_parameters __maybe_unused)
{
	/* perf asks the dso whether the symbol is the kernel's, whose names it leaves alone. */
	struct dso *dso = symbol[0] == '_' ? dso__new("user") : NULL;
	char *name = dso ? dso__demangle_sym(dso, 0, symbol) : NULL;

	dso__put(dso);
	return name;
}
