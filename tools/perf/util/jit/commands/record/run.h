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
#include "../../base/file-names.h"

struct jit_session {
	sigset_t held, earlier_mask;
	pid_t earlier_group;	/* the terminal's, if we took it over; else 0 */
	int own_stderr;		/* a copy of ours, which perf hands on to the command; or -1 */
	int own_stdout;		/* the same, if perf writes its recording to a pipe */
	int to_pipe;		/* that pipe, or -1 */
	char owner[64];		/* the value of JIT_EXEC_OPTION */

	pid_t perf;
	int from_perf;		/* its standard error */
	struct jit_buf line;	/* what has come of its latest message */
	pid_t command;		/* once it has started; else 0 */
	bool is_released;	/* it has been told to go on */
	unsigned int requests;	/* not 0 once we have been asked to stop */
	int status;		/* perf's, which is the command's */
};

/* What goes on while perf runs. */
struct jit_session_work {
	/* Returns the milliseconds until it wants its next call. */
	int (*tick)(void *context);
	void *context;
	int wake_fds[2];		/* @tick is also called when one can be read; -1 for none */
	const char *raw, *output;	/* perf's messages name the first, and we show the second */
};

/* From here to jit_session__end(), signals that would end us end only the recording. */
void jit_session__begin(struct jit_session *session);
/* Has perf write to the pipe @fd, and the command to our standard output all the same. */
void jit_session__use_pipe(struct jit_session *session, int fd);
/* Starts perf with @argv. It does not outlive us. */
int jit_session__start(struct jit_session *session, const char *const *argv, bool has_command,
		       struct jit_diag *diag);
/*
 * The command waits for this once it has started. It takes back the switches of those @runtimes,
 * whose frames are read instead.
 */
void jit_session__release(struct jit_session *session, unsigned int runtimes);
/* Returns when perf has ended. It can still be seen in /proc, until jit_session__reap(). */
void jit_session__supervise(struct jit_session *session, const struct jit_session_work *work,
			    struct jit_diag *diag);
/* Waits for perf, and sets @status. */
void jit_session__reap(struct jit_session *session);
void jit_session__end(struct jit_session *session);

/* Whether a signal that asks us to stop has come, and has not been dealt with. */
bool jit_session__is_interrupted(void);

/* Becomes @command, for the session of @owner. Returns an exit status if it can't. */
int jit_session__exec(const char *owner, char **command, struct jit_diag *diag);

/* Reports that @program can't be run, and returns the status that a shell would. */
int jit_session__cannot_run(const char *program, int err, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_RUN_H */
