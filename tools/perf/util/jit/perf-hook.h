/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What builtin-inject.c needs. perf checks the command line and prints the help; with --jit, our
 * own inject command then reads the same words.
 */
#ifndef JIT_PERF_HOOK_H
#define JIT_PERF_HOOK_H

#include <subcmd/parse-options.h>

#ifdef HAVE_JITDUMP

/* The callback of a --jit-* option with a value: sets the bool that the option points to. */
int jit_hook__imply_jit(const struct option *option, const char *value, int unset);

/* To be called before parse_options(), which overwrites @argv. */
void jit_hook__keep_arguments(int argc, const char **argv);

/* Does all that the command line asks for, and returns the exit status. */
int jit_hook__inject(void);

#else

static inline void jit_hook__keep_arguments(int argc, const char **argv)
{
	(void)argc, (void)argv;
}

static inline int jit_hook__inject(void)
{
	return -1;
}

#endif /* HAVE_JITDUMP */
#endif /* JIT_PERF_HOOK_H */
