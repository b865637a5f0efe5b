// SPDX-License-Identifier: GPL-2.0
#include "file.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of folders that are removed: a recorded program could nest enough to overflow the stack. */
#define MAX_LEVELS 64

/*
 * A signal handler has no argument to reach these through. Nothing locks them, so only one thread
 * may open and close files.
 */
static struct jit_file *mapped_files;
static struct sigaction earlier_action;
static size_t page_size;

/* A runtime that restarts truncates its dump, and reading the lost pages raises SIGBUS. */
static void replace_lost_pages(int signal, siginfo_t *info, void *context)
{
	(void)context;
	for (struct jit_file *file = mapped_files; file; file = file->next) {
		size_t at = ((uintptr_t)info->si_addr - (uintptr_t)file->data) & ~(page_size - 1);

		if (at >= file->size)
			continue;
		file->shrank = true;
		if (mmap((void *)(file->data + at), file->size - at, PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
			return;
	}
	sigaction(signal, &earlier_action, NULL);
	raise(signal);
}

static void guard(struct jit_file *file)
{
	struct sigaction action = { .sa_sigaction = replace_lost_pages, .sa_flags = SA_SIGINFO };

	if (mapped_files) {
		mapped_files->link = &file->next;
	} else {
		page_size = sysconf(_SC_PAGESIZE);
		sigaction(SIGBUS, &action, &earlier_action);
	}
	file->next = mapped_files;
	file->link = &mapped_files;
	mapped_files = file;
}

static void unguard(struct jit_file *file)
{
	*file->link = file->next;
	if (file->next)
		file->next->link = file->link;
	if (!mapped_files)
		sigaction(SIGBUS, &earlier_action, NULL);
}

int jit_open_regular(const char *path)
{
	struct stat st;
	int fd;

	/* Merely opening a device or a FIFO has effects, so look first. */
	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -EINVAL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		return fd;
	close(fd);
	return -EINVAL;
}

const char *jit_file_error(int err)
{
	return err == -EINVAL ? "not a regular file" : strerror(-err);
}

int jit_file__map(struct jit_file *file, int fd, const char *path)
{
	void *data;

	memset(file, 0, sizeof(*file));
	if (fstat(fd, &file->st))
		return -errno;
	if ((uint64_t)file->st.st_size > SIZE_MAX / 2)
		return -EFBIG;
	file->path = strdup(path);
	if (!file->path)
		return -ENOMEM;
	if (!file->st.st_size)
		return 0;

	data = mmap(NULL, file->st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED) {
		int err = -errno;

		jit_file__close(file);
		return err;
	}
	file->data = data;
	file->size = file->st.st_size;
	guard(file);
	return 0;
}

int jit_file__open(struct jit_file *file, const char *path)
{
	int fd = jit_open_regular(path), err;

	memset(file, 0, sizeof(*file));
	if (fd < 0)
		return fd;
	err = jit_file__map(file, fd, path);
	close(fd);
	return err;
}

void jit_file__close(struct jit_file *file)
{
	if (file->data) {
		unguard(file);
		munmap((void *)file->data, file->size);
	}
	free(file->path);
	memset(file, 0, sizeof(*file));
}

bool jit_path(char path[PATH_MAX], const char *format, ...)
{
	va_list args;
	int size;

	va_start(args, format);
	size = vsnprintf(path, PATH_MAX, format, args);
	va_end(args);
	if (size >= 0 && size < PATH_MAX)
		return true;
	errno = ENAMETOOLONG;
	return false;
}

bool jit_path__folder(char folder[PATH_MAX], const char *file)
{
	char copy[PATH_MAX];

	return jit_path(copy, "%s", file) && jit_path(folder, "%s", dirname(copy));
}

struct jit_str jit_path__name(struct jit_str path)
{
	const char *slash = memrchr(path.data, '/', path.size);

	return slash ? (struct jit_str){ slash + 1, path.data + path.size - slash - 1 } : path;
}

const char *jit_temp_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

bool jit_path__is_stream(const char *path)
{
	struct stat st;

	return !strcmp(path, "-") ||
	       (!stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode));
}

int jit_make_folders(const char *path)
{
	char parent[PATH_MAX];
	int err;

	if (!mkdir(path, 0700) || errno == EEXIST)
		return 0;
	if (errno != ENOENT || !jit_path__folder(parent, path) || !strcmp(parent, path))
		return -errno;
	err = jit_make_folders(parent);
	if (!err && mkdir(path, 0700) && errno != EEXIST)
		err = -errno;
	return err;
}

/*
 * This cleans up after failures, and running out of memory is one. nftw() allocates, and would then
 * leave a half-made output behind.
 */
static int remove_tree(int parent, const char *name, int levels)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct dirent64 entries[4], *entry;
	long size;

	while (fd >= 0 && levels && (size = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (long at = 0; at < size; at += entry->d_reclen) {
			entry = (void *)((char *)entries + at);
			if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
				remove_tree(fd, entry->d_name, levels - 1);
		}
	}
	if (fd >= 0)
		close(fd);
	return unlinkat(parent, name, fd >= 0 ? AT_REMOVEDIR : 0);
}

int jit_remove_tree(const char *path)
{
	int cause = errno, err = remove_tree(AT_FDCWD, path, MAX_LEVELS) ? -errno : 0;

	errno = cause;
	return err;
}

int jit_write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (written <= 0)
			return jit_fail(written ? errno : EIO);
		at += written;
		size -= written;
	}
	return 0;
}
