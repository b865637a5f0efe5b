// SPDX-License-Identifier: GPL-2.0
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "../../base/file.h"
#include "../../base/proc.h"
#include "../../base/spawn.h"
#include "command.h"
#include "outside.h"

/* How long a command gets to end by itself after a signal. */
#define GRACE_S 3
#define COMMAND_STARTED SIGUSR1
/* This one does no harm to a process that does not wait for it. */
#define COMMAND_RELEASED SIGURG
/* Above the descriptors that a shell script around perf could use. */
#define FIRST_SPARE_FD 30
#define MAX_TICK_MS 100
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

/*
 * perf leaves the command some things of its own: its output as an open descriptor, and SIGUSR2
 * ignored. So the command's launcher is told which low descriptors and what disposition we were
 * given, and where our standard error is.
 */
static void describe_owner(struct jit_session *session)
{
	unsigned long inherited = 0;
	struct sigaction usr2;

	for (int fd = 0; fd < FIRST_SPARE_FD; fd++) {
		if (!fcntl(fd, F_GETFD))
			inherited |= 1UL << fd;
	}
	sigaction(SIGUSR2, NULL, &usr2);
	session->own_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
	snprintf(session->owner, sizeof(session->owner), "%d,%d,%lu,%d", getpid(),
		 session->own_stderr, inherited, usr2.sa_handler == SIG_IGN);
}

void jit_session__use_pipe(struct jit_session *session, int fd)
{
	size_t size = strlen(session->owner);

	session->to_pipe = fd;
	session->own_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
	snprintf(session->owner + size, sizeof(session->owner) - size, ",%d", session->own_stdout);
}

void jit_session__begin(struct jit_session *session)
{
	/* A script's background job ignores SIGINT, but is still stopped with it, as perf is. */
	static const int signals[] = {
		SIGINT, SIGTERM, SIGQUIT, SIGCHLD, SIGALRM, SIGPIPE, COMMAND_STARTED,
	};

	*session = (struct jit_session){ .own_stdout = -1, .to_pipe = -1 };
	jit_signals__stops(&session->held);
	for (size_t i = 0; i < JIT_COUNT(signals); i++)
		sigaddset(&session->held, signals[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &session->held, &session->earlier_mask);
	take_terminal(session);
	describe_owner(session);
}

bool jit_session__is_interrupted(void)
{
	sigset_t pending, stops;

	jit_signals__stops(&stops);
	sigpending(&pending);
	return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
	       (sigismember(&pending, SIGHUP) && sigismember(&stops, SIGHUP));
}

/* In the child. If we are killed nobody will read the recording, so perf need not finish it. */
static void become_perf(const struct jit_session *session, const char *const *argv, bool has_command,
			int messages, pid_t parent)
{
	sigset_t none;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	if (has_command) {
		setpgid(0, 0);
		fcntl(session->own_stderr, F_SETFD, 0);
		fcntl(session->own_stdout, F_SETFD, 0);
	}
	if (session->to_pipe >= 0)
		dup2(session->to_pipe, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], (char *const *)argv);
	dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(EXIT_CANNOT_RUN);
}

int jit_session__start(struct jit_session *session, const char *const *argv, bool has_command,
		       struct jit_diag *diag)
{
	pid_t self = getpid();
	char path[PATH_MAX];
	int ends[2], err = jit_command__find(argv[0], path);

	if (err == -ENOENT)
		return jit_diag__error(diag, err, "cannot find %s; install perf, or set PERF to it",
				       argv[0]);
	if (pipe2(ends, O_CLOEXEC))
		return jit_diag__errno(diag, "cannot run %s", argv[0]);
	session->perf = fork();
	if (!session->perf)
		become_perf(session, argv, has_command, ends[1], self);
	err = session->perf < 0 ? jit_diag__errno(diag, "cannot run %s", argv[0]) : 0;
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	session->from_perf = ends[0];
	fcntl(session->from_perf, F_SETFL, O_NONBLOCK);
	return 0;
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

void jit_session__release(struct jit_session *session, unsigned int runtimes)
{
	if (session->command && !session->is_released)
		sigqueue(session->command, COMMAND_RELEASED, (union sigval){ .sival_int = (int)runtimes });
	session->is_released = session->command;
}

static void show_line(struct jit_session *session, const struct jit_session_work *work)
{
	struct jit_buf *line = &session->line;
	const char *text = (char *)line->data;
	const char *raw = line->size ? memmem(text, line->size, work->raw, strlen(work->raw)) : NULL;
	int before = raw ? (int)(raw - text) : (int)line->size;
	int after = raw ? before + (int)strlen(work->raw) : before;

	/* Of a pipe, perf's summary says that it wrote nothing. */
	if (line->size && (session->to_pipe < 0 ||
			   !jit_str__starts((struct jit_str){ text, line->size }, "[ perf record: ")))
		fprintf(stderr, "%.*s%s%.*s", before, text, raw ? work->output : "",
			(int)line->size - after, text + after);
	line->size = 0;
}

/* Passes on what perf has said. Returns false if it can say no more. */
static bool relay(struct jit_session *session, const struct jit_session_work *work)
{
	char block[BUFSIZ];
	ssize_t size;

	while ((size = read(session->from_perf, block, sizeof(block))) > 0) {
		for (ssize_t i = 0; i < size; i++) {
			jit_buf__u8(&session->line, block[i]);
			if (block[i] == '\n')
				show_line(session, work);
		}
	}
	return size;
}

/* The steps by which a command is made to end; @requests counts those that have been taken. */
enum { COMMAND_ASKED = 1, PERF_STOPPED };

static void take_signal(struct jit_session *session, int number, const siginfo_t *info,
			struct jit_diag *diag)
{
	/* A signal for our group may also reach us through a wrapper, so only a key counts twice. */
	bool is_key = info->si_code == SI_KERNEL && number == SIGINT;

	if (!session->command) {
		kill(session->perf, SIGINT);
		session->requests = PERF_STOPPED;
	} else if (!session->requests) {
		/* SIGINT is sent to whole groups as a rule, and twice may be too much. */
		if (number != SIGINT)
			kill(session->command, number);
		session->requests = COMMAND_ASKED;
		alarm(GRACE_S);
	} else if (session->requests == COMMAND_ASKED && (number == SIGALRM || is_key)) {
		jit_diag__say(diag, "recording stopped; waiting for pid %d to end (Ctrl-C kills it)",
			      session->command);
		alarm(0);
		kill(session->perf, SIGINT);
		session->requests = PERF_STOPPED;
	} else if (session->requests == PERF_STOPPED && (number == SIGINT || number == SIGTERM)) {
		/* perf finishes the recording only when the command has ended. */
		kill(session->command, SIGKILL);
	}
}

static void take_signals(struct jit_session *session, struct jit_diag *diag)
{
	siginfo_t info;
	int number;

	while ((number = jit_signals__take(&session->held, &info))) {
		if (number == COMMAND_STARTED && !session->command)
			session->command = info.si_pid;
		/* SIGQUIT is the command's business: a JVM prints its threads and goes on. */
		if (number == COMMAND_STARTED || number == SIGCHLD || number == SIGQUIT ||
		    number == SIGPIPE)
			continue;
		note_start(session);
		take_signal(session, number, &info, diag);
	}
}

void jit_session__supervise(struct jit_session *session, const struct jit_session_work *work,
			    struct jit_diag *diag)
{
	const struct jit_child perf = { .pid = session->perf };
	struct pollfd waits[] = {
		{ .fd = signalfd(-1, &session->held, SFD_CLOEXEC), .events = POLLIN },
		{ .fd = session->from_perf, .events = POLLIN },
		{ .fd = work->wake_fds[0], .events = POLLIN },
		{ .fd = work->wake_fds[1], .events = POLLIN },
	};

	while (!jit_child__has_ended(&perf)) {
		poll(waits, JIT_COUNT(waits), (int)jit_min(work->tick(work->context), MAX_TICK_MS));
		if (waits[1].revents && !relay(session, work))
			waits[1].fd = -1;
		if (waits[0].revents || waits[0].fd < 0)
			take_signals(session, diag);
	}
	alarm(0);
	work->tick(work->context);
	relay(session, work);
	show_line(session, work);
	if (waits[0].fd >= 0)
		close(waits[0].fd);
}

void jit_session__reap(struct jit_session *session)
{
	struct jit_child perf = { .pid = session->perf };

	session->status = jit_child__wait(&perf);
	note_start(session);
	close(session->from_perf);
	jit_buf__free(&session->line);
}

void jit_session__end(struct jit_session *session)
{
	if (session->own_stderr >= 0)
		close(session->own_stderr);
	if (session->own_stdout >= 0)
		close(session->own_stdout);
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

static long take_number(const char **list)
{
	char *end;
	long number = strtol(*list, &end, 10);

	*list = end + (*end == ',');
	return number;
}

/* Tells @owner that we have started, and waits for its answer unless it ends first. */
static unsigned int report_start(pid_t owner)
{
	const struct timespec second = { .tv_sec = 1 };
	sigset_t released, earlier;
	siginfo_t info = { 0 };

	sigemptyset(&released);
	sigaddset(&released, COMMAND_RELEASED);
	sigprocmask(SIG_BLOCK, &released, &earlier);
	if (!kill(owner, COMMAND_STARTED)) {
		while (info.si_pid != owner && jit_pid__is_alive(owner))
			sigtimedwait(&released, &info, &second);
	}
	sigprocmask(SIG_SETMASK, &earlier, NULL);
	return info.si_pid == owner ? info.si_value.sival_int : 0;
}

int jit_session__exec(const char *owner, char **command, struct jit_diag *diag)
{
	pid_t pid = (pid_t)take_number(&owner);
	int own_stderr = (int)take_number(&owner);
	unsigned long inherited = take_number(&owner);
	int own_stdout;

	signal(SIGUSR2, take_number(&owner) ? SIG_IGN : SIG_DFL);
	own_stdout = (int)take_number(&owner);
	if (own_stdout > STDERR_FILENO && dup2(own_stdout, STDOUT_FILENO) >= 0)
		close(own_stdout);
	if (own_stderr > STDERR_FILENO && dup2(own_stderr, STDERR_FILENO) >= 0)
		close(own_stderr);
	for (int fd = STDERR_FILENO + 1; fd < FIRST_SPARE_FD; fd++) {
		if (!(inherited >> fd & 1))
			close(fd);
	}
	if (pid > 0 && !setpgid(0, getpgid(pid)))
		jit_outside__take_switches_back(report_start(pid));
	execvp(command[0], command);
	return jit_session__cannot_run(command[0], -errno, diag);
}
