// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"

#define MAX_LINKS	40

static int walk(int from, const char *path, int *links_left);

static int open_name(int folder, const char *name)
{
	int fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* A link that someone else has put in a folder that others can write may be a trap. */
static int follow(int folder, int link, uid_t owner, int *links_left)
{
	struct stat st;
	ssize_t length;
	char *target;
	int fd;

	if (fstat(folder, &st))
		return -errno;
	if ((st.st_mode & (S_IWGRP | S_IWOTH)) && owner != geteuid() && owner != 0)
		return -EACCES;
	if (--*links_left < 0)
		return -ELOOP;
	target = calloc(1, PATH_MAX);
	if (!target)
		return -ENOMEM;
	length = readlinkat(link, "", target, PATH_MAX - 1);
	fd = length < 0 ? -errno : walk(folder, target, links_left);
	free(target);
	return fd;
}

/* Opens the folder @name, which is made if missing. */
static int enter(int folder, const char *name, int *links_left)
{
	int fd = open_name(folder, name), result;
	struct stat st;

	if (fd == -ENOENT) {
		if (mkdirat(folder, name, 0700) && errno != EEXIST)
			return -errno;
		fd = open_name(folder, name);
	}
	if (fd < 0)
		return fd;
	result = fstat(fd, &st) ? -errno : 0;
	if (!result && S_ISDIR(st.st_mode))
		return fd;
	if (!result)
		result = S_ISLNK(st.st_mode) ? follow(folder, fd, st.st_uid, links_left) : -ENOTDIR;
	close(fd);
	return result;
}

static int walk(int from, const char *path, int *links_left)
{
	int folder = open_name(from, path[0] == '/' ? "/" : ".");

	/* The first name keeps its slash: qemu-user redirects "/" itself to its system root. */
	while (path[0] == '/' && path[1] == '/')
		path++;
	for (; folder >= 0 && *path; path += strspn(path, "/")) {
		size_t length = 1 + strcspn(path + 1, "/");
		char name[NAME_MAX + 1] = "";
		int next = -ENAMETOOLONG;

		if (length <= NAME_MAX) {
			memcpy(name, path, length);
			next = enter(folder, name, links_left);
		}
		close(folder);
		folder = next;
		path += length;
	}
	return folder;
}

static int create(int folder, const char *name)
{
	int fd = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);

	return fd < 0 ? -errno : fd;
}

/* @folder is the descriptor of @path. @subfolder gets the name of the new folder in it. */
static int create_apart(int folder, const char *path, const char *name, char *subfolder, size_t size)
{
	char template[PATH_MAX];
	int inner, fd;

	snprintf(template, sizeof(template), "%s/jitdump-%d-XXXXXX", path, getpid());
	if (!mkdtemp(template))
		return -errno;
	snprintf(subfolder, size, "%s", strrchr(template, '/') + 1);
	/* The dump is made through the descriptor, since a link in @path may have been changed. */
	inner = open_name(folder, subfolder);
	fd = inner < 0 ? inner : create(inner, name);
	if (inner >= 0)
		close(inner);
	if (fd < 0)
		unlinkat(folder, subfolder, AT_REMOVEDIR);
	return fd;
}

int jitdump_folder__create_dump(const char *folder, bool apart, char path[PATH_MAX])
{
	char name[32], subfolder[32] = "";
	int links_left = MAX_LINKS, at, fd;

	if (strlen(folder) + sizeof(subfolder) + sizeof(name) >= PATH_MAX)
		return -ENAMETOOLONG;
	at = walk(AT_FDCWD, folder, &links_left);
	if (at < 0)
		return at;
	snprintf(name, sizeof(name), "jit-%d.dump", getpid());
	fd = apart ? -EEXIST : create(at, name);
	if (fd == -EEXIST)
		fd = create_apart(at, folder, name, subfolder, sizeof(subfolder));
	close(at);
	snprintf(path, PATH_MAX, "%s/%s%s%s", folder, subfolder, subfolder[0] ? "/" : "", name);
	return fd;
}

void jitdump_folder__remove_dump(const char *folder, char *path)
{
	char *slash = strrchr(path, '/');

	unlink(path);
	if (slash > path + strlen(folder)) {
		*slash = '\0';
		rmdir(path);
	}
}
