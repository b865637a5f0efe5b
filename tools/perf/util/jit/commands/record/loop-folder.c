// SPDX-License-Identifier: GPL-2.0
#include "loop-folder.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/file.h"
#include "../../base/proc.h"

#define NAME_START "perf-jit-%Y%m%dT%H%M%S."

struct finished {
	uint64_t began, size;
	pid_t recorder;
};

int jit_loop_folder__open(struct jit_loop_folder *folder, const char *path, struct jit_diag *diag)
{
	struct stat st;

	*folder = (struct jit_loop_folder){ .path = path, .recorder = getpid() };
	gethostname(folder->host, sizeof(folder->host) - 1);
	for (size_t i = 0; folder->host[i]; i++) {
		char letter = folder->host[i];

		folder->host_in_name[i] = isalnum((unsigned char)letter) || strchr(".-", letter) ? letter : '_';
	}
	if (!stat(path, &st) && !S_ISDIR(st.st_mode))
		return jit_diag__error(diag, -ENOTDIR, "--loop writes to a folder, and %s is none", path);
	if (jit_make_folders(path) || access(path, W_OK | X_OK))
		return jit_diag__errno(diag, "cannot write to %s", path);
	return 0;
}

static bool make_name(const struct jit_loop_folder *folder, uint64_t began, pid_t recorder,
		      char path[PATH_MAX])
{
	time_t seconds = (time_t)(began / JIT_SECOND);
	char start[NAME_MAX];
	struct tm date;

	return gmtime_r(&seconds, &date) && strftime(start, sizeof(start), NAME_START, &date) &&
	       jit_path(path, "%s/%s%03uZ-%s-%d.pb.gz", folder->path, start,
			(unsigned int)(began % JIT_SECOND / JIT_MILLISECOND), folder->host_in_name,
			recorder);
}

bool jit_loop_folder__name(const struct jit_loop_folder *folder, uint64_t began, char path[PATH_MAX])
{
	return make_name(folder, began, folder->recorder, path);
}

/* A file is ours only if we would have given it this very name. */
static bool is_ours(const struct jit_loop_folder *folder, const char *name, struct finished *file)
{
	struct tm date = { 0 };
	const char *rest = strptime(name, NAME_START, &date), *pid = strrchr(name, '-');
	char path[PATH_MAX];
	struct stat st;

	if (!rest || !pid)
		return false;
	file->began = timegm(&date) * JIT_SECOND + strtoul(rest, NULL, 10) * JIT_MILLISECOND;
	file->recorder = (pid_t)strtol(pid + 1, NULL, 10);
	if (!make_name(folder, file->began, file->recorder, path) ||
	    strcmp(jit_path__name(jit_str(path)).data, name) || lstat(path, &st))
		return false;
	file->size = st.st_size;
	return S_ISREG(st.st_mode) && st.st_uid == geteuid() &&
	       (file->recorder == folder->recorder || !jit_pid__is_alive(file->recorder));
}

int jit_loop_folder__trim(const struct jit_loop_folder *folder,
			  const struct jit_loop_settings *settings, uint64_t now, struct jit_diag *diag)
{
	DIR *list = settings->keep_time || settings->keep_bytes ? opendir(folder->path) : NULL;
	JIT_ARRAY(struct finished) files = { 0 };
	const struct dirent *entry;
	char path[PATH_MAX];
	struct finished it;
	uint64_t total = 0;
	int err = 0;

	if (!list)
		return 0;
	while (!err && (entry = readdir(list))) {
		if (!is_ours(folder, entry->d_name, &it))
			continue;
		total += it.size;
		err = jit_array__push(&files, it);
	}
	closedir(list);
	if (!err)
		err = jit_array__sort(&files, began);
	for (uint32_t i = 0; i + 1 < files.count && !err; i++) {
		it = files.at[i];
		if (!(settings->keep_bytes && total > settings->keep_bytes) &&
		    !(settings->keep_time && it.began + settings->interval + settings->keep_time <= now))
			break;
		total -= it.size;
		if (make_name(folder, it.began, it.recorder, path) && unlink(path) && errno != ENOENT)
			jit_diag__warn(diag, "not-removed", "cannot remove %s: %s", path, strerror(errno));
	}
	jit_array__free(&files);
	return err;
}
