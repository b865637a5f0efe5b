// SPDX-License-Identifier: GPL-2.0
#include "map-times.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/file-names.h"
#include "../../base/file.h"

#define LOOK_MS 5
/* A recording that stays on can't afford to wake so often, and takes fewer samples. */
#define LOOP_LOOK_MS 20
#define IDLE_MS 100
/* How often the maps of processes that have ended are let go of. */
#define PRUNE_NS 500000000
/* Each takes a descriptor, and a system call at every look. */
#define MAX_MAPS 256

static uint64_t now(void)
{
	return jit_now(CLOCK_MONOTONIC);
}

static int open_times(const struct jit_map_times *times, uint32_t pid, int flags)
{
	char path[PATH_MAX];

	if (!jit_path(path, "%s/perf-%u.times", times->folder, pid))
		return -1;
	return open(path, flags | O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
}

static void look_at(const struct jit_map_times *times, struct jit_watched_map *map)
{
	uint64_t before = now();
	struct stat st;
	int fd;

	if (fstat(map->fd, &st))
		return;
	if ((uint64_t)st.st_size != map->size) {
		fd = open_times(times, map->pid, O_CREAT | O_APPEND);
		if (fd >= 0 && map->seen)
			dprintf(fd, "%" PRIu64 " %" PRIu64 "\n", map->seen, map->size);
		map->size = st.st_size;
		before = now();
		if (fd >= 0) {
			dprintf(fd, "%" PRIu64 " %" PRIu64 "\n", before, map->size);
			close(fd);
		}
	}
	map->seen = before;
}

static void forget(struct jit_map_times *times, uint32_t index)
{
	close(times->maps.at[index].fd);
	times->maps.at[index] = times->maps.at[--times->maps.count];
}

/* The map was empty at the time @empty_at, unless that is 0. */
static void watch(struct jit_map_times *times, const char *path, pid_t writer, uint64_t empty_at)
{
	struct jit_watched_map map = { .writer = writer, .seen = empty_at };
	int earlier;

	if (!jit_path__is_map(path, &map.pid))
		return;
	if (!writer)
		map.writer = (pid_t)map.pid;
	/* The times of an earlier map of that name would mislead. */
	for (uint32_t i = times->maps.count; i--;) {
		if (times->maps.at[i].pid == map.pid)
			forget(times, i);
	}
	earlier = open_times(times, map.pid, O_TRUNC);
	if (earlier >= 0)
		close(earlier);

	map.fd = times->maps.count < MAX_MAPS ? open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
	if (map.fd >= 0 && jit_array__push(&times->maps, map))
		close(map.fd);
}

static void take_new_maps(struct jit_map_times *times)
{
	char events[BUFSIZ] __attribute__((aligned(__alignof__(struct inotify_event))));
	const struct inotify_event *event;
	uint64_t before = now();
	char path[PATH_MAX];
	ssize_t size;

	while ((size = read(times->inotify, events, sizeof(events))) > 0) {
		for (ssize_t at = 0; at < size; at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const void *)(events + at);
			if (event->len &&
			    jit_path(path, "%s/%s", event->wd == times->tmp_watch ? "/tmp" : times->folder,
				     event->name))
				watch(times, path, 0, times->listed);
		}
	}
	times->listed = before;
}

void jit_map_times__begin(struct jit_map_times *times, const char *folder, bool loops)
{
	*times = (struct jit_map_times){
		.folder = folder, .look_ms = loops ? LOOP_LOOK_MS : LOOK_MS, .listed = now(),
	};
	times->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	times->tmp_watch = inotify_add_watch(times->inotify, "/tmp", IN_CREATE);
	inotify_add_watch(times->inotify, folder, IN_CREATE);
}

void jit_map_times__add(struct jit_map_times *times, const struct jit_running *process,
			const char *folder)
{
	char path[PATH_MAX];

	if (folder ? jit_path(path, "%s/perf-%d.map", folder, process->own_pid) :
		     jit_path(path, "/proc/%d/root/tmp/perf-%d.map", process->pid, process->own_pid))
		watch(times, path, process->pid, 0);
}

int jit_map_times__look(struct jit_map_times *times)
{
	bool prune = now() - times->pruned > PRUNE_NS;

	if (prune)
		times->pruned = now();
	take_new_maps(times);
	for (uint32_t i = times->maps.count; i--;) {
		bool has_ended = prune && !jit_pid__is_alive(times->maps.at[i].writer);

		look_at(times, &times->maps.at[i]);
		if (has_ended)
			forget(times, i);
	}
	return times->maps.count ? times->look_ms : IDLE_MS;
}

void jit_map_times__free(struct jit_map_times *times)
{
	while (times->maps.count)
		forget(times, 0);
	jit_array__free(&times->maps);
	if (times->folder && times->inotify >= 0)
		close(times->inotify);
	times->folder = NULL;
}
