/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc tells of a running process that is to be recorded. */
#ifndef JIT_COMMANDS_TARGET_H
#define JIT_COMMANDS_TARGET_H

#include <sys/types.h>

#include "runtimes.h"

struct jit_record_target {
	pid_t pid;
	pid_t own_pid;		/* as its pid namespace numbers it */
	uid_t uid;
	gid_t gid;
	enum jit_runtime runtime;
	bool catches_quit;	/* SIGQUIT would not end it */
	bool has_dump, has_map;	/* it already logs its code */
	bool has_lost_dump;	/* it may log to a file that has been removed */
};

/* @id is that of the process, or of one of its threads. */
int jit_record_target__read(struct jit_record_target *target, pid_t id, struct jit_diag *diag);

#endif /* JIT_COMMANDS_TARGET_H */
