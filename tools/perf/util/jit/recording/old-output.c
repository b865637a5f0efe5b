// SPDX-License-Identifier: GPL-2.0
#include "old-output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* Two writers that finish together take turns, and each turn is a few renames. */
#define MAX_WAIT_MS 2000

/* The one that arrives: a draft, or else a path. */
struct arrival {
	struct jit_draft *draft;
	const char *from;
};

/*
 * Returns a descriptor to close, or -1. Another's lock on the folder delays us but can't stop us.
 */
static int take_turn(const char *path)
{
	char folder[PATH_MAX];
	int fd = jit_path__folder(folder, path) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;

	for (int waited = 0; fd >= 0 && waited < MAX_WAIT_MS; waited++) {
		if (!flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
			break;
		usleep(1000);
	}
	return fd;
}

static bool is_worth_keeping(const struct stat *earlier, const char *input)
{
	struct stat st;

	if (input && !(strcmp(input, "-") ? stat(input, &st) : fstat(STDIN_FILENO, &st)) &&
	    st.st_dev == earlier->st_dev && st.st_ino == earlier->st_ino)
		return false;
	return earlier->st_size || S_ISDIR(earlier->st_mode);
}

int jit_output__check_folder(const char *path)
{
	DIR *folder = opendir(path);
	struct dirent *entry;
	bool only = true;

	if (!folder)
		return -errno;
	while (only && (entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (jit_str__starts(jit_str(name), "data."))
			only = !name[5 + strspn(name + 5, "0123456789")];
		else
			only = !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "data") ||
			       jit_str__starts(jit_str(name), "kcore_dir");
	}
	closedir(folder);
	errno = EISDIR;
	return only ? 0 : -EISDIR;
}

/* rename() puts no folder over a file or a full folder, and no file over a folder. */
static int rename_over(const char *from, const char *to)
{
	int err = rename(from, to) ? -errno : 0;

	if (err == -EISDIR || err == -ENOTEMPTY || err == -EEXIST)
		err = jit_output__check_folder(to);
	else if (err == -ENOTDIR)
		err = 0;
	else
		return err;
	if (!err)
		err = jit_remove_tree(to);
	if (!err && rename(from, to))
		err = -errno;
	return err;
}

static int arrive(struct arrival new, const char *path)
{
	if (new.draft)
		return jit_draft__replace(new.draft, path);
	if (!renameat2(AT_FDCWD, new.from, AT_FDCWD, path, RENAME_EXCHANGE))
		return 0;
	return rename_over(new.from, path);
}

static int replace(struct arrival new, const char *path, const char *input)
{
	char old[PATH_MAX];
	struct stat earlier;
	int err;

	if (lstat(path, &earlier) || !is_worth_keeping(&earlier, input))
		return arrive(new, path);
	if (!jit_path(old, "%s.old", path))
		return -errno;
	err = rename_over(path, old);
	if (err)
		return err;
	err = arrive(new, path);
	if (err)
		rename(old, path);
	return err;
}

static int replace_in_turn(struct arrival new, const char *path, const char *input)
{
	int turn = take_turn(path), err;
	sigset_t signals;

	jit_signals__hold(&signals);
	err = replace(new, path, input);
	if (turn >= 0)
		close(turn);
	jit_signals__release(&signals);
	errno = -err;
	return err;
}

int jit_output__publish(struct jit_draft *draft, const char *path, const char *input)
{
	return replace_in_turn((struct arrival){ .draft = draft }, path, input);
}

int jit_output__move_in(const char *from, const char *path, const char *input)
{
	return replace_in_turn((struct arrival){ .from = from }, path, input);
}
