// SPDX-License-Identifier: GPL-2.0
#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool jit_inside_perf;
const char *jit_installed_libdir;

const char *jit_perf_program(void)
{
	static char self[PATH_MAX];
	const char *program = getenv("PERF");

	if (program && *program)
		return program;
	return jit_inside_perf && realpath("/proc/self/exe", self) ? self : "perf";
}

/* Makes a pipe the child's descriptor @target. Its end is left in @theirs, for us to close. */
static int add_pipe(posix_spawn_file_actions_t *actions, int target, FILE **ours, int *theirs)
{
	bool we_write = target == STDIN_FILENO;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	*theirs = ends[!we_write];
	*ours = fdopen(ends[we_write], we_write ? "w" : "r");
	if (!*ours) {
		close(ends[we_write]);
		return -ENOMEM;
	}
	return -posix_spawn_file_actions_adddup2(actions, *theirs, target);
}

static void close_pipes(struct jit_child *child)
{
	if (child->in)
		fclose(child->in);
	if (child->out)
		fclose(child->out);
	child->in = NULL;
	child->out = NULL;
}

static int spawn(pid_t *pid, const char *const *argv, const posix_spawn_file_actions_t *actions,
		 unsigned int how)
{
	short flags = POSIX_SPAWN_SETSIGMASK | (how & JIT_SPAWN_APART ? POSIX_SPAWN_SETPGROUP : 0);
	posix_spawnattr_t attributes;
	sigset_t blocked;
	int err;

	if (posix_spawnattr_init(&attributes))
		return -ENOMEM;
	sigemptyset(&blocked);
	if (how & JIT_SPAWN_NO_SIGPIPE)
		sigaddset(&blocked, SIGPIPE);
	posix_spawnattr_setsigmask(&attributes, &blocked);
	posix_spawnattr_setflags(&attributes, flags);
	err = posix_spawnp(pid, argv[0], actions, &attributes, (char *const *)argv, environ);
	posix_spawnattr_destroy(&attributes);
	return -err;
}

int jit_child__start(struct jit_child *child, const char *const *argv, unsigned int flags,
		     struct jit_diag *diag)
{
	posix_spawn_file_actions_t actions;
	int their_in = -1, their_out = -1;
	int err = 0;

	*child = (struct jit_child){ .name = argv[0] };
	if (posix_spawn_file_actions_init(&actions))
		return -ENOMEM;
	if (flags & JIT_SPAWN_WRITE)
		err = add_pipe(&actions, STDIN_FILENO, &child->in, &their_in);
	if (!err && (flags & JIT_SPAWN_READ))
		err = add_pipe(&actions, STDOUT_FILENO, &child->out, &their_out);
	if (!err && (flags & JIT_SPAWN_QUIET))
		err = -posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
							O_WRONLY, 0);
	if (!err)
		err = spawn(&child->pid, argv, &actions, flags);
	posix_spawn_file_actions_destroy(&actions);
	if (their_in >= 0)
		close(their_in);
	if (their_out >= 0)
		close(their_out);
	if (!err)
		return 0;

	close_pipes(child);
	child->pid = 0;
	if (err == -ENOENT && !strcmp(argv[0], jit_perf_program()))
		return jit_diag__error(diag, err, "cannot find %s; install perf, or set PERF to it",
				       argv[0]);
	return jit_diag__error(diag, err, "cannot run %s: %s", argv[0], strerror(-err));
}

bool jit_child__has_ended(const struct jit_child *child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

int jit_child__wait(struct jit_child *child)
{
	pid_t pid = child->pid;
	int status;

	close_pipes(child);
	child->pid = 0;
	if (pid <= 0)
		return EXIT_FAILURE;
	while (waitpid(pid, &status, 0) < 0) {
		if (errno != EINTR)
			return EXIT_FAILURE;
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int jit_child__finish(struct jit_child *child, struct jit_diag *diag)
{
	int status = jit_child__wait(child);

	if (!status)
		return 0;
	return jit_diag__error(diag, -ECHILD, "%s failed with status %d", child->name, status);
}

void jit_child__stop(struct jit_child *child)
{
	if (child->pid > 0)
		kill(child->pid, SIGKILL);
	jit_child__wait(child);
}

static int read_all(FILE *in, struct jit_buf *output)
{
	char block[BUFSIZ];
	size_t size;

	while (!output->failed && (size = fread(block, 1, sizeof(block), in)))
		jit_buf__bytes(output, block, size);
	if (ferror(in))
		return -errno;
	jit_buf__printf(output, "%s", "");
	return output->failed ? -ENOMEM : 0;
}

int jit_run(const char *const *argv, unsigned int flags, struct jit_buf *output,
	    struct jit_diag *diag)
{
	struct jit_child child;
	int err = jit_child__start(&child, argv, flags | (output ? JIT_SPAWN_READ : 0), diag);

	if (!err && output)
		err = read_all(child.out, output);
	if (!err)
		return jit_child__finish(&child, diag);
	jit_child__stop(&child);
	return err;
}

void jit_signals__stops(sigset_t *set)
{
	static const int stops[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action;

	sigemptyset(set);
	for (size_t i = 0; i < JIT_COUNT(stops); i++) {
		if (!sigaction(stops[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(set, stops[i]);
	}
}

int jit_signals__take(const sigset_t *set, siginfo_t *info)
{
	const struct timespec no_wait = { 0 };
	int number = sigtimedwait(set, info, &no_wait);

	return number > 0 ? number : 0;
}
