// SPDX-License-Identifier: GPL-2.0
#include "run.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../base/file.h"
#include "../spawn.h"

/* How long a command gets to end by itself after a signal. */
#define GRACE_S 3
#define COMMAND_STARTED SIGUSR1
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static bool parent_is_perf(void)
{
	char link[PATH_MAX], program[PATH_MAX];
	struct jit_str name;

	snprintf(link, sizeof(link), "/proc/%d/exe", getppid());
	if (!realpath(link, program))
		return false;
	name = jit_path__name(jit_str(program));
	return jit_str__equal(name, jit_str("perf")) || jit_str__starts(name, "perf_") ||
	       jit_str__starts(name, "perf-");
}

static void give_terminal(pid_t group)
{
	sighandler_t earlier = signal(SIGTTOU, SIG_IGN);

	setpgid(0, group);
	tcsetpgrp(STDOUT_FILENO, group);
	signal(SIGTTOU, earlier);
}

/*
 * As `perf jit` we are the child of a perf that Ctrl-C would end, and the shell would prompt
 * before the recording is ready. Taking the terminal spares that perf. The shell could not resume
 * our group, so Ctrl-Z is turned off; perf record ends its recording at Ctrl-Z in any case.
 */
static void take_terminal(struct jit_session *session)
{
	if (getpgrp() != getppid() || tcgetpgrp(STDOUT_FILENO) != getpgrp() || !parent_is_perf())
		return;
	session->earlier_group = getpgrp();
	signal(SIGTSTP, SIG_IGN);
	give_terminal(getpid());
}

void jit_session__begin(struct jit_session *session)
{
	/* A script's background job ignores SIGINT, but is still stopped with it, as perf is. */
	static const int signals[] = {
		SIGINT, SIGTERM, SIGQUIT, SIGCHLD, SIGALRM, SIGPIPE, COMMAND_STARTED,
	};

	memset(session, 0, sizeof(*session));
	jit_signals__stops(&session->held);
	for (size_t i = 0; i < JIT_COUNT(signals); i++)
		sigaddset(&session->held, signals[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &session->held, &session->earlier_mask);
	take_terminal(session);
}

/* Other signals may overtake this one, and a quick command is over before we have looked. */
static void note_start(struct jit_session *session)
{
	sigset_t started;
	siginfo_t info;

	sigemptyset(&started);
	sigaddset(&started, COMMAND_STARTED);
	if (!session->command && jit_signals__take(&started, &info))
		session->command = info.si_pid;
}

static void supervise(struct jit_session *session, const struct jit_child *perf,
		      struct jit_diag *diag)
{
	bool asked = false;
	siginfo_t info;

	while (!jit_child__has_ended(perf)) {
		int number = sigwaitinfo(&session->held, &info);

		/* SIGQUIT is the command's business: a JVM prints its threads and goes on. */
		if (number < 0 || number == SIGCHLD || number == SIGQUIT || number == SIGPIPE)
			continue;
		if (number == COMMAND_STARTED) {
			session->command = session->command ?: info.si_pid;
			continue;
		}
		note_start(session);
		if (number == SIGALRM || !session->command || (asked && info.si_code == SI_KERNEL)) {
			if (session->command)
				jit_diag__say(diag, "recording stopped; waiting for pid %d to end",
					      session->command);
			alarm(0);
			kill(perf->pid, SIGINT);
		} else if (!asked) {
			/* SIGINT is sent to whole groups as a rule, and twice may be too much. */
			if (number != SIGINT)
				kill(session->command, number);
			asked = true;
			alarm(GRACE_S);
		}
	}
	alarm(0);
}

int jit_session__run(struct jit_session *session, const char *const *argv, bool has_command,
		     struct jit_diag *diag)
{
	struct jit_child perf;
	/* A reader of our messages that goes away, such as head, must not cost the profile. */
	unsigned int flags = JIT_SPAWN_NO_SIGPIPE | (has_command ? JIT_SPAWN_APART : 0);
	int err = jit_child__start(&perf, argv, flags, diag);

	if (err)
		return err;
	supervise(session, &perf, diag);
	session->status = jit_child__wait(&perf);

	note_start(session);
	return 0;
}

void jit_session__end(struct jit_session *session)
{
	if (session->earlier_group)
		give_terminal(session->earlier_group);
	while (jit_signals__take(&session->held, NULL))
		continue;
	sigprocmask(SIG_SETMASK, &session->earlier_mask, NULL);
}

int jit_session__cannot_run(const char *program, int err, struct jit_diag *diag)
{
	jit_diag__error(diag, err, "cannot run %s: %s", program, strerror(-err));
	return err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int jit_session__exec(const char *owner, char **command, struct jit_diag *diag)
{
	pid_t pid = (pid_t)strtol(owner, NULL, 10);
	sigset_t for_perf;

	sigemptyset(&for_perf);
	sigaddset(&for_perf, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &for_perf, NULL);
	if (pid > 0 && !setpgid(0, getpgid(pid)))
		kill(pid, COMMAND_STARTED);
	execvp(command[0], command);
	return jit_session__cannot_run(command[0], -errno, diag);
}
