/* SPDX-License-Identifier: GPL-2.0 */
/* The engine's face to perf and to perf-jit. */
#ifndef JIT_JIT_H
#define JIT_JIT_H

#include "jit/base/diag.h"
#include "jit/recording/cpu-time.h"

struct jit_inject_opts {
	const char *input, *output;	/* "-" is standard input or output */
	const char *images_dir;		/* NULL: what jit_inject__images_dir() returns */
	const char *buildid_dir;	/* NULL: where perf keeps its build-id cache */
	const char *const *search_dirs;	/* looked in first for dumps and maps */
	size_t nr_search_dirs;
	bool all;			/* --jit-all */
	bool per_function;		/* --jit-per-function */
	bool stacks;			/* --jit-stacks */
	bool no_source_maps;		/* --jit-no-source-maps */
	struct jit_cpu_time cpu_time;	/* to be kept in the output, if @kernel is not 0 */
	uint64_t ended;			/* when the recording did, on its own clock; or 0 */
	bool keep_files;		/* cache the programs that have no build-id */
	bool force;			/* use files whoever owns them */
};

/*
 * Copies a recording and adds what names its JIT code. Prints warnings, the summary and any
 * failure to @diag. Returns 0 or a negative errno; after a failure an earlier output is untouched.
 */
int jit_inject(const struct jit_inject_opts *opts, struct jit_diag *diag);

/* The folder for the images: a string to free, or NULL if memory ran out. */
char *jit_inject__images_dir(const struct jit_inject_opts *opts);

#endif /* JIT_JIT_H */
