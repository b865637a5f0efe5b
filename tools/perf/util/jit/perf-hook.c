// SPDX-License-Identifier: GPL-2.0
#include "perf-hook.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/inject.h"

static char **kept_argv;
static int kept_argc;

int jit_hook__imply_jit(const struct option *option, const char *value, int unset)
{
	bool *jit_mode = option->value;

	(void)value;
	*jit_mode = true;
	return unset ? -1 : 0;
}

void jit_hook__keep_arguments(int argc, const char **argv)
{
	kept_argc = argc;
	kept_argv = calloc(argc + 1, sizeof(*kept_argv));
	if (kept_argv)
		memcpy(kept_argv, argv, argc * sizeof(*kept_argv));
}

int jit_hook__inject(void)
{
	if (!kept_argv) {
		perror("perf inject");
		return EXIT_FAILURE;
	}
	return jit_cmd__inject_in_perf(kept_argc, kept_argv, "/proc/self/exe");
}
