// SPDX-License-Identifier: GPL-2.0
/* The standalone command. Any perf runs it as `perf jit`. */
#include <stdlib.h>

#include "util/jit/base/diag.h"
#include "util/jit/commands/main.h"
#include "util/jit/commands/perf-config.h"

int main(int argc, char **argv)
{
	struct jit_diag diag = { .out = stderr };

	if (jit_diag__conclude(&diag, jit_perf_config__export()))
		return EXIT_FAILURE;
	return jit_main(argc, argv);
}
