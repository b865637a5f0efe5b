/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of a running process that is to be recorded. */
#ifndef JIT_COMMANDS_RECORD_RUNNING_H
#define JIT_COMMANDS_RECORD_RUNNING_H

#include <limits.h>
#include <sys/types.h>

#include "../../base/runtime.h"

/* What /proc puts after the path of a file that has been removed. */
#define JIT_DELETED " (deleted)"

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

/* Appends the first megabytes of the regular file at @path, and an uncounted NUL. */
int jit_proc__read(struct jit_buf *out, const char *path);

/* The fields of /proc/PID/stat that we use. Times are in nanoseconds. */
struct jit_pid_stat {
	char state;
	uint64_t user, kernel;
	uint64_t children_user, children_kernel;	/* of those that it has waited for */
};

/* Returns false if there is no such process. */
bool jit_pid__stat(pid_t pid, struct jit_pid_stat *stat);
/* Whether it exists and has not ended. */
bool jit_pid__is_alive(pid_t pid);
/* Whether a signal or a debugger has stopped it. */
bool jit_pid__is_stopped(pid_t pid);

#endif /* JIT_COMMANDS_RECORD_RUNNING_H */
