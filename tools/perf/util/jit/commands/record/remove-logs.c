// SPDX-License-Identifier: GPL-2.0
#include "remove-logs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "../../../../preload/rules.h"
#include "../../base/intern.h"

/* One kind of log, in all the folders where the processes of its runtime may have put it. */
struct sweep {
	const struct jit_switchboard *board;
	const struct jit_log_file *log;
	struct jit_intern folders;
	struct jit_table pids;		/* those that the processes' files are named after */
	struct timespec since;
	struct jit_diag *diag;
};

static bool is_before(struct timespec a, struct timespec b)
{
	return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* Files are stamped with the coarse clock, which lags by up to a tick. */
struct timespec jit_logs__now(void)
{
	struct timespec now, coarse;

	clock_gettime(CLOCK_REALTIME, &now);
	while (!clock_gettime(CLOCK_REALTIME_COARSE, &coarse) && is_before(coarse, now) &&
	       coarse.tv_sec + 1 >= now.tv_sec)
		usleep(1000);
	return now;
}

/* The pid in @name, if that is the name of a log of this kind; or 0. */
static uint32_t pid_in_name(const struct jit_log_file *log, const char *name)
{
	const char *pattern = jit_path__name(jit_str(log->path)).data;
	const char *mark = strstr(pattern, JIT_RULE_PID), *suffix = mark + strlen(JIT_RULE_PID);
	char start[PATH_MAX], whole[PATH_MAX];
	size_t size;

	if (!jit_str__ends(jit_str(name), suffix))
		return 0;
	size = strlen(name) - strlen(suffix);
	while (size && name[size - 1] >= '0' && name[size - 1] <= '9')
		size--;
	jit_path(start, "%.*s", (int)(mark - pattern), pattern);
	jit_path(whole, "%.*s", (int)size, name);
	return fnmatch(start, whole, 0) ? 0 : strtoul(name + size, NULL, 10);
}

static int add_folder_of(struct sweep *sweep, const char *path)
{
	char folder[PATH_MAX];
	uint32_t id;

	if (!jit_path__folder(folder, path))
		return 0;
	return jit_intern__add(&sweep->folders, jit_str(folder), &id) < 0 ? -ENOMEM : 0;
}

static int add_process(struct sweep *sweep, const struct jit_process *process)
{
	const char *dump = jit_process__dump_path(process);
	uint32_t pid = process->pid;
	int err;

	/* The library was in this process, and has left only what the user asked for. */
	if (dump && jit_str__starts(jit_str(dump), sweep->board->workspace->logs))
		return 0;
	/* In a pid namespace, files have the process's own number. */
	if (dump)
		jit_path__is_dump(dump, &pid);
	err = jit_table__set(&sweep->pids, pid, 0);
	/* A dump shows which the current folder was. */
	if (!err && dump && sweep->log->path[0] != '/')
		err = add_folder_of(sweep, dump);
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

static bool is_wanted(const struct sweep *sweep, const char *name)
{
	char answer[PATH_MAX];

	return jit_path(answer, "%s/%s" JIT_WANTED_SUFFIX, sweep->board->workspace->logs, name) &&
	       !access(answer, F_OK);
}

static void sweep_folder(const struct sweep *sweep, const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		const char *name = entry->d_name;
		uint32_t pid = pid_in_name(sweep->log, name);

		if (!pid || jit_table__get(&sweep->pids, pid) == JIT_NONE ||
		    !is_new_file(dirfd(folder), name, sweep->since) || is_wanted(sweep, name))
			continue;
		if (unlinkat(dirfd(folder), name, 0))
			jit_diag__warn(sweep->diag, "logs-left", "cannot remove %s/%s: %s", path, name,
				       strerror(errno));
	}
	closedir(folder);
}

static int run_sweep(struct sweep *sweep, const struct jit_descendants *descendants,
		     const struct jit_runtime *runtime)
{
	int err = add_folder_of(sweep, sweep->log->path);

	for (uint32_t i = 0; i < descendants->members.count && !err; i++) {
		const struct jit_process *process = descendants->members.at[i], *mapper = process;

		/* A forked child has mapped no runtime itself, and may log all the same. */
		while (mapper->parent && !jit_process__runtime(mapper))
			mapper = mapper->parent;
		if (jit_process__runtime(mapper) == runtime)
			err = add_process(sweep, process);
	}
	for (uint32_t i = 0; i < sweep->folders.entries.count && sweep->pids.count && !err; i++)
		sweep_folder(sweep, jit_intern__text(&sweep->folders, i).data);
	jit_intern__free(&sweep->folders);
	jit_table__free(&sweep->pids);
	return err;
}

int jit_logs__remove(const struct jit_descendants *descendants, const struct jit_switchboard *board,
		     struct timespec since, struct jit_diag *diag)
{
	int err = 0;

	jit_array__for_each(switched, &board->on) {
		const struct jit_log_file *log = switched->runtime->logs;

		for (; log && log->path && !err; log++) {
			struct sweep sweep = { .board = board, .log = log, .since = since, .diag = diag };

			if (!jit_switchboard__is_asked_for(board, switched, log))
				err = run_sweep(&sweep, descendants, switched->runtime);
		}
	}
	return err;
}

void jit_logs__remove_made(const struct jit_workspace *workspace, bool only_empty)
{
	DIR *folder = workspace->logs[0] ? opendir(workspace->logs) : NULL;
	const struct dirent *entry;
	char path[PATH_MAX];
	struct stat st;
	uint32_t pid;

	while (folder && (entry = readdir(folder))) {
		struct jit_str name = jit_str(entry->d_name);

		if (jit_str__ends(name, JIT_MADE_SUFFIX) &&
		    jit_path(path, "/tmp/%.*s", (int)(name.size - strlen(JIT_MADE_SUFFIX)), name.data) &&
		    (jit_path__is_dump(path, &pid) || jit_path__is_map(path, &pid)) &&
		    !lstat(path, &st) && !(only_empty && st.st_size))
			unlink(path);
	}
	if (folder)
		closedir(folder);
}
