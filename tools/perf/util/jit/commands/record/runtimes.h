/* SPDX-License-Identifier: GPL-2.0 */
/* The runtimes that `perf jit record` knows: how to tell them, and how to switch their logs on. */
#ifndef JIT_COMMANDS_RECORD_RUNTIMES_H
#define JIT_COMMANDS_RECORD_RUNTIMES_H

#include "../../base/diag.h"
#include "../../model/process.h"

enum jit_runtime {
	JIT_RUNTIME_JAVA,
	JIT_RUNTIME_NODE,
	JIT_RUNTIME_PYTHON,
	JIT_RUNTIME_DOTNET,
	JIT_RUNTIME_JULIA,
	JIT_RUNTIME_ERLANG,
	JIT_RUNTIME_PHP,
	JIT_RUNTIME_UNKNOWN,
};

#define JIT_PHP_SWITCH "opcache.jit_debug=48"

struct jit_switches {
	unsigned int runtimes;		/* a bit for each to switch on */
	const char *agent;		/* NULL if there is none */
	const char *dumps;		/* where logs go, of the runtimes that let us say */
	const char *settings;		/* an empty folder that only we can write to */
	bool frame_pointers;		/* stacks will be walked by frame pointer */
};

enum jit_runtime jit_runtime__by_name(struct jit_str name);
/* By the file name of a program or library, such as python3.13 or libjvm.so. */
enum jit_runtime jit_runtime__by_file(struct jit_str path);
/* By the files that @process has mapped itself. */
enum jit_runtime jit_runtime__of(const struct jit_process *process);
const char *jit_runtime__title(enum jit_runtime runtime);
/* Whether frame pointers lead astray in it, as it is usually built. */
bool jit_runtime__needs_dwarf(enum jit_runtime runtime);
/* What a user adds to switch the log on. */
const char *jit_runtime__switch(enum jit_runtime runtime);

/* Changes our environment, which the command inherits. What the user has set wins. */
int jit_switches__apply(const struct jit_switches *switches, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_RUNTIMES_H */
