// SPDX-License-Identifier: GPL-2.0
#include "finder.h"

void jit_places__add(struct jit_places *places, const char *folder, const char *name)
{
	jit_buf__printf(&places->paths, "%s%s%s", folder, name[0] == '/' ? "" : "/", name);
	jit_buf__u8(&places->paths, 0);
}

void jit_places__init(struct jit_places *places, const struct jit_finder *finder, const char *path)
{
	const char *name = jit_path__name(jit_str(path)).data;

	memset(places, 0, sizeof(*places));
	for (size_t i = 0; i < finder->opts->nr_search_dirs; i++) {
		jit_places__add(places, finder->opts->search_dirs[i], name);
		/* The folder may be the root of a container. */
		jit_places__add(places, finder->opts->search_dirs[i], path);
	}
	places->chosen_end = places->paths.size;
}

void jit_places__add_inside(struct jit_places *places, const struct jit_finder *finder,
			    const char *link, const char *name)
{
	char folder[PATH_MAX];

	if (finder->is_live && jit_path(folder, "/proc/%u/%s", finder->process->pid, link))
		jit_places__add(places, folder, name);
}

uint64_t jit_file_key(const struct stat *st)
{
	return jit_mix(jit_mix(0, st->st_dev), st->st_ino);
}

bool jit_finder__is_stale(const struct jit_finder *finder, const struct stat *st)
{
	if (finder->epoch && finder->process->started)
		return jit_written_before(st, finder->epoch + finder->process->started);
	return finder->is_live && jit_written_before(st, finder->live.started);
}

static bool has_marker(const struct jit_process *process)
{
	uint32_t pid;

	jit_array__for_each(mapping, &process->mappings) {
		if (jit_name_has_pid(mapping->name, "jit-", ".dump", &pid))
			return true;
	}
	return false;
}

static int note_markers(struct jit_finder *finder, const struct jit_process *process)
{
	uint32_t pid;
	int err = 0;

	jit_array__for_each(mapping, &process->mappings) {
		if (!err && jit_name_has_pid(mapping->name, "jit-", ".dump", &pid))
			err = jit_table__set(&finder->marked_inodes, jit_mix(pid, mapping->inode), 0);
	}
	return err;
}

static int find_for(struct jit_finder *finder, struct jit_process *process)
{
	if (!process->has_code_memory && !has_marker(process))
		return 0;
	finder->process = process;
	finder->is_live = jit_live__probe(&finder->live, process, finder->epoch);
	finder->own_pid = finder->is_live ? finder->live.own_pid : process->pid;
	return jit_finder__dumps(finder) ?: jit_finder__map(finder);
}

int jit_sources__find(struct jit_sources *sources, const struct jit_recording *recording,
		      struct jit_sideband *sideband, const struct jit_inject_opts *opts,
		      struct jit_diag *diag)
{
	const struct jit_processes *all = &sideband->processes;
	struct jit_finder finder = {
		.sources = sources,
		.recording = recording,
		.sideband = sideband,
		.opts = opts,
		.diag = diag,
		.epoch = jit_clock__epoch(recording, sideband),
	};
	int err = 0;

	jit_path__folder(finder.beside, opts->input);
	for (uint32_t i = 0; i < all->list.count && !err; i++)
		err = note_markers(&finder, all->list.at[i]);
	/* Of several processes with one pid, the last wrote the file last, so it chooses first. */
	for (uint32_t i = all->list.count; i && !err; i--) {
		jit_diag__progress(diag, "reading dumps", all->list.count - i, all->list.count);
		err = find_for(&finder, all->list.at[i - 1]);
	}
	jit_table__free(&finder.by_file);
	jit_table__free(&finder.marker_by_dump);
	jit_table__free(&finder.marked_inodes);
	jit_array__for_each(dump, &sources->dumps)
		jit_array__free(&(*dump)->stays);
	return err;
}

void jit_sources__free(struct jit_sources *sources)
{
	jit_array__for_each(dump, &sources->dumps)
		jit_dump__delete(*dump);
	jit_array__for_each(map, &sources->maps)
		jit_map__delete(*map);
	jit_array__free(&sources->dumps);
	jit_array__free(&sources->maps);
}
