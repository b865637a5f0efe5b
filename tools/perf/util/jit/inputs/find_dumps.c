// SPDX-License-Identifier: GPL-2.0
/* Finds the dumps of a process, makes sure that they are its own, and places their code. */
#include <sys/mman.h>

#include "../base/hash.h"
#include "../model/timeline.h"
#include "finder.h"

#define STALE "was last written before the process began"
#define FOREIGN "was written by another process"

/* A dump that is wanted: the one that @marker maps, or without a marker the one of @pid. */
struct wanted {
	const struct jit_mapping *marker;
	uint32_t pid;
	char refused[PATH_MAX];	/* the first file that would not do, and why */
	const char *refusal;
};

/* Each file is read once, however many processes ask. Returns 0 or a negative errno. */
static int read_dump(struct jit_finder *finder, const char *path, const struct stat *st,
		     uint32_t *index)
{
	struct jit_sources *sources = finder->sources;
	struct jit_dump *dump;
	int err;

	*index = jit_table__get(&finder->by_file, jit_file_key(st));
	if (*index < sources->dumps.count &&
	    jit_file_key(&sources->dumps.at[*index]->source.file.st) == jit_file_key(st))
		return 0;
	dump = calloc(1, sizeof(*dump));
	if (!dump)
		return -ENOMEM;
	*index = sources->dumps.count;
	err = jit_file__open(&dump->source.file, path) ?: jit_array__push(&sources->dumps, dump);
	if (err) {
		jit_dump__delete(dump);
		return err;
	}
	return jit_table__set(&finder->by_file, jit_file_key(st), *index) ?:
	       jit_dump__read(dump, finder->diag);
}

/* After a fork, a child may go on writing to its parent's dump. */
static struct jit_process *process_of(const struct jit_finder *finder, const struct jit_dump *dump,
				      const struct jit_stay *stay, uint64_t time)
{
	struct jit_process *process = finder->process, *child;
	const struct jit_mapping *mapping;
	struct jit_cell cell = JIT_EVERYWHERE;

	if (stay->pid == dump->source.pid || stay->pid == process->pid)
		return process;
	child = jit_processes__find(&finder->sideband->processes, stay->pid, time);
	for (const struct jit_process *up = child; up != process; up = up->parent) {
		if (!up)
			return process;
	}
	/* What it compiles into memory that they share is there for the whole family, as in PHP. */
	mapping = jit_process__mapping(child, stay->addr, time, &cell);
	return mapping && (mapping->flags & MAP_SHARED) && mapping->layer.time <= child->started ?
	       process : child;
}

static int place(struct jit_finder *finder, const struct jit_dump *dump,
		 const struct jit_clock *clock)
{
	struct jit_process *process = finder->process;
	int err = jit_array__reserve(&process->loaded.list, dump->stays.count) ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < dump->stays.count && !err; i++) {
		const struct jit_stay *stay = &dump->stays.at[i];
		const struct jit_code *code = &dump->codes.at[stay->code];
		struct jit_placement placement = {
			{ stay->addr, stay->addr + code->size, jit_clock__convert(clock, stay->from) },
			jit_clock__convert(clock, stay->until), code,
		};
		struct jit_process *owner = process_of(finder, dump, stay, placement.layer.time);

		/* A file that is appended to across an exec holds the code of both programs. */
		if (!clock->slack && (placement.layer.time < process->started ||
				      placement.layer.time >= owner->replaced))
			continue;
		if (!code->name)
			placement.code = NULL;
		owner->slack = jit_max(owner->slack, clock->slack);
		err = jit_array__push(&owner->loaded.list, placement);
	}
	process->dump = &dump->source;
	return err;
}

static bool is_within_life(const struct jit_process *process, const struct jit_dump *dump,
			   const struct jit_clock *clock)
{
	return !dump->stays.count || (jit_clock__convert(clock, dump->last_time) >= process->started &&
				      jit_clock__convert(clock, dump->first_time) <= process->ended);
}

/* Containers give many processes the same pid, and so their dumps the same path. */
static bool is_marked_by_another(const struct jit_finder *finder, const struct wanted *wanted,
				 const struct stat *st, uint32_t index)
{
	uint64_t inode = wanted->marker ? wanted->marker->inode : 0;
	uint32_t taken_for = jit_table__get(&finder->marker_by_dump, index);

	if (inode == st->st_ino)
		return false;
	return jit_table__get(&finder->marked_inodes, jit_mix(wanted->pid, st->st_ino)) != JIT_NONE ||
	       (taken_for != JIT_NONE && taken_for != inode % JIT_NONE);
}

/* Sets @refusal if the dump is not the process's, else places its code. */
static int adopt(struct jit_finder *finder, const struct wanted *wanted, uint32_t index,
		 const char **refusal)
{
	const struct jit_dump *dump = finder->sources->dumps.at[index];
	const struct jit_mapping *marker = wanted->marker;
	const struct stat *st = &dump->source.file.st;
	bool taken = jit_table__get(&finder->marker_by_dump, index) != JIT_NONE;
	struct jit_clock clock;
	const char *fault = jit_clock__exact(&clock, dump, finder->recording, finder->sideband);

	if (!fault && !is_within_life(finder->process, dump, &clock)) {
		/* The very file that it mapped, and that no later process took over, is its own. */
		if (taken || !marker || marker->inode != st->st_ino ||
		    (finder->epoch && !jit_written_before(st, jit_add_capped(finder->epoch,
									  finder->process->ended)) &&
		     jit_clock__convert(&clock, dump->first_time) < finder->epoch)) {
			*refusal = FOREIGN;
			return 0;
		}
		fault = "has a clock that a dump does not share; see the runtime's settings";
	}
	if ((fault && taken) || is_marked_by_another(finder, wanted, st, index) ||
	    (!marker && dump->stays.count && dump->source.pid != wanted->pid)) {
		*refusal = FOREIGN;
		return 0;
	}
	if (fault && dump->stays.count) {
		jit_clock__estimate(&clock, dump, finder->recording, finder->process,
				    marker ? marker->layer.time : 0);
		finder->sources->clock_fault = fault;
	}
	jit_diag__note(finder->diag, "%s (pid %u): %u functions in %s", finder->process->comm,
		       finder->process->pid, dump->codes.count, dump->source.file.path);
	return jit_table__set(&finder->marker_by_dump, index, marker ? marker->inode % JIT_NONE : 0) ?:
	       place(finder, dump, &clock);
}

/* Returns 1 if the dump at @path was taken, 0 if not, or -ENOMEM. */
static int try_path(struct jit_finder *finder, struct wanted *wanted, const char *path,
		    bool needs_inode)
{
	const char *refusal = NULL;
	uint32_t index = 0;
	struct stat st;
	int err;

	if (stat(path, &st)) {
		if (errno != EACCES || !wanted->marker)
			return 0;
		refusal = "may not be read";
	} else if (needs_inode && st.st_ino != wanted->marker->inode) {
		return 0;
	} else if (jit_finder__is_stale(finder, &st)) {
		refusal = STALE;
	} else {
		err = read_dump(finder, path, &st, &index) ?: adopt(finder, wanted, index, &refusal);
		if (err == -ENOMEM)
			return err;
		if (err)
			refusal = err == -EINVAL ? "is not a regular file" : "cannot be read";
	}
	if (refusal && !wanted->refusal) {
		wanted->refusal = refusal;
		jit_path(wanted->refused, "%s", path);
	}
	return !refusal;
}

static int try_places(struct jit_finder *finder, struct wanted *wanted, struct jit_places *places)
{
	int found = places->paths.failed ? -ENOMEM : 0;

	/* After the user's folders, the very file that was mapped beats others of its name. */
	for (int strict = !!wanted->marker; strict >= 0; strict--) {
		jit_places__for_each(path, places) {
			bool chosen = path < (char *)places->paths.data + places->chosen_end;

			found = found ?: try_path(finder, wanted, path, strict && !chosen);
		}
	}
	jit_buf__free(&places->paths);
	if (!found && wanted->refusal)
		jit_diag__warn(finder->diag, "%s %s, so it is not used for %s (pid %u)",
			       wanted->refused, wanted->refusal, finder->process->comm,
			       finder->process->pid);
	return found;
}

static bool was_injected(const struct jit_process *process)
{
	jit_array__for_each(mapping, &process->mappings) {
		if (mapping->backing == JIT_BACKING_IMAGE)
			return true;
	}
	return false;
}

static int find_marked(struct jit_finder *finder, const struct jit_mapping *marker, uint32_t pid)
{
	struct wanted wanted = { .marker = marker, .pid = pid };
	struct jit_places places;
	int found;

	jit_places__init(&places, finder, marker->name);
	jit_places__add(&places, marker->name[0] == '/' ? "" : ".", marker->name);
	jit_places__add_inside(&places, finder, "root", marker->name);
	jit_places__add(&places, finder->beside, jit_path__name(jit_str(marker->name)).data);
	found = try_places(finder, &wanted, &places);
	if (!found && !wanted.refusal && !was_injected(finder->process))
		jit_diag__warn(finder->diag, "%s, the dump of %s (pid %u), is missing; if it was moved, name its folder with --jit-search",
			       marker->name, finder->process->comm, finder->process->pid);
	return found < 0 ? found : 0;
}

static int find_unmarked(struct jit_finder *finder)
{
	struct wanted wanted = { .pid = finder->own_pid };
	struct jit_places places;
	char path[PATH_MAX];
	const char *name = path + strlen("/tmp/");
	int found;

	jit_path(path, "/tmp/jit-%u.dump", wanted.pid);
	jit_places__init(&places, finder, path);
	jit_places__add_inside(&places, finder, "cwd", name);
	jit_places__add_inside(&places, finder, "root", path);
	jit_places__add(&places, finder->beside, name);
	if (wanted.pid == finder->process->pid)
		jit_places__add(&places, "", path);
	found = try_places(finder, &wanted, &places);
	return found < 0 ? found : 0;
}

int jit_finder__dumps(struct jit_finder *finder)
{
	const struct jit_process *process = finder->process;
	struct jit_table seen = { 0 };
	uint32_t pid;
	int err = 0;

	jit_array__for_each(mapping, &process->mappings) {
		uint64_t key;

		if (err || !jit_name_has_pid(mapping->name, "jit-", ".dump", &pid))
			continue;
		key = jit_hash(jit_str(mapping->name));
		if (jit_table__get(&seen, key) != JIT_NONE)
			continue;
		/* A marker from before the recording may be one that a child inherited. */
		if (!finder->is_live && mapping->layer.time)
			finder->own_pid = pid;
		err = jit_table__set(&seen, key, 0) ?: find_marked(finder, mapping, pid);
	}
	if (!err && !seen.count)
		err = find_unmarked(finder);
	jit_table__free(&seen);
	return err;
}
