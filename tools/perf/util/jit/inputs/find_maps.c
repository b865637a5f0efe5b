// SPDX-License-Identifier: GPL-2.0
/* Finds the perf-PID.map of a process, and decides whether to trust it. */
#include <unistd.h>

#include "finder.h"

/* Anyone can write to /tmp, so a stranger's map could put any names into the profile. */
static bool is_trusted(const struct jit_finder *finder, uid_t owner)
{
	const struct jit_source *dump = finder->process->dump;

	return finder->opts->force || !owner || owner == geteuid() ||
	       owner == finder->recording->parts->file.st.st_uid ||
	       (finder->is_live && owner == finder->live.owner) ||
	       (dump && owner == dump->file.st.st_uid);
}

static int list_rows(struct jit_finder *finder, struct jit_map *map)
{
	const struct jit_recording *recording = finder->recording;
	struct jit_process *process = finder->process;
	int err = jit_map__read(map, finder->diag);

	map->source.pid = finder->own_pid;
	if (process->dump && process->dump->target.address_size)
		map->source.target = process->dump->target;
	else
		map->source.target = jit_target__by_name(jit_recording__text(recording, JIT_FEATURE_ARCH),
							 recording->swap);
	for (uint32_t i = 0; i < map->codes.count && !err; i++) {
		const struct jit_code *code = &map->codes.at[i];
		struct jit_placement row = { { code->addr, code->addr + code->size, 0 }, JIT_NEVER, code };

		err = jit_array__push(&process->listed.list, row);
	}
	process->map = &map->source;
	jit_diag__note(finder->diag, "%s (pid %u): %u functions in %s", process->comm, process->pid,
		       map->codes.count, map->source.file.path);
	return err;
}

/* Returns whether the open @file, reached through a link or file of @link_owner, will do. */
static bool will_do(const struct jit_finder *finder, const struct jit_file *file, uid_t link_owner)
{
	const struct jit_process *process = finder->process;
	uid_t owner = is_trusted(finder, link_owner) ? file->st.st_uid : link_owner;

	/* A later process with this pid has it. */
	if (jit_table__get(&finder->by_file, jit_file_key(&file->st)) != JIT_NONE)
		return false;
	if (jit_finder__is_stale(finder, &file->st)) {
		jit_diag__warn(finder->diag, "%s is stale: it was last written before %s (pid %u) began, so it is not used",
			       file->path, process->comm, process->pid);
		return false;
	}
	if (!is_trusted(finder, owner)) {
		jit_diag__warn(finder->diag, "%s is skipped: its owner (uid %u) is not you, root, or the owner of the recording or the process; -f uses it anyway",
			       file->path, owner);
		return false;
	}
	return true;
}

/* Returns 1 if the map at @path was taken, 0 if not, or -ENOMEM. */
static int try_path(struct jit_finder *finder, const char *path, uid_t link_owner)
{
	struct jit_map *map = calloc(1, sizeof(*map));
	int err;

	if (!map)
		return -ENOMEM;
	err = jit_file__open(&map->source.file, path);
	if (err && err != -ENOMEM)
		jit_diag__warn(finder->diag, "%s is skipped: %s", path, jit_file_error(err));
	if (err || !will_do(finder, &map->source.file, link_owner)) {
		jit_map__delete(map);
		return err == -ENOMEM ? err : 0;
	}
	if (jit_array__push(&finder->sources->maps, map)) {
		jit_map__delete(map);
		return -ENOMEM;
	}
	return jit_table__set(&finder->by_file, jit_file_key(&map->source.file.st), JIT_NONE - 1) ?:
	       list_rows(finder, map) ?: 1;
}

static int find_by_pid(struct jit_finder *finder, uint32_t pid)
{
	struct jit_places places;
	uint64_t tried = 0;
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
		if (found || lstat(place, &st) || jit_file_key(&st) == tried)
			continue;
		tried = jit_file_key(&st);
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
