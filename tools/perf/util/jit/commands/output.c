// SPDX-License-Identifier: GPL-2.0
#include "output.h"

#include <fcntl.h>
#include <unistd.h>

#include "../recording/magic.h"

int jit_output__check(const char *path, struct jit_diag *diag)
{
	if (!jit_path__is_recording(path))
		return 0;
	return jit_diag__error(diag, -EEXIST, "%s is a recording, and is left as it is; -i reads it",
			       path);
}

static int open_descriptor(struct jit_output *output)
{
	char folder[PATH_MAX];
	struct stat st;

	if (!strcmp(output->path, "-"))
		return dup(STDOUT_FILENO);
	if (!lstat(output->path, &st) && !S_ISREG(st.st_mode))
		return open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (!jit_path__folder(folder, output->path) || jit_draft__open(&output->draft, folder, 0600))
		return -1;
	return dup(output->draft.fd);
}

static int report(const struct jit_output *output, struct jit_diag *diag)
{
	return jit_diag__errno(diag, "cannot write %s",
			       strcmp(output->path, "-") ? output->path : "to standard output");
}

int jit_output__open(struct jit_output *output, const char *path, struct jit_diag *diag)
{
	int fd, err;

	*output = (struct jit_output){ .path = path, .draft.fd = -1 };
	fd = open_descriptor(output);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->file)
		return 0;
	err = report(output, diag);
	if (fd >= 0)
		close(fd);
	jit_draft__close(&output->draft);
	return err;
}

int jit_output__close(struct jit_output *output, int err, struct jit_diag *diag)
{
	bool failed = ferror(output->file);

	failed |= fclose(output->file) != 0;
	if (!err && (failed ||
		     (output->draft.fd >= 0 && jit_draft__replace(&output->draft, output->path))))
		err = report(output, diag);
	jit_draft__close(&output->draft);
	return err;
}
