// SPDX-License-Identifier: GPL-2.0
#include "loop-hooks.h"

#include <fcntl.h>
#include <unistd.h>

#include "../../base/clock.h"

#define LEAST_TIMEOUT (60 * JIT_SECOND)
#define MAX_WAITING 1000
#define EXIT_CANNOT_RUN 126

int jit_hooks__begin(struct jit_hooks *hooks, const char *command, uint64_t interval)
{
	if (!command)
		return 0;
	hooks->timeout = jit_max(LEAST_TIMEOUT, JIT_HOOKS_AT_ONCE * interval);
	jit_buf__printf(&hooks->script, "%s%s", command,
			strstr(command, "$1") || strstr(command, "${1") || strstr(command, "$@") ? "" :
												   " \"$1\"");
	for (char **variable = environ; *variable; variable++)
		jit_words__add(&hooks->environment, *variable);
	jit_words__add(&hooks->environment, NULL);
	return hooks->script.failed || hooks->environment.failed ? -ENOMEM : 0;
}

static char *take_oldest(struct jit_hooks *hooks)
{
	char *path = hooks->waiting.at[0];

	memmove(hooks->waiting.at, hooks->waiting.at + 1, --hooks->waiting.count * sizeof(path));
	return path;
}

static void give_up(char *path, const char *why, struct jit_diag *diag)
{
	jit_diag__warn(diag, "exec-failed", "--exec did not run for %s: %s", path, why);
	free(path);
}

void jit_hooks__add(struct jit_hooks *hooks, const char *path, struct jit_diag *diag)
{
	char *copy;

	if (!hooks->script.size)
		return;
	if (hooks->waiting.count == MAX_WAITING)
		give_up(take_oldest(hooks), "too many files are waiting for it", diag);
	/* A path that begins with a dash would pass for an option. */
	if (asprintf(&copy, "%s%s", *path == '-' ? "./" : "", path) < 0)
		jit_diag__warn(diag, "exec-failed", "--exec did not run for %s: out of memory", path);
	else if (jit_array__push(&hooks->waiting, copy))
		give_up(copy, "out of memory", diag);
}

/* In the child. Standard input and output are the recorded program's, so it gets neither. */
static void become_hook(const struct jit_hooks *hooks, const char *path)
{
	const char *const argv[] = { "sh", "-c", (const char *)hooks->script.data, "sh", path, NULL };
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	setpgid(0, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execve("/bin/sh", (char *const *)argv, (char *const *)hooks->environment.list.at);
	_exit(EXIT_CANNOT_RUN);
}

static void start(struct jit_hooks *hooks, struct jit_hook *hook, struct jit_diag *diag)
{
	char *path = take_oldest(hooks);
	pid_t pid = fork();

	if (!pid)
		become_hook(hooks, path);
	if (pid < 0) {
		give_up(path, strerror(errno), diag);
		return;
	}
	/* Whichever of us comes first, its group is there to be killed. */
	setpgid(pid, pid);
	*hook = (struct jit_hook){ { .pid = pid }, path, jit_now(CLOCK_MONOTONIC) + hooks->timeout };
}

static void kill_hook(struct jit_hook *hook, struct jit_diag *diag)
{
	kill(-hook->child.pid, SIGKILL);
	hook->deadline = 0;
	jit_diag__warn(diag, "exec-failed", "--exec took too long for %s, and was killed", hook->path);
}

static void reap(struct jit_hook *hook, struct jit_diag *diag)
{
	int status = jit_child__wait(&hook->child);

	if (status && hook->deadline)
		jit_diag__warn(diag, "exec-failed", "--exec failed for %s, with status %d", hook->path,
			       status);
	free(hook->path);
	hook->path = NULL;
}

bool jit_hooks__tend(struct jit_hooks *hooks, struct jit_diag *diag)
{
	bool is_busy = false;

	for (struct jit_hook *hook = hooks->running; hook < hooks->running + JIT_HOOKS_AT_ONCE; hook++) {
		if (hook->path && jit_child__has_ended(&hook->child))
			reap(hook, diag);
		if (hook->path && hook->deadline && jit_now(CLOCK_MONOTONIC) > hook->deadline)
			kill_hook(hook, diag);
		if (!hook->path && hooks->waiting.count)
			start(hooks, hook, diag);
		is_busy |= hook->path || hooks->waiting.count;
	}
	return is_busy;
}

void jit_hooks__free(struct jit_hooks *hooks, struct jit_diag *diag)
{
	for (struct jit_hook *hook = hooks->running; hook < hooks->running + JIT_HOOKS_AT_ONCE; hook++) {
		if (hook->path && hook->deadline)
			kill_hook(hook, diag);
		free(hook->path);
	}
	while (hooks->waiting.count)
		give_up(take_oldest(hooks), "the recording has ended", diag);
	jit_array__free(&hooks->waiting);
	jit_array__free(&hooks->environment.list);
	jit_buf__free(&hooks->script);
}
