// SPDX-License-Identifier: GPL-2.0
#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd"

static bool temporary_name(char name[PATH_MAX], const char *folder)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return jit_path(name, "%s/.perf-jit-%d-%lx", folder, getpid(), (unsigned long)now.tv_nsec);
}

int jit_draft__open(struct jit_draft *draft, const char *folder, mode_t mode)
{
	char name[PATH_MAX];

	*draft = (struct jit_draft){ .fd = -1 };
	if (!access(DESCRIPTORS, X_OK))
		draft->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (draft->fd >= 0)
		return 0;

	if (!temporary_name(name, folder))
		return -1;
	draft->name = strdup(name);
	if (!draft->name)
		return -1;
	draft->fd = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (draft->fd >= 0)
		return 0;
	free(draft->name);
	draft->name = NULL;
	return -1;
}

static int rename_draft(struct jit_draft *draft, const char *path)
{
	/* Network file systems, which are the ones with named drafts, report a full disk late. */
	if (fsync(draft->fd) || rename(draft->name, path))
		return -1;
	free(draft->name);
	draft->name = NULL;
	return 0;
}

int jit_draft__create(struct jit_draft *draft, const char *path)
{
	char source[PATH_MAX];

	if (draft->name) {
		if (access(path, F_OK))
			return rename_draft(draft, path);
		errno = EEXIST;
		return -1;
	}
	jit_path(source, DESCRIPTORS "/%d", draft->fd);
	return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

int jit_draft__replace(struct jit_draft *draft, const char *path)
{
	char folder[PATH_MAX], name[PATH_MAX];
	sigset_t signals;
	int result;

	if (draft->name)
		return rename_draft(draft, path);
	if (!jit_draft__create(draft, path))
		return 0;
	if (errno != EEXIST || !jit_path__folder(folder, path) || !temporary_name(name, folder))
		return -1;

	jit_signals__hold(&signals);
	result = jit_draft__create(draft, name);
	if (!result && rename(name, path)) {
		int cause = errno;

		unlink(name);
		errno = cause;
		result = -1;
	}
	jit_signals__release(&signals);
	return result;
}

void jit_draft__close(struct jit_draft *draft)
{
	int cause = errno;

	if (draft->name)
		unlink(draft->name);
	free(draft->name);
	if (draft->fd >= 0)
		close(draft->fd);
	*draft = (struct jit_draft){ .fd = -1 };
	errno = cause;
}

static int copy_with_holes(const struct jit_file *file, int fd)
{
	static const uint8_t zeros[1 << 16];

	for (size_t at = 0; at < file->size; at += sizeof(zeros)) {
		size_t size = jit_min(sizeof(zeros), file->size - at);

		if (memcmp(file->data + at, zeros, size) &&
		    (lseek(fd, at, SEEK_SET) < 0 || jit_write_all(fd, file->data + at, size)))
			return -1;
	}
	return ftruncate(fd, file->size);
}

int jit_link_or_copy(const char *from, const char *to)
{
	struct jit_draft draft = { .fd = -1 };
	char folder[PATH_MAX];
	struct jit_file file;
	int result = -1;

	if (!link(from, to))
		return 0;
	errno = -jit_file__open(&file, from);
	if (!errno && jit_path__folder(folder, to))
		result = jit_draft__open(&draft, folder, file.st.st_mode & 0777) ?:
			 copy_with_holes(&file, draft.fd) ?: jit_draft__create(&draft, to);
	jit_draft__close(&draft);
	jit_file__close(&file);
	return result;
}

void jit_signals__hold(sigset_t *earlier)
{
	sigset_t all;

	sigfillset(&all);
	sigdelset(&all, SIGBUS);
	sigprocmask(SIG_BLOCK, &all, earlier);
}

void jit_signals__release(const sigset_t *earlier)
{
	sigprocmask(SIG_SETMASK, earlier, NULL);
}
