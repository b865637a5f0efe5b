/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs perf record, and decides who hears Ctrl-C. When perf hears it, it sends the command SIGTERM
 * at once, and most runtimes then die with part of their log unwritten. So perf runs in a process
 * group of its own, and starts the command through us, which puts it back in ours.
 */
#ifndef JIT_COMMANDS_RECORD_RUN_H
#define JIT_COMMANDS_RECORD_RUN_H

#include <signal.h>

#include "../../base/diag.h"

/* `perf-jit record --exec-for PID COMMAND...` is how perf starts the command. */
#define JIT_EXEC_OPTION "--exec-for"

struct jit_session {
	sigset_t held, earlier_mask;
	pid_t earlier_group;	/* the terminal's, if we took it over; else 0 */
	pid_t command;		/* once it has started; else 0 */
	int status;		/* perf's, which is the command's */
};

/* From here to jit_session__end(), signals that would end us end only the recording. */
void jit_session__begin(struct jit_session *session);
int jit_session__run(struct jit_session *session, const char *const *argv, bool has_command,
		     struct jit_diag *diag);
void jit_session__end(struct jit_session *session);

/* Becomes @command, for the session of process @owner. Returns an exit status if it can't. */
int jit_session__exec(const char *owner, char **command, struct jit_diag *diag);

/* Reports that @program can't be run, and returns the status that a shell would. */
int jit_session__cannot_run(const char *program, int err, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_RUN_H */
