// SPDX-License-Identifier: GPL-2.0
#include "litter.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../intern.h"

#define V8_LOG_HEAD 65536

struct litter {
	struct jit_intern folders;
	struct jit_table pids;		/* those that the family's files are named after */
	struct timespec since;
	struct jit_diag *diag;
};

static bool is_before(struct timespec a, struct timespec b)
{
	return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* Files are stamped with the coarse clock, which lags by up to a tick. */
struct timespec jit_litter__now(void)
{
	struct timespec now, coarse;

	clock_gettime(CLOCK_REALTIME, &now);
	while (!clock_gettime(CLOCK_REALTIME_COARSE, &coarse) && is_before(coarse, now) &&
	       coarse.tv_sec + 1 >= now.tv_sec)
		usleep(1000);
	return now;
}

/* The pid in the name of a file that a runtime logs to, or 0. */
static uint32_t pid_in_name(const char *name)
{
	static const char *const patterns[] = {
		"jit-[1-9]*.dump", "perf-[1-9]*.map", "perfinfo-[1-9]*.map",
		"isolate-0x*-[1-9]*-v8.log",
	};

	for (size_t i = 0; i < JIT_COUNT(patterns); i++) {
		const char *number = strchr(name, '-');
		unsigned long pid;
		char *end;

		if (fnmatch(patterns[i], name, 0))
			continue;
		if (name[0] == 'i')
			number = strchr(number + 1, '-');
		pid = strtoul(number + 1, &end, 10);
		return pid <= INT_MAX && !strcmp(end, strrchr(patterns[i], '*') + 1) ? pid : 0;
	}
	return 0;
}

/* Whoever has named a folder for dumps wants to find them there. */
static bool is_chosen_folder(const char *folder)
{
	static const char *const variables[] = {
		"DOTNET_PerfMapJitDumpPath", "COMPlus_PerfMapJitDumpPath",
	};
	char chosen[PATH_MAX];

	for (size_t i = 0; i < JIT_COUNT(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && realpath(value, chosen) && !strcmp(folder, chosen))
			return true;
	}
	return strstr(folder, "/.debug/jit/");
}

static int add_folder(struct litter *litter, const char *folder)
{
	uint32_t id;

	if (is_chosen_folder(folder))
		return 0;
	return jit_intern__add(&litter->folders, jit_str(folder), &id) < 0 ? -ENOMEM : 0;
}

static int add_process(struct litter *litter, const struct jit_process *process)
{
	int err = jit_table__set(&litter->pids, process->pid, 0);
	char folder[PATH_MAX];

	for (uint32_t i = 0; i < process->mappings.count && !err; i++) {
		const char *path = process->mappings.at[i].name;

		if (!jit_mapping__is_dump(&process->mappings.at[i]) ||
		    !jit_path__folder(folder, path))
			continue;
		/* In a pid namespace, files have the process's own number. */
		err = jit_table__set(&litter->pids, pid_in_name(strrchr(path, '/') + 1), 0) ?:
		      add_folder(litter, folder);
	}
	return err;
}

static bool is_new_file(int folder, const char *name, struct timespec since)
{
	struct statx_timestamp made;
	struct statx file;

	if (statx(folder, name, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_BTIME | STATX_MTIME, &file))
		return false;
	made = file.stx_mask & STATX_BTIME ? file.stx_btime : file.stx_mtime;
	return S_ISREG(file.stx_mode) &&
	       !is_before((struct timespec){ made.tv_sec, made.tv_nsec }, since);
}

/* With node --prof, V8's log is the user's own profile. */
static bool is_wanted_v8_log(int folder, const char *name)
{
	static const char sign[] = "\nprofiler,";
	char head[V8_LOG_HEAD];
	ssize_t size;
	int fd;

	if (!jit_str__ends(jit_str(name), ".log"))
		return false;
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, head, sizeof(head));
	close(fd);
	return size > 0 && memmem(head, size, sign, strlen(sign));
}

static void sweep(const struct litter *litter, const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		const char *name = entry->d_name;
		uint32_t pid = pid_in_name(name);

		if (!pid || jit_table__get(&litter->pids, pid) == JIT_NONE ||
		    !is_new_file(dirfd(folder), name, litter->since) ||
		    is_wanted_v8_log(dirfd(folder), name))
			continue;
		if (unlinkat(dirfd(folder), name, 0))
			jit_diag__warn(litter->diag, "cannot remove %s/%s: %s", path, name,
				       strerror(errno));
	}
	closedir(folder);
}

int jit_litter__remove(const struct jit_family *family, struct timespec since,
		       struct jit_diag *diag)
{
	struct litter litter = { .since = since, .diag = diag };
	int err = add_folder(&litter, ".") ?: add_folder(&litter, "/tmp");

	for (uint32_t i = 0; i < family->members.count && !err; i++)
		err = add_process(&litter, family->members.at[i]);
	for (uint32_t i = 0; i < litter.folders.entries.count && !err; i++)
		sweep(&litter, jit_intern__text(&litter.folders, i).data);
	jit_intern__free(&litter.folders);
	jit_table__free(&litter.pids);
	return err;
}
