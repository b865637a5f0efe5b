// SPDX-License-Identifier: GPL-2.0
#include "demangle.h"

#include <libiberty/demangle.h>

char *jit_demangle(const char *symbol, bool with_parameters)
{
	int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP : DMGL_NO_OPTS;

	if (symbol[0] != '_')
		return NULL;
	return cplus_demangle(symbol, options | (symbol[1] == 'D' ? DMGL_DLANG : DMGL_AUTO));
}
