// SPDX-License-Identifier: GPL-2.0
#include "workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "../../base/spawn.h"

/* -agentpath ends a path at the first of these, and LD_PRELOAD at the others. */
#define SEPARATORS "=: "

static bool is_writable(const char *folder)
{
	return !access(folder, W_OK | X_OK);
}

/* A library is mapped for execution, and so is a dump: that is how perf comes to know of it. */
static bool is_executable(const char *folder)
{
	struct statvfs mount;

	return is_writable(folder) && !statvfs(folder, &mount) && !(mount.f_flag & ST_NOEXEC);
}

/* Whether all of the command can load @path. What root starts may go on as any other user. */
static bool is_loadable(const char *path)
{
	char part[PATH_MAX];
	struct stat st;

	if (!realpath(path, part) || strpbrk(part, SEPARATORS))
		return false;
	for (; !geteuid() && part[0] && part[1]; *strrchr(part, '/') = '\0') {
		if (stat(part, &st) || !(st.st_mode & (S_ISDIR(st.st_mode) ? S_IXOTH : S_IROTH)))
			return false;
	}
	return true;
}

static bool suits_copies(const char *folder)
{
	return is_executable(folder) && is_loadable(folder);
}

static const char *choose_place(bool (*suits)(const char *folder), const char *last_resort)
{
	const char *const places[] = { jit_temp_folder(), "/tmp", "/var/tmp", "/dev/shm", last_resort };

	for (size_t i = 0; i < JIT_COUNT(places); i++) {
		if (places[i] && suits(places[i]))
			return places[i];
	}
	return NULL;
}

/*
 * Under root, other users must be able to create logs, and a runtime chooses its files' modes. So
 * what keeps them private is the folder's random name, which only the command is told.
 */
static int make_subfolders(struct jit_workspace *workspace, const char *parent)
{
	if (!jit_path(workspace->logs, "%s/logs.XXXXXX", parent) || !mkdtemp(workspace->logs) ||
	    chmod(workspace->logs, geteuid() ? 0700 : 01733))
		return -errno;
	if (!jit_path(workspace->settings, "%s/settings", parent) ||
	    mkdir(workspace->settings, 0755) || chmod(workspace->settings, 0755))
		return -errno;
	if (!jit_path(workspace->lease, "%s/" JIT_LEASE_NAME, workspace->logs) ||
	    mkfifo(workspace->lease, 0644) || chmod(workspace->lease, 0644))
		return -errno;
	workspace->lease_fd = open(workspace->lease, O_RDWR | O_CLOEXEC);
	return workspace->lease_fd < 0 ? -errno : 0;
}

int jit_workspace__create(struct jit_workspace *workspace, const char *last_resort,
			  struct jit_diag *diag)
{
	const char *place = choose_place(is_executable, last_resort);
	char path[PATH_MAX];
	int err;

	if (!place)
		place = choose_place(is_writable, last_resort);
	if (!place)
		place = jit_temp_folder();
	workspace->lease_fd = -1;
	err = jit_folder__create_in(&workspace->private, place, geteuid() ? 0700 : 0711, path, diag);
	if (err)
		return err;
	err = make_subfolders(workspace, path);
	if (err)
		jit_diag__error(diag, err, "cannot write to %s: %s", path, strerror(-err));
	return err;
}

void jit_workspace__end_lease(struct jit_workspace *workspace)
{
	if (workspace->lease[0] && workspace->lease_fd >= 0)
		close(workspace->lease_fd);
	workspace->lease_fd = -1;
}

void jit_workspace__free(struct jit_workspace *workspace, bool keep_logs, bool keep_copies)
{
	jit_workspace__end_lease(workspace);
	if (keep_logs)
		jit_folder__keep(&workspace->private);
	if (keep_copies)
		jit_folder__keep(&workspace->copies);
	jit_folder__remove(&workspace->private);
	jit_folder__remove(&workspace->copies);
}

static bool find_in(const char *folder, const char *below, const char *name, char path[PATH_MAX])
{
	char candidate[PATH_MAX];

	return folder && jit_path(candidate, "%s/%s/%s", folder, below, name) &&
	       realpath(candidate, path);
}

bool jit_library__find(const char *name, char path[PATH_MAX])
{
	char self[PATH_MAX];

	if (!realpath("/proc/self/exe", self))
		return false;
	*strrchr(self, '/') = '\0';
	if (find_in(self, ".", name, path))
		return true;
	if (jit_inside_perf &&
	    (find_in(self, "../lib64", name, path) || find_in(self, "../lib", name, path)))
		return true;
	return find_in(self, "../lib/perf-jit", name, path) ||
	       find_in(jit_installed_libdir, ".", name, path);
}

int jit_library__copy(int from, int folder, const char *name, mode_t mode)
{
	int copy = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	ssize_t sent;
	int err;

	if (copy < 0)
		return -errno;
	do
		sent = sendfile(copy, from, NULL, INT_MAX);
	while (sent > 0);
	err = sent < 0 || fchmod(copy, mode) ? -errno : 0;
	return close(copy) ? -errno : err;
}

bool jit_workspace__offer(struct jit_workspace *workspace, char path[PATH_MAX])
{
	struct jit_diag silent = { 0 };
	char name[PATH_MAX];
	const char *place;
	int library, err;

	if (is_loadable(path))
		return true;
	if (!workspace->copies.name[0]) {
		place = choose_place(suits_copies, NULL);
		if (!place || jit_folder__create_in(&workspace->copies, place, 0755,
						    workspace->copies_path, &silent))
			return false;
	}
	jit_path(name, "%s", jit_path__name(jit_str(path)).data);
	library = jit_open_regular(path);
	if (library < 0)
		return false;
	err = jit_library__copy(library, workspace->copies.fd, name, 0555);
	close(library);
	return !err && jit_path(path, "%s/%s", workspace->copies_path, name);
}
