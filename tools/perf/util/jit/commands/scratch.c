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
	const char *chosen = getenv("TMPDIR"), *place = chosen && *chosen ? chosen : "/tmp";
	int parent = open(place, O_PATH | O_DIRECTORY | O_CLOEXEC), err;
	struct jit_folder folder = { 0 };
	sigset_t earlier;

	/* The remover keeps this mask, so Ctrl-C does not reach it. */
	jit_signals__hold(&earlier);
	err = parent < 0 ? -errno : jit_folder__create(&folder, parent, 0700);
	if (!err && (!jit_path(scratch->path, "%s/%s", place, folder.name) ||
		     start_remover(scratch, &folder))) {
		err = -errno;
		jit_folder__remove(&folder);
	}
	jit_signals__release(&earlier);
	jit_folder__keep(&folder);
	if (parent >= 0)
		close(parent);
	return err ? jit_diag__error(diag, err, "cannot make a folder in %s: %s", place,
				     strerror(-err)) : 0;
}

void jit_scratch__remove(struct jit_scratch *scratch)
{
	close(scratch->lifeline);
	while (waitpid(scratch->remover, NULL, 0) < 0 && errno == EINTR)
		continue;
}
