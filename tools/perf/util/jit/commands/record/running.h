/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of a running process that is to be recorded. */
#ifndef JIT_COMMANDS_RECORD_RUNNING_H
#define JIT_COMMANDS_RECORD_RUNNING_H

#include <limits.h>
#include <sys/types.h>

#include "../../base/proc.h"
#include "../../base/runtime.h"

struct jit_running {
	pid_t pid;
	pid_t own_pid;		/* as its pid namespace numbers it */
	uid_t uid;
	gid_t gid;
	const struct jit_runtime *runtime;
	bool catches_quit;	/* SIGQUIT would not end it */
	bool is_openj9;		/* another JVM than HotSpot, whose library has the same name */
	bool has_dump, has_map;	/* it already logs its code, because its user asked it to */
	char agent[PATH_MAX];	/* the path by which it has loaded a Java agent of our name, or "" */
};

/* @id is that of the process, or of one of its threads. */
int jit_running__read(struct jit_running *running, pid_t id, struct jit_diag *diag);

/* Gives the value that the variable @name had when the process began. Returns whether it had one. */
bool jit_running__variable(const struct jit_running *running, const char *name, char value[PATH_MAX]);
/* Gives the path, as it sees it, of a perf map that it has open. Returns whether it has one. */
bool jit_running__open_map(const struct jit_running *running, char path[PATH_MAX]);

#endif /* JIT_COMMANDS_RECORD_RUNNING_H */
