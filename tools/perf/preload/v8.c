// SPDX-License-Identifier: GPL-2.0
#include "v8.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "options.h"

/* v8::V8::SetFlagsFromCommandLine(int *argc, char **argv, bool remove_flags) */
#define SET_FLAGS "_ZN2v82V823SetFlagsFromCommandLineEPiPPcb"
#define MAX_WORDS 8

void jit_v8__set_options(const char *options)
{
	void (*set_flags)(int *argc, char **argv, bool remove_flags) = dlsym(RTLD_DEFAULT, SET_FLAGS);
	char text[JIT_MAX_OPTION], *argv[MAX_WORDS + 1] = { 0 }, *rest = text;
	int argc = 0;

	if (!set_flags)
		return;
	/* The first word stands for the program's name. */
	snprintf(text, sizeof(text), "v8 %s", options);
	while (rest && argc < MAX_WORDS)
		argv[argc++] = strsep(&rest, " ");
	/* When told to remove the options that it knows, V8 says nothing of any that it doesn't. */
	set_flags(&argc, argv, true);
}
