/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part that a function plays in a process: the program's, a library's or the runtime's. A row
 * of the table of runtimes describes its own code, and the rest follows from the names of files.
 */
#ifndef JIT_BASE_ROLES_H
#define JIT_BASE_ROLES_H

#include "runtime.h"

enum jit_role {
	JIT_ROLE_OWN,		/* what a programmer wrote, in the program's language */
	JIT_ROLE_LIBRARY,	/* a native library */
	JIT_ROLE_SYSTEM,	/* the C library and its like, which work for whoever calls them */
	JIT_ROLE_INTERPRETER,	/* the loop that runs the program's code */
	JIT_ROLE_GLUE,		/* a stub between two pieces of code */
	JIT_ROLE_COLLECTOR,
	JIT_ROLE_COMPILER,
	JIT_ROLE_RUNTIME,	/* any other part of it */
	JIT_ROLE_KERNEL,
	JIT_ROLE_UNKNOWN,
	JIT_ROLE_WAITING,	/* the remark that ends the stack of a wait */
};

/* Lists of fnmatch() patterns. Any may be NULL. */
struct jit_roles {
	const char *const *files;	/* that hold its native code, besides those of its row */
	const char *const *functions;	/* native ones that are its own in a file of any name */
	/* Native functions of its own. What they call is the same work, so the outermost suffice. */
	const char *const *collector, *const *compiler;
	/* Its threads for that work, which tell it when it is stripped or there are no stacks. */
	const char *const *collector_threads, *const *compiler_threads;
	const char *const *plumbing;	/* logged functions that only start or link the program's */
	/* If set, a logged name in its processes that matches none of these is a stub's. */
	const char *const *syntax;
	const char *const *methods;	/* logged pieces of the program that its row lists as stubs */
};

/* In these two, @host is the runtime of a process that ran the function, or NULL. */

/* Of the function that a log calls @spelling. */
enum jit_role jit_role__of_logged(const char *spelling, const struct jit_runtime *host);
/* Of the native @function in the file at @path. */
enum jit_role jit_role__of_native(const char *function, const char *path,
				  const struct jit_runtime *host);

/* Of the runtime's work on the thread @name: the collector's, the compiler's or the runtime's. */
enum jit_role jit_role__of_thread(const char *name);

#endif /* JIT_BASE_ROLES_H */
