/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What builtin-inject.c needs. perf checks the command line and prints the help; with --jit, our
 * own inject command then reads the same words, so the two can't drift apart.
 */
#ifndef JIT_PERF_HOOK_H
#define JIT_PERF_HOOK_H

#include <subcmd/parse-options.h>

#ifdef HAVE_JITDUMP

/* Entries for perf inject's option table. All but -q set the bool at @jit_mode. */
#define JIT_HOOK_OPTIONS(jit_mode)							\
	OPT_BOOLEAN_FLAG(0, "jit-all", jit_mode,					\
			 "put all JIT code in the images, sampled or not", PARSE_OPT_NONEG), \
	OPT_CALLBACK(0, "jit-images", jit_mode, "dir",					\
		     "where JIT images go (default: <output>.jit)", jit_hook__imply_jit), \
	OPT_BOOLEAN_FLAG(0, "jit-per-function", jit_mode,				\
			 "write an image for each JIT function, beside the dump",	\
			 PARSE_OPT_NONEG),						\
	OPT_CALLBACK(0, "jit-search", jit_mode, "dir",					\
		     "look here first for jitdump files and perf maps", jit_hook__imply_jit), \
	OPT_BOOLEAN('q', "quiet", &quiet, "leave out the summary of --jit")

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
