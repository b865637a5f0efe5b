// SPDX-License-Identifier: GPL-2.0
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

int jit_folder__open(struct jit_folder *folder, int parent, const char *name)
{
	int err;

	if (strlen(name) != strlen(JIT_FOLDER_TEMPLATE) || !jit_str__starts(jit_str(name), JIT_FOLDER_PREFIX))
		return -EINVAL;
	memcpy(folder->name, name, sizeof(folder->name));
	folder->parent = fcntl(parent, F_DUPFD_CLOEXEC, 0);
	folder->fd = openat(parent, folder->name, OPEN_FOLDER);
	if (folder->parent >= 0 && folder->fd >= 0)
		return 0;
	err = -errno;
	jit_folder__keep(folder);
	return err;
}

int jit_folder__create(struct jit_folder *folder, int parent, mode_t mode)
{
	char path[PATH_MAX];
	int err;

	snprintf(path, sizeof(path), "/proc/self/fd/%d/" JIT_FOLDER_TEMPLATE, parent);
	if (!mkdtemp(path))
		return -errno;
	err = jit_folder__open(folder, parent, strrchr(path, '/') + 1);
	if (!err && fchmod(folder->fd, mode))
		err = -errno;
	if (err) {
		rmdir(path);
		jit_folder__keep(folder);
	}
	return err;
}

int jit_folder__create_in(struct jit_folder *folder, const char *place, mode_t mode,
			  char path[PATH_MAX], struct jit_diag *diag)
{
	char whole[PATH_MAX];
	int parent = realpath(place, whole) ? open(whole, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	int err = parent < 0 ? -errno : jit_folder__create(folder, parent, mode);

	if (parent >= 0)
		close(parent);
	if (!err && !jit_path(path, "%s/%s", whole, folder->name)) {
		jit_folder__remove(folder);
		err = -ENAMETOOLONG;
	}
	if (err)
		jit_diag__error(diag, err, "cannot make a folder in %s: %s", place, strerror(-err));
	return err;
}

void jit_folder__keep(struct jit_folder *folder)
{
	if (!folder->name[0])
		return;
	close(folder->fd);
	close(folder->parent);
	folder->name[0] = '\0';
}

void jit_folder__remove(struct jit_folder *folder)
{
	char path[PATH_MAX];

	if (folder->name[0] && jit_path(path, "/proc/self/fd/%d/%s", folder->parent, folder->name))
		jit_remove_tree(path);
	jit_folder__keep(folder);
}
