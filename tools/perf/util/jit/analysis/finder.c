// SPDX-License-Identifier: GPL-2.0
#include "finder.h"

#include <inttypes.h>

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

struct jit_found_file *jit_finder__file(struct jit_finder *finder, const struct stat *st)
{
	const uint64_t id[] = { st->st_dev, st->st_ino };
	uint32_t index;
	int added = -ENOMEM;

	if (jit_array__reserve(&finder->files, 1))
		added = jit_intern__add(&finder->file_ids,
					(struct jit_str){ (const char *)id, sizeof(id) }, &index);
	if (added < 0)
		return NULL;
	if (added)
		finder->files.at[finder->files.count++] = (struct jit_found_file){ 0 };
	return &finder->files.at[index];
}

bool jit_finder__is_stale(const struct jit_finder *finder, const struct stat *st)
{
	if (finder->epoch && finder->process->started)
		return jit_written_before(st, finder->epoch + finder->process->started);
	return finder->is_live && jit_written_before(st, finder->live.started);
}

int jit_finder__host(struct jit_finder *finder, struct jit_js_host *host, struct jit_buf *roots)
{
	const struct jit_process *process = finder->process;
	const struct timespec *written = &finder->recording->parts->file.st.st_mtim;
	uint64_t epoch = finder->epoch;

	/* One of the user's folders may be the root of a container. */
	for (size_t i = 0; i < finder->opts->nr_search_dirs; i++)
		jit_buf__string(roots, jit_str(finder->opts->search_dirs[i]));
	if (finder->is_live) {
		jit_buf__printf(roots, "/proc/%u/root", process->pid);
		jit_buf__u8(roots, 0);
	}
	jit_buf__u8(roots, 0);
	*host = (struct jit_js_host){
		.maps = &finder->sources->source_maps,
		.ignores_maps = finder->opts->no_source_maps,
		.roots = { (const char *)roots->data, roots->size },
		.ended = (uint64_t)written->tv_sec * 1000000000 + written->tv_nsec,
		.diag = finder->diag,
	};
	if (epoch)
		host->ended = jit_add_capped(epoch, jit_min(process->ended, finder->sideband->last_time));
	if (epoch && process->started)
		host->started = epoch + process->started;
	else
		host->started = finder->is_live ? finder->live.started : host->ended;
	return roots->failed ? -ENOMEM : 0;
}

static int read_sources(struct jit_finder *finder)
{
	const struct jit_process *process = finder->process;
	const struct jit_runtime *runtime = process->dump ? process->dump->runtime :
					    process->map ? jit_process__runtime(process) : NULL;

	return runtime && runtime->read_sources ? runtime->read_sources(finder) : 0;
}

/* A cut costs no name if the process has a map that goes on, so only then is it just a note. */
static void report_cut(const struct jit_finder *finder)
{
	const struct jit_dump *dump = finder->cut_dump;
	struct jit_process *process = finder->process;

	if (process->first_lost_row < process->listed.list.count) {
		jit_diag__note(finder->diag, "%s %s at byte %" PRIu64 "; %s names the later functions",
			       dump->source.file.path, dump->cut, dump->cut_at, process->map->file.path);
		return;
	}
	jit_diag__warn(finder->diag, "dump-cut", "%s %s at byte %" PRIu64 "; the %u function%s used",
		       dump->source.file.path, dump->cut, dump->cut_at, dump->codes.count,
		       dump->codes.count == 1 ? " before it is" : "s before it are");
	process->loss = "its dump is cut short";
	/* A process that still runs has only held its last records back. */
	process->lost_code_reuses = !process->map && !finder->is_live && jit_dump__reuses_lately(dump);
}

static int find_for(struct jit_finder *finder, struct jit_process *process,
		    const struct jit_marker *markers, uint32_t count)
{
	int err;

	if (!process->has_code_memory && !count)
		return 0;
	if (process->is_injected && finder->opts->skip_injected)
		return 0;
	finder->process = process;
	finder->is_live = jit_live__probe(&finder->live, process, finder->epoch);
	finder->own_pid = finder->is_live ? finder->live.own_pid : process->pid;
	finder->cut_dump = NULL;
	err = jit_finder__dumps(finder, markers, count);
	if (!err)
		err = jit_finder__map(finder);
	if (!err)
		err = read_sources(finder);
	if (!err && finder->cut_dump && finder->cut_dump->cut)
		report_cut(finder);
	return err;
}

int jit_sources__find(struct jit_sources *sources, const struct jit_recording *recording,
		      struct jit_sideband *sideband, const struct jit_input_opts *opts,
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
	uint32_t first, end;
	int err;

	jit_path__folder(finder.beside, opts->input);
	err = jit_finder__markers(&finder);
	first = finder.markers.count;
	/* Of several processes with one pid, the last wrote the file last, so it chooses first. */
	for (uint32_t i = all->list.count; i && !err; i--) {
		struct jit_process *process = all->list.at[i - 1];

		jit_diag__progress(diag, "reading dumps", all->list.count - i, all->list.count);
		for (end = first; first && finder.markers.at[first - 1].process == process;)
			first--;
		err = find_for(&finder, process, first < end ? &finder.markers.at[first] : NULL,
			       end - first);
	}
	jit_source_maps__finish(&sources->source_maps, diag);
	jit_intern__free(&finder.file_ids);
	jit_array__free(&finder.files);
	jit_array__free(&finder.markers);
	jit_array__free(&finder.markers_by_inode);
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
	jit_source_maps__free(&sources->source_maps);
	jit_array__free(&sources->dumps);
	jit_array__free(&sources->maps);
}
