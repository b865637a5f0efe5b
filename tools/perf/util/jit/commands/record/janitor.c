// SPDX-License-Identifier: GPL-2.0
#include "janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../base/spawn.h"

/*
 * The kernel ends perf with us, except one that has capabilities of its own. By then its pid may be
 * another process's, so it is held by a descriptor.
 */
static void keep_watch(int lifeline, pid_t perf, void (*clear_up)(void *context), void *context)
{
	long handle = syscall(SYS_pidfd_open, perf, 0);
	char byte;

	/* What kills us often kills our whole group. */
	setsid();
	while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
		continue;
	syscall(SYS_pidfd_send_signal, handle, SIGKILL, NULL, 0);
	clear_up(context);
	_exit(EXIT_SUCCESS);
}

void jit_janitor__hire(struct jit_janitor *janitor, pid_t perf, void (*clear_up)(void *context),
		       void *context)
{
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return;
	pid = fork();
	if (!pid) {
		close(ends[1]);
		keep_watch(ends[0], perf, clear_up, context);
	}
	close(ends[0]);
	if (pid < 0)
		close(ends[1]);
	else
		*janitor = (struct jit_janitor){ pid, ends[1] };
}

void jit_janitor__dismiss(struct jit_janitor *janitor)
{
	struct jit_child child = { .pid = janitor->pid };

	if (!janitor->pid)
		return;
	jit_child__stop(&child);
	close(janitor->lifeline);
	janitor->pid = 0;
}
