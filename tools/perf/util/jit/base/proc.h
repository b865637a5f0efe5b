/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's files in /proc and /sys. A process may end at any moment while they are read. */
#ifndef JIT_BASE_PROC_H
#define JIT_BASE_PROC_H

#include <sys/types.h>

#include "buf.h"

/* What /proc puts after the path of a file that has been removed. */
#define JIT_DELETED " (deleted)"

/* Appends the first megabytes of the regular file at @path, and an uncounted NUL. */
int jit_proc__read(struct jit_buf *out, const char *path);
/* The number that the file at @path starts with, or @otherwise if it can't be read. */
long jit_proc__number(const char *path, long otherwise);

/* The fields of /proc/PID/stat that we use. Times are in nanoseconds. */
struct jit_pid_stat {
	char state;
	uint64_t user, kernel;
	uint64_t children_user, children_kernel;	/* of those that it has waited for */
	uint64_t started;				/* on CLOCK_BOOTTIME */
};

/* Returns false if there is no such process. */
bool jit_pid__stat(pid_t pid, struct jit_pid_stat *stat);
/* Whether it exists and has not ended. */
bool jit_pid__is_alive(pid_t pid);
/* Whether a signal or a debugger has stopped it. */
bool jit_pid__is_stopped(pid_t pid);

/* The fields of a thread's status file that we use. */
struct jit_pid_status {
	pid_t pid;
	pid_t own_pid, own_tid;	/* as its pid namespace numbers them */
	uid_t uid;		/* the effective one */
	gid_t gid;
	uid_t file_uid;		/* the owner of files that it creates */
	uint64_t caught;	/* has bit N - 1 set if it handles signal N */
};

/* @id is that of the process, or of any of its threads. Returns 0 or a negative errno. */
int jit_pid__status(pid_t id, pid_t tid, struct jit_pid_status *status);

/* A line of /proc/PID/maps that names a file. */
struct jit_pid_mapping {
	uint64_t start, end, offset, device, inode;
	const char *path;	/* without JIT_DELETED */
	bool is_deleted;
	bool is_text;		/* as the loader maps code: private, executable and read-only */
};

/* Calls @visit for each, until that returns false. Returns 0 or a negative errno. */
int jit_pid__each_mapping(pid_t pid, bool (*visit)(void *context, const struct jit_pid_mapping *mapping),
			  void *context);

/* Calls @visit for each thread. Returns the first of its results that is not 0, or else 0. */
int jit_pid__each_thread(pid_t pid, int (*visit)(void *context, pid_t tid), void *context);

#endif /* JIT_BASE_PROC_H */
