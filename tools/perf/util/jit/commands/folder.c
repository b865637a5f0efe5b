// SPDX-License-Identifier: GPL-2.0
#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define MAX_DEPTH 16

int jit_folder__create(struct jit_folder *folder, int parent, mode_t mode)
{
	char path[PATH_MAX];
	int err;

	snprintf(path, sizeof(path), "/proc/self/fd/%d/" JIT_FOLDER_TEMPLATE, parent);
	if (!mkdtemp(path))
		return -errno;
	memcpy(folder->name, strrchr(path, '/') + 1, sizeof(folder->name));
	folder->parent = fcntl(parent, F_DUPFD_CLOEXEC, 0);
	folder->fd = openat(parent, folder->name, OPEN_FOLDER);
	if (folder->parent >= 0 && folder->fd >= 0 && !fchmod(folder->fd, mode))
		return 0;
	err = -errno;
	rmdir(path);
	jit_folder__keep(folder);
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

static void remove_content(int parent, const char *name, unsigned int depth)
{
	int fd = openat(parent, name, OPEN_FOLDER);
	DIR *entries = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!entries) {
		if (fd >= 0)
			close(fd);
		return;
	}
	while ((entry = readdir(entries))) {
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		if (unlinkat(fd, entry->d_name, 0) && depth < MAX_DEPTH) {
			remove_content(fd, entry->d_name, depth + 1);
			unlinkat(fd, entry->d_name, AT_REMOVEDIR);
		}
	}
	closedir(entries);
}

void jit_folder__remove(struct jit_folder *folder)
{
	if (!folder->name[0])
		return;
	remove_content(folder->fd, ".", 0);
	unlinkat(folder->parent, folder->name, AT_REMOVEDIR);
	jit_folder__keep(folder);
}
