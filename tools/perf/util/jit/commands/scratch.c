// SPDX-License-Identifier: GPL-2.0
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/draft.h"
#include "folder.h"

/* Returns 0, or -1 with errno set. */
static int start_remover(struct jit_scratch *scratch, struct jit_folder *folder)
{
	int ends[2];
	char byte;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	scratch->remover = fork();
	if (!scratch->remover) {
		close(ends[1]);
		while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
			continue;
		jit_folder__remove(folder);
		_exit(0);
	}
	close(ends[0]);
	scratch->lifeline = ends[1];
	if (scratch->remover < 0)
		close(ends[1]);
	return scratch->remover < 0 ? -1 : 0;
}

int jit_scratch__create(struct jit_scratch *scratch, struct jit_diag *diag)
{
	struct jit_folder folder = { 0 };
	sigset_t earlier;
	int err;

	/* The remover keeps this mask, so Ctrl-C does not reach it. */
	jit_signals__hold(&earlier);
	err = jit_folder__create_in(&folder, jit_temp_folder(), 0700, scratch->path, diag);
	if (!err && start_remover(scratch, &folder)) {
		err = jit_diag__errno(diag, "cannot start a process to remove %s", scratch->path);
		jit_folder__remove(&folder);
	}
	jit_signals__release(&earlier);
	jit_folder__keep(&folder);
	return err;
}

void jit_scratch__remove(struct jit_scratch *scratch)
{
	close(scratch->lifeline);
	while (waitpid(scratch->remover, NULL, 0) < 0 && errno == EINTR)
		continue;
}
