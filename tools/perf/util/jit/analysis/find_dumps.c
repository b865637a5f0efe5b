// SPDX-License-Identifier: GPL-2.0
/* Finds the dumps of a process, makes sure that they are its own, and places their code. */
#include <elf.h>
#include <sys/mman.h>

#include "../model/timeline.h"
#include "finder.h"

#define STALE "was last written before the process began"
#define FOREIGN "was written by another process"
/* These two are no fault of the file's, and matter only if the lost code was sampled. */
static const char by_exec[] = "its dump was overwritten when it ran another program";
static const char by_itself[] = "a second writer in it replaced its first dump";

/* A file's date lags its last write, and the end of a process is recorded a little early. */
#define LAST_WRITE_SLACK 50000000
#define ADDRESSES_CHECKED 64

/* A dump that is wanted: the one that @marker maps, or without a marker the one of @pid. */
struct wanted {
	const struct jit_marker *marker;
	uint32_t pid;		/* as the process saw it; 0 if the dump's name does not tell */
	char refused[PATH_MAX];	/* the first file that would not do, and why */
	const char *refusal;
};

/* Erlang says x86-64 on every processor. A machine runs only its own code, of either size. */
static void mend_machine(struct jit_dump *dump, const struct jit_recording *recording)
{
	struct jit_str name = jit_recording__text(recording, JIT_FEATURE_ARCH);
	struct jit_target *said = &dump->source.target, host = jit_target__by_name(name, said->swap);
	bool is_wide = dump->stays.count && dump->stays.at->addr > UINT32_MAX;

	if (!name.size || host.machine == EM_NONE)
		return;
	if (said->address_size == host.address_size ||
	    (is_wide && host.address_size == sizeof(uint64_t)))
		*said = host;
}

/* Each file is read once, however many processes ask. Returns 0 or a negative errno. */
static int read_dump(struct jit_finder *finder, const char *path, struct jit_found_file *file)
{
	struct jit_diag silent = { 0 };
	struct jit_dump *dump;
	bool is_yet_to_begin;
	int err;

	if (file->dump)
		return 0;
	dump = calloc(1, sizeof(*dump));
	if (!dump)
		return -ENOMEM;
	err = jit_file__open(&dump->source.file, path);
	if (!err)
		err = jit_array__push(&finder->sources->dumps, dump);
	if (err) {
		jit_dump__delete(dump);
		return err;
	}
	file->dump = dump;
	if (finder->opts->catalogs)
		err = jit_dump__consult(dump, finder->opts->catalogs, finder->process);
	/* LLVM holds the header back until its first function. --loop will look again. */
	is_yet_to_begin = !dump->source.file.size && finder->opts->catalogs &&
			  finder->process->ended == JIT_NEVER;
	if (!err)
		err = jit_dump__read(dump, is_yet_to_begin ? &silent : finder->diag);
	mend_machine(dump, finder->recording);
	return err;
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

static int add_notes(struct jit_process *process, const struct jit_dump *dump,
		     const struct jit_clock *clock)
{
	jit_array__for_each(logged, &dump->notes) {
		struct jit_note note = *logged;

		note.since = jit_sub_capped(jit_clock__convert(clock, note.since), clock->slack);
		note.time = jit_add_capped(jit_clock__convert(clock, note.time), clock->slack);
		if (jit_array__push(&process->notes, note))
			return -ENOMEM;
	}
	return 0;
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
	/* What a buffer holds back may begin just where a record does. */
	if (dump->cut ||
	    (finder->is_live && dump->source.runtime && dump->source.runtime->unbuffered_switch)) {
		uint64_t last = jit_clock__convert(clock, dump->stays.count ? dump->last_time : 0);

		finder->cut_dump = dump;
		process->dump_ends = jit_max(jit_sub_capped(last, clock->slack), 1);
	}
	return err ? err : add_notes(process, dump, clock);
}

/*
 * Containers give many processes the same pid, and so their dumps the same path. Inodes are unique
 * only on one device, but overlays record another device than they show, so the name must agree.
 */
static bool is_marked_by_another(const struct jit_finder *finder, const struct wanted *wanted,
				 const struct jit_file *file)
{
	const struct jit_marker *markers = finder->markers_by_inode.at;
	size_t i = jit_array__count_up_to(&finder->markers_by_inode, inode, file->st.st_ino);
	struct jit_str name = jit_path__name(jit_str(file->path));

	if (wanted->marker && wanted->marker->inode == file->st.st_ino)
		return false;
	for (; i && markers[i - 1].inode == file->st.st_ino; i--) {
		const struct jit_marker *other = &markers[i - 1];

		if (other->process != finder->process &&
		    jit_str__equal(jit_path__name(jit_str(other->mapping->name)), name))
			return true;
	}
	return false;
}

/* Addresses are random for each exec, so another process's code would miss this one's memory. */
static bool lies_in_its_memory(const struct jit_process *process, const struct jit_dump *dump)
{
	uint32_t step = dump->stays.count / ADDRESSES_CHECKED + 1, hits = 0, tries = 0;

	for (uint32_t i = 0; i < dump->stays.count; i += step, tries++) {
		struct jit_cell cell = JIT_EVERYWHERE;

		if (jit_process__mapping(process, dump->stays.at[i].addr, JIT_NEVER - 1, &cell))
			hits++;
	}
	return 2 * hits > tries;
}

static bool was_written_after_its_end(const struct jit_finder *finder, const struct stat *st)
{
	uint64_t end = jit_add_capped(finder->epoch, finder->process->ended);

	/* The date has margins of its own, which are for files that were archived. */
	return finder->epoch && !jit_written_before(st, jit_add_capped(end, 2 * LAST_WRITE_SLACK)) &&
	       (uint64_t)st->st_mtim.tv_sec * 1000000000 + st->st_mtim.tv_nsec > end;
}

/* Whether a dump whose stamps do not fit the life of the process is its own all the same. */
static bool is_own_despite_clock(const struct jit_finder *finder, const struct wanted *wanted,
				 const struct jit_dump *dump, const struct jit_clock *clock)
{
	const struct stat *st = &dump->source.file.st;
	bool is_monotonic = finder->recording->attrs.at->monotonic;

	/* Only with -k mono is the time of day known well enough to judge a file's date. */
	if (!is_monotonic)
		return true;
	/* The very file that it mapped is its own, unless a later process wrote it anew. */
	if (wanted->marker && wanted->marker->inode == st->st_ino &&
	    !was_written_after_its_end(finder, st))
		return true;
	/* A copy has a new inode and perhaps a new date, so only its content can tell. */
	return !clock->misses_life && lies_in_its_memory(finder->process, dump);
}

/* Why a file that is not this process's has another's records. */
static const char *who_else(const struct jit_finder *finder, const struct jit_process *taker)
{
	const struct jit_process *process = finder->process;

	if (taker == process)
		return by_itself;
	for (; taker && taker->is_exec; taker = taker->earlier) {
		if (taker->earlier == process)
			return by_exec;
	}
	return FOREIGN;
}

/* Returns why the dump in @file is not the one that is wanted, or NULL. Gives its @clock. */
static const char *judge(const struct jit_finder *finder, const struct wanted *wanted,
			 const struct jit_found_file *file, struct jit_clock *clock)
{
	const struct jit_marker *marker = wanted->marker;
	const struct jit_dump *dump = file->dump;
	uint64_t inode = marker ? marker->inode : 0;

	jit_clock__find(clock, &(struct jit_clock_evidence){
		.recording = finder->recording, .sideband = finder->sideband,
		.process = finder->process, .dump = dump, .epoch = finder->epoch,
		.marked = marker ? marker->mapping->layer.time : 0,
		.marked_last = marker ? marker->last_time : 0,
	});
	/* Processes share a dump only if they mapped one file, and its stamps can share it out. */
	if (file->taker && (file->taker == finder->process || clock->fault ||
			    (file->marked_inode != inode && inode != dump->source.file.st.st_ino)))
		return who_else(finder, file->taker);
	if (is_marked_by_another(finder, wanted, &dump->source.file) ||
	    (!marker && dump->stays.count && dump->source.pid != wanted->pid) ||
	    (clock->fault && !is_own_despite_clock(finder, wanted, dump, clock)))
		return FOREIGN;
	return NULL;
}

/* Places the code of the dump at @path, or sets @refusal. Returns 0 or -ENOMEM. */
static int adopt(struct jit_finder *finder, const struct wanted *wanted, const char *path,
		 const struct stat *st, const char **refusal)
{
	struct jit_found_file *file = jit_finder__file(finder, st);
	int err = file ? read_dump(finder, path, file) : -ENOMEM;
	struct jit_clock clock;

	if (err == -ENOMEM)
		return err;
	if (err)
		*refusal = err == -EINVAL ? "is not a regular file" : "cannot be read";
	else
		*refusal = judge(finder, wanted, file, &clock);
	if (*refusal)
		return 0;
	if (clock.fault)
		finder->sources->clock_fault = clock.fault;
	if (!wanted->pid && !finder->is_live && file->dump->source.pid)
		finder->own_pid = file->dump->source.pid;
	file->taker = finder->process;
	file->marked_inode = wanted->marker ? wanted->marker->inode : 0;
	jit_diag__note(finder->diag, "%s (pid %u): %u functions in %s", finder->process->comm,
		       finder->process->pid, file->dump->codes.count, path);
	return place(finder, file->dump, &clock);
}

/* Returns 1 if the dump at @path was taken, 0 if not, or -ENOMEM. */
static int try_path(struct jit_finder *finder, struct wanted *wanted, const char *path,
		    bool needs_inode)
{
	const char *refusal = NULL;
	struct stat st;

	if (stat(path, &st)) {
		if (errno != EACCES || !wanted->marker)
			return 0;
		refusal = "may not be read";
	} else if (needs_inode && st.st_ino != wanted->marker->inode) {
		return 0;
	} else if (jit_finder__is_stale(finder, &st)) {
		refusal = STALE;
	} else if (adopt(finder, wanted, path, &st, &refusal)) {
		return -ENOMEM;
	}
	if (refusal && !wanted->refusal) {
		wanted->refusal = refusal;
		jit_path(wanted->refused, "%s", path);
	}
	return !refusal;
}

static void report_refusal(struct jit_finder *finder, const struct wanted *wanted)
{
	struct jit_process *process = finder->process;

	if (wanted->refusal == by_exec || wanted->refusal == by_itself) {
		/* Between its fork and its exec, a child has no dump of its own to lose. */
		if (wanted->marker)
			process->loss = wanted->refusal;
		return;
	}
	jit_diag__warn(finder->diag, "dump-refused", "%s %s, so it is not used for %s (pid %u)",
		       wanted->refused, wanted->refusal, process->comm, process->pid);
	if (wanted->marker)
		process->loss = "its dump could not be used";
}

/* Returns as try_path() does, and frees @places. */
static int try_places(struct jit_finder *finder, struct wanted *wanted, struct jit_places *places)
{
	int found = places->paths.failed ? -ENOMEM : 0;

	/* After the user's folders, the very file that was mapped beats others of its name. */
	for (int strict = !!wanted->marker; strict >= 0; strict--) {
		jit_places__for_each(path, places) {
			bool chosen = path < (char *)places->paths.data + places->chosen_end;

			if (!found)
				found = try_path(finder, wanted, path, strict && !chosen);
		}
	}
	jit_buf__free(&places->paths);
	if (!found && wanted->refusal)
		report_refusal(finder, wanted);
	return found;
}

static int find_marked(struct jit_finder *finder, const struct jit_marker *marker)
{
	struct jit_process *process = finder->process;
	const char *path = marker->mapping->name;
	struct wanted wanted = { .marker = marker };
	struct jit_places places;
	int found;

	/* A marker from before the recording may be one that a child inherited. */
	if (!jit_path__is_dump(path, &wanted.pid))
		wanted.pid = marker->mapping->layer.time ? 0 : finder->own_pid;
	else if (!finder->is_live && marker->mapping->layer.time)
		finder->own_pid = wanted.pid;
	jit_places__init(&places, finder, path);
	jit_places__add(&places, path[0] == '/' ? "" : ".", path);
	jit_places__add_inside(&places, finder, "root", path);
	jit_places__add(&places, finder->beside, jit_path__name(jit_str(path)).data);
	found = try_places(finder, &wanted, &places);
	if (!found && !wanted.refusal && !process->is_injected) {
		jit_diag__warn(finder->diag, "dump-missing",
			       "%s, the dump of %s (pid %u), is missing; if it was moved, name its folder with --jit-search",
			       path, process->comm, process->pid);
		process->loss = "its dump is missing";
	}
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

int jit_finder__dumps(struct jit_finder *finder, const struct jit_marker *markers, uint32_t count)
{
	int err = count ? 0 : find_unmarked(finder);

	/* If the process made one path anew, the file there is that of its last marker. */
	for (uint32_t i = count; i && !err; i--)
		err = find_marked(finder, &markers[i - 1]);
	return err;
}
