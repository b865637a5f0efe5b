// SPDX-License-Identifier: GPL-2.0
#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd"
#define TEMPORARY_NAME ".perf-jit-XXXXXX"

static int open_named(struct jit_draft *draft, const char *folder, mode_t mode)
{
	mode_t mask = umask(0);
	char name[PATH_MAX];

	umask(mask);
	if (!jit_path(name, "%s/" TEMPORARY_NAME, folder))
		return -errno;
	draft->name = strdup(name);
	if (!draft->name)
		return jit_fail(ENOMEM);
	draft->fd = mkostemp(draft->name, O_CLOEXEC);
	if (draft->fd < 0) {
		free(draft->name);
		draft->name = NULL;
		return -errno;
	}
	/* Some file systems have no modes. The draft then stays as private as it is. */
	fchmod(draft->fd, mode & ~mask);
	return 0;
}

int jit_draft__open(struct jit_draft *draft, const char *folder, mode_t mode)
{
	*draft = (struct jit_draft){ .fd = -1 };
	/* A file without a name can only be given one through /proc. */
	if (!access(DESCRIPTORS, X_OK))
		draft->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	return draft->fd >= 0 ? 0 : open_named(draft, folder, mode);
}

static int rename_draft(struct jit_draft *draft, const char *path)
{
	/* Network file systems, which are the ones with named drafts, report a full disk late. */
	if (fsync(draft->fd) || rename(draft->name, path))
		return -errno;
	free(draft->name);
	draft->name = NULL;
	return 0;
}

int jit_draft__create(struct jit_draft *draft, const char *path)
{
	char source[PATH_MAX];

	if (draft->name)
		return access(path, F_OK) ? rename_draft(draft, path) : jit_fail(EEXIST);
	jit_path(source, DESCRIPTORS "/%d", draft->fd);
	return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? -errno : 0;
}

/* A link cannot replace a file, so the draft is linked into a new folder and renamed from there. */
static int replace_by_way_of(struct jit_draft *draft, char *staging, const char *path)
{
	char name[PATH_MAX];
	int err;

	if (!mkdtemp(staging))
		return -errno;
	err = jit_path(name, "%s/draft", staging) ? jit_draft__create(draft, name) : -errno;
	if (!err && rename(name, path)) {
		err = -errno;
		unlink(name);
	}
	rmdir(staging);
	return err;
}

int jit_draft__replace(struct jit_draft *draft, const char *path)
{
	char folder[PATH_MAX], staging[PATH_MAX];
	sigset_t signals;
	int err;

	if (draft->name)
		return rename_draft(draft, path);
	err = jit_draft__create(draft, path);
	if (err != -EEXIST)
		return err;
	if (!jit_path__folder(folder, path) || !jit_path(staging, "%s/" TEMPORARY_NAME, folder))
		return -errno;

	jit_signals__hold(&signals);
	err = replace_by_way_of(draft, staging, path);
	jit_signals__release(&signals);
	return jit_fail(-err);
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
			return -errno;
	}
	return ftruncate(fd, file->size) ? -errno : 0;
}

int jit_copy_file(const char *from, const char *to)
{
	struct jit_draft draft = { .fd = -1 };
	char folder[PATH_MAX];
	struct jit_file file;
	int err;

	if (!jit_path__folder(folder, to))
		return -errno;
	err = jit_file__open(&file, from);
	if (!err)
		err = jit_draft__open(&draft, folder, file.st.st_mode & 0777);
	if (!err)
		err = copy_with_holes(&file, draft.fd);
	if (!err)
		err = jit_draft__create(&draft, to);
	jit_draft__close(&draft);
	jit_file__close(&file);
	return jit_fail(-err);
}

int jit_link_or_copy(const char *from, const char *to)
{
	return link(from, to) ? jit_copy_file(from, to) : 0;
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
