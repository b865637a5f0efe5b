// SPDX-License-Identifier: GPL-2.0
/* Finds the perf-PID.map of a process, and decides whether to trust it. */
#include <unistd.h>

#include "../logs/map_times.h"
#include "finder.h"

/* How many of the last loads of a cut dump are looked for in the map. */
#define LOADS_TRIED 16

/* Anyone can write to /tmp, so a stranger's map could put any names into the profile. */
static bool is_trusted(const struct jit_finder *finder, uid_t owner)
{
	const struct jit_source *dump = finder->process->dump;

	return finder->opts->force || !owner || owner == geteuid() ||
	       owner == finder->recording->parts->file.st.st_uid ||
	       (finder->is_live && owner == finder->live.owner) ||
	       (dump && owner == dump->file.st.st_uid);
}

/* The times are in one of the user's folders, or beside the map. Returns 0 or -ENOMEM. */
static int find_times(const struct jit_finder *finder, const struct jit_map *map,
		      struct jit_map_times *times)
{
	const char *map_path = map->source.file.path;
	struct jit_places places;
	char path[PATH_MAX];
	int err = 0;

	if (!finder->recording->timed || !finder->recording->attrs.at->monotonic ||
	    !jit_path(path, "%.*s.times", (int)(strlen(map_path) - strlen(".map")), map_path))
		return 0;
	jit_places__init(&places, finder, path);
	jit_places__add(&places, path[0] == '/' ? "" : ".", path);
	jit_places__for_each(place, &places) {
		struct stat st;

		if (!err && !times->sizes.count && !lstat(place, &st) &&
		    is_trusted(finder, st.st_uid) && !jit_finder__is_stale(finder, &st) &&
		    jit_map_times__read(times, place, map) == -ENOMEM)
			err = -ENOMEM;
	}
	if (places.paths.failed)
		err = -ENOMEM;
	jit_buf__free(&places.paths);
	return err;
}

/*
 * A runtime writes each function to both logs in the same order. So if the dump's last load is its
 * Nth with that place and size, the rows after the map's Nth such row are those that the dump lost.
 * The count begins at the dump's first new load, and the row number @first.
 */
static uint32_t find_first_lost_row(const struct jit_dump *dump, const struct jit_map *map, uint32_t first)
{
	for (uint32_t end = dump->codes.count;
	     end > dump->first_new_code && dump->codes.count - end < LOADS_TRIED; end--) {
		const struct jit_code *last = &dump->codes.at[end - 1];
		uint32_t loads = 0;

		for (const struct jit_code *code = dump->codes.at + dump->first_new_code; code <= last; code++) {
			if (code->addr == last->addr && code->size == last->size)
				loads++;
		}
		/* With gaps the counts may differ, and too early a row is the safe one. */
		if (dump->has_gaps || map->has_gaps)
			loads = 1;
		for (uint32_t i = first; i < map->rows.count; i++) {
			const struct jit_map_row *row = &map->rows.at[i];

			if (row->start == last->addr && row->end - row->start == last->size && !--loads)
				return i + 1;
		}
	}
	return first;
}

/* An interval reads only some of the old loads and rows, so it counts on from where the last did. */
static uint32_t follow_dump(const struct jit_dump *dump, const struct jit_map *map)
{
	struct jit_catalog *catalog = &map->catalog->base;
	uint32_t first;

	if (catalog->held == JIT_NEVER) {
		catalog->held = 0;
		if (map->passages.is_partial)
			return 0;
	}
	first = find_first_lost_row(dump, map, jit_array__count_up_to(&map->rows, ends_at, catalog->held));
	if (first)
		catalog->held = jit_max(catalog->held, map->rows.at[first - 1].ends_at);
	return first;
}

static int list_rows(struct jit_finder *finder, struct jit_map *map)
{
	const struct jit_recording *recording = finder->recording;
	struct jit_process *process = finder->process;
	struct jit_map_times times = { 0 };
	int err = finder->opts->catalogs ? jit_map__consult(map, finder->opts->catalogs, process) : 0;

	if (!err)
		err = jit_map__read(map, finder->diag);
	map->source.pid = finder->own_pid;
	if (process->dump && process->dump->target.address_size)
		map->source.target = process->dump->target;
	else
		map->source.target = jit_target__by_name(jit_recording__text(recording, JIT_FEATURE_ARCH),
							 recording->swap);
	if (!err && finder->cut_dump)
		process->first_lost_row = map->catalog ? follow_dump(finder->cut_dump, map) :
							 find_first_lost_row(finder->cut_dump, map, 0);
	if (!err)
		err = find_times(finder, map, &times);
	jit_array__for_each(code, &map->codes) {
		struct jit_placement whole = { { code->addr, code->addr + code->size, 0 }, JIT_NEVER, code };

		if (!err)
			err = jit_array__push(&process->listed_whole, whole);
	}
	for (uint32_t i = 0; i < map->rows.count && !err; i++) {
		const struct jit_map_row *row = &map->rows.at[i];
		struct jit_placement placement = {
			{ row->start, row->end, 0 }, JIT_NEVER, &map->codes.at[row->code],
		};
		uint64_t arrived;

		jit_map_times__bound(&times, row, &placement.layer.time, &arrived);
		err = jit_array__push(&process->listed.list, placement);
		if (!err && times.sizes.count)
			err = jit_array__push(&process->arrivals, arrived);
	}
	/* What we took out ourselves was gone before any sample. */
	process->map_has_gaps = map->has_gaps && !(map->catalog && jit_catalogs__own(finder->opts->catalogs,
										     map->source.file.path));
	process->map = &map->source;
	jit_diag__note(finder->diag, "%s (pid %u): %u functions in %s", process->comm, process->pid,
		       map->codes.count, map->source.file.path);
	jit_array__free(&times.sizes);
	jit_array__free(&map->rows);
	return err;
}

/* Returns whether the open @file, reached through a link or file of @link_owner, will do. */
static bool will_do(const struct jit_finder *finder, const struct jit_file *file, uid_t link_owner)
{
	const struct jit_process *process = finder->process;
	uid_t owner = is_trusted(finder, link_owner) ? file->st.st_uid : link_owner;

	if (jit_finder__is_stale(finder, &file->st)) {
		/* Old maps lie about in /tmp, and a process that has a dump needs none. */
		if (process->dump)
			return false;
		jit_diag__warn(finder->diag, "map-refused",
			       "%s is stale: it was last written before %s (pid %u) began, so it is not used",
			       file->path, process->comm, process->pid);
		return false;
	}
	if (!is_trusted(finder, owner)) {
		jit_diag__warn(finder->diag, "map-refused",
			       "%s is skipped: its owner (uid %u) is not you, root, or the owner of the recording or the process; -f uses it anyway",
			       file->path, owner);
		return false;
	}
	return true;
}

/* Returns 1 if the map at @path was taken, 0 if not, or -ENOMEM. */
static int try_path(struct jit_finder *finder, const char *path, uid_t link_owner)
{
	struct jit_map *map = calloc(1, sizeof(*map));
	struct jit_found_file *found = NULL;
	int err = map ? jit_file__open(&map->source.file, path) : -ENOMEM;

	if (!err) {
		found = jit_finder__file(finder, &map->source.file.st);
		err = found ? 0 : -ENOMEM;
	}
	if (err && err != -ENOMEM)
		jit_diag__warn(finder->diag, "map-refused",
			       "%s is skipped: %s", path, jit_file_error(err));
	/* If it is taken, a later process with this pid has it. */
	if (err || found->taker || !will_do(finder, &map->source.file, link_owner)) {
		jit_map__delete(map);
		return err == -ENOMEM ? err : 0;
	}
	if (jit_array__push(&finder->sources->maps, map)) {
		jit_map__delete(map);
		return -ENOMEM;
	}
	found->taker = finder->process;
	return list_rows(finder, map) ? -ENOMEM : 1;
}

static int find_by_pid(struct jit_finder *finder, uint32_t pid)
{
	struct jit_places places;
	struct stat tried = { 0 };
	char path[PATH_MAX];
	int found;

	jit_path(path, "/tmp/perf-%u.map", pid);
	jit_places__init(&places, finder, path);
	jit_places__add(&places, finder->beside, path + strlen("/tmp/"));
	/* Under a container's pid, a map in our own /tmp is some other process's. */
	if (pid == finder->process->pid)
		jit_places__add(&places, "", path);
	if (pid == finder->own_pid)
		jit_places__add_inside(&places, finder, "root", path);

	found = places.paths.failed ? -ENOMEM : 0;
	jit_places__for_each(place, &places) {
		struct stat st;

		/* Neighbouring places are often one file, which needs only one warning. */
		if (found || lstat(place, &st) ||
		    (st.st_dev == tried.st_dev && st.st_ino == tried.st_ino))
			continue;
		tried = st;
		found = try_path(finder, place, st.st_uid);
		finder->process->saw_map = true;
	}
	jit_buf__free(&places.paths);
	return found;
}

int jit_finder__map(struct jit_finder *finder)
{
	int found = find_by_pid(finder, finder->own_pid);

	/* Tools that copy a map out of a container give it the pid that perf saw. */
	if (!found && finder->own_pid != finder->process->pid)
		found = find_by_pid(finder, finder->process->pid);
	return found < 0 ? found : 0;
}
