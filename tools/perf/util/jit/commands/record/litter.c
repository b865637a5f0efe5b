// SPDX-License-Identifier: GPL-2.0
#include "litter.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../recording/sample.h"

/* The kernel's limit. */
#define MAX_PIDS (1 << 22)
#define MMAP_FIELDS_AFTER_PID 28
#define MMAP2_FIELDS_AFTER_PID 60
#define V8_LOG_HEAD 65536

/* A process was made by @parent, or else it announced the dump at @dump. */
struct event {
	uint64_t time;
	uint32_t pid, parent;
	char *dump;
};

enum { OURS_NOW = 1, OURS_ONCE = 2 };

struct litter {
	JIT_ARRAY(struct event) events;
	JIT_ARRAY(const char *) folders;
	uint8_t *pids;			/* OURS_* for each */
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
		return pid < MAX_PIDS && !strcmp(end, strrchr(patterns[i], '*') + 1) ? pid : 0;
	}
	return 0;
}

static int read_event(struct litter *litter, const struct jit_recording *recording,
		      const struct jit_record *record)
{
	struct jit_cursor in = record->body;
	struct event event = { .pid = jit_cursor__u32(&in) };

	if (record->type == JIT_RECORD_FORK) {
		event.parent = jit_cursor__u32(&in);
	} else {
		struct jit_str path;

		jit_cursor__take(&in, record->type == JIT_RECORD_MMAP ? MMAP_FIELDS_AFTER_PID :
									MMAP2_FIELDS_AFTER_PID);
		path = jit_cursor__string(&in);
		if (!jit_str__starts(path, "/") || !jit_str__ends(path, ".dump"))
			return 0;
		event.dump = strdup(path.data);
		if (!event.dump)
			return -ENOMEM;
	}
	event.time = jit_record__time(record, recording);
	if (!jit_array__push(&litter->events, event))
		return 0;
	free(event.dump);
	return -ENOMEM;
}

static int read_events(struct litter *litter, const char *path)
{
	struct jit_recording recording;
	struct jit_record record;
	struct jit_reader reader;
	int err = jit_recording__open(&recording, path, true, litter->diag);

	if (!err) {
		jit_reader__init(&reader, &recording, litter->diag);
		while (!err && jit_reader__next(&reader, &record)) {
			if (record.type == JIT_RECORD_FORK || record.type == JIT_RECORD_MMAP ||
			    record.type == JIT_RECORD_MMAP2)
				err = read_event(litter, &recording, &record);
		}
		err = jit_reader__finish(&reader, err);
	}
	jit_recording__close(&recording);
	return err ?: jit_array__sort(&litter->events, time);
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
	jit_array__for_each(known, &litter->folders) {
		if (!strcmp(*known, folder))
			return 0;
	}
	return is_chosen_folder(folder) ? 0 : jit_array__push(&litter->folders, folder);
}

static int add_dump(struct litter *litter, char *path)
{
	char *slash = strrchr(path, '/');

	/* In a pid namespace, files have the process's own number. */
	litter->pids[pid_in_name(slash + 1)] |= OURS_ONCE;
	*slash = '\0';
	return add_folder(litter, *path ? path : "/");
}

/* A recording may show other processes too, and a pid may pass from one of ours to one of those. */
static int follow_family(struct litter *litter, uint32_t command)
{
	uint8_t *pids = litter->pids;
	int err = add_folder(litter, ".") ?: add_folder(litter, "/tmp");

	pids[command] = OURS_NOW | OURS_ONCE;
	jit_array__for_each(event, &litter->events) {
		if (err || event->pid >= MAX_PIDS || event->parent >= MAX_PIDS)
			continue;
		if (event->dump)
			err = pids[event->pid] & OURS_NOW ? add_dump(litter, event->dump) : 0;
		else if (pids[event->parent] & OURS_NOW)
			pids[event->pid] = OURS_NOW | OURS_ONCE;
		else if (event->pid != command)
			pids[event->pid] &= ~OURS_NOW;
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

		if (!pid || !litter->pids[pid] || !is_new_file(dirfd(folder), name, litter->since) ||
		    is_wanted_v8_log(dirfd(folder), name))
			continue;
		if (unlinkat(dirfd(folder), name, 0))
			jit_diag__warn(litter->diag, "cannot remove %s/%s: %s", path, name,
				       strerror(errno));
	}
	closedir(folder);
}

void jit_litter__remove(const char *recording, pid_t command, struct timespec since,
			struct jit_diag *diag)
{
	struct litter litter = { .pids = calloc(MAX_PIDS, 1), .since = since, .diag = diag };
	int err = litter.pids ? read_events(&litter, recording) : -ENOMEM;

	err = err ?: follow_family(&litter, command);
	if (err)
		jit_diag__warn(diag, "cannot clear the runtimes' logs away: %s", strerror(-err));
	for (uint32_t i = 0; i < litter.folders.count && !err; i++)
		sweep(&litter, litter.folders.at[i]);

	jit_array__for_each(event, &litter.events)
		free(event->dump);
	jit_array__free(&litter.events);
	jit_array__free(&litter.folders);
	free(litter.pids);
}
