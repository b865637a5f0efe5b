// SPDX-License-Identifier: GPL-2.0
#include "dsos.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../recording/features.h"
#include "shelf.h"

/* A mapping's build-id follows its size. */
#define MAPPING_ID_AT 4

typedef ElfW(Ehdr) host_ehdr;

static int list_id(struct jit_dsos *dsos, struct jit_str path, struct jit_build_id id)
{
	uint32_t index;
	int added = jit_intern__add(&dsos->listed, path, &index);

	if (added)
		return added < 0 ? added : jit_array__push(&dsos->listed_ids, id);
	/* Where one path was two files, nothing tells which of them a mapping is of. */
	if (strcmp(dsos->listed_ids.at[index].hex, id.hex))
		dsos->listed_ids.at[index].hex[0] = 0;
	return 0;
}

int jit_dsos__init(struct jit_dsos *dsos, const struct jit_analysis *analysis,
		   const struct jit_input_opts *opts)
{
	struct jit_cursor table = analysis->recording.features[JIT_FEATURE_BUILD_ID];
	struct jit_listed_file file;
	int err = 0;

	*dsos = (struct jit_dsos){
		.analysis = analysis,
		.opts = opts,
		.own_images = jit_path__images_folder(strcmp(opts->input, "-") ? opts->input :
										   "perf.data"),
		.epoch = jit_clock__epoch(&analysis->recording, &analysis->sideband),
	};
	jit_cache__init(&dsos->cache, NULL);
	while (!err && jit_build_ids__next(&table, &file))
		err = list_id(dsos, file.path, file.id);
	return dsos->own_images ? err : -ENOMEM;
}

void jit_dsos__free(struct jit_dsos *dsos)
{
	jit_array__for_each(dso, &dsos->list) {
		if (dsos->opts->shelf)
			jit_shelf__put(dsos->opts->shelf, *dso);
		jit_dso__unload(*dso);
		free((*dso)->path);
		free(*dso);
	}
	jit_array__free(&dsos->list);
	jit_array__free(&dsos->listed_ids);
	jit_intern__free(&dsos->identities);
	jit_intern__free(&dsos->listed);
	jit_table__free(&dsos->by_mapping);
	free(dsos->own_images);
	free(dsos->own_vdso);
}

/* The kernel's mapping has the name of a symbol after its own. */
static struct jit_str path_of(const struct jit_mapping *mapping)
{
	return jit_str(jit_str__starts(jit_str(mapping->name), JIT_KERNEL) ? JIT_KERNEL :
									       mapping->name);
}

static int recorded_id(struct jit_dsos *dsos, const struct jit_mapping *mapping,
		       struct jit_build_id *id)
{
	const struct jit_build_id none = { "" };
	uint32_t index;
	int added;

	if ((mapping->misc & JIT_MISC_MMAP_BUILD_ID) && mapping->identity[0]) {
		*id = jit_build_id(mapping->identity + MAPPING_ID_AT, mapping->identity[0]);
		return 0;
	}
	added = jit_intern__add(&dsos->listed, path_of(mapping), &index);
	if (added < 0 || (added && jit_array__push(&dsos->listed_ids, none)))
		return -ENOMEM;
	*id = dsos->listed_ids.at[index];
	return 0;
}

static int add_dso(struct jit_dsos *dsos, const struct jit_dso *wanted)
{
	struct jit_dso *dso = malloc(sizeof(*dso));

	if (!dso || jit_array__push(&dsos->list, dso)) {
		free(dso);
		return -ENOMEM;
	}
	*dso = *wanted;
	dso->path = strdup(path_of(dso->mapping).data);
	return dso->path ? 0 : -ENOMEM;
}

/* Containers have different files at one path, so without a build-id the inode is part of it. */
static int identify(struct jit_dsos *dsos, const struct jit_dso *wanted, uint32_t *number)
{
	struct jit_buf key = { 0 };
	int added = -ENOMEM;

	jit_buf__string(&key, jit_str(wanted->id.hex));
	jit_buf__u64(&key, wanted->id.hex[0] ? 0 : wanted->mapping->inode);
	jit_buf__string(&key, path_of(wanted->mapping));
	if (!key.failed)
		added = jit_intern__add(&dsos->identities,
					(struct jit_str){ (const char *)key.data, key.size },
					number);
	jit_buf__free(&key);
	return added > 0 ? add_dso(dsos, wanted) : added;
}

int jit_dsos__get(struct jit_dsos *dsos, const struct jit_process *process,
		  const struct jit_mapping *mapping, struct jit_dso **dso)
{
	uint32_t number = jit_table__get(&dsos->by_mapping, (uintptr_t)mapping);

	if (number == JIT_NONE) {
		struct jit_dso wanted = {
			.is_image = mapping->backing == JIT_BACKING_IMAGE,
			.number = dsos->list.count,
			.process = process,
			.mapping = mapping,
		};
		int err = recorded_id(dsos, mapping, &wanted.id);

		if (!err)
			err = identify(dsos, &wanted, &number);
		if (!err)
			err = jit_table__set(&dsos->by_mapping, (uintptr_t)mapping, number);
		if (err)
			return err;
	}
	*dso = dsos->list.at[number];
	return 0;
}

/* The times at which its processes began and ended are a recording's own. */
struct jit_build_id jit_dsos__cache_id(const struct jit_dsos *dsos, const struct jit_dso *dso)
{
	const struct jit_processes *all = &dsos->analysis->sideband.processes;
	struct jit_digest digest = { 0 };
	char text[PATH_MAX + 64];

	if (dso->id.hex[0])
		return dso->id;
	jit_array__for_each(entry, &all->list) {
		const struct jit_process *process = *entry;

		snprintf(text, sizeof(text), "%u %llx %llx", process->pid,
			 (unsigned long long)process->started,
			 (unsigned long long)process->ended);
		jit_digest__add(&digest, text, strlen(text));
	}
	snprintf(text, sizeof(text), "%llx %s", (unsigned long long)dso->mapping->inode, dso->path);
	jit_digest__add(&digest, text, strlen(text));
	return jit_build_id(digest.bytes, sizeof(digest.bytes));
}

bool jit_dsos__has_our_release(const struct jit_dsos *dsos)
{
	struct jit_str release = jit_recording__text(&dsos->analysis->recording,
						     JIT_FEATURE_OSRELEASE);
	struct utsname host;

	/* A recording whose perf was killed has no features. Its date must then fit this boot. */
	if (!release.size)
		return dsos->analysis->recording.unfinished && dsos->epoch;
	return !uname(&host) && jit_str__equal(release, jit_str(host.release));
}

/* How a file without a build-id is shown to be the recorded one. */
enum proof {
	BY_INODE_AND_DATE,
	BY_DATE,	/* the user has named its folder, which may be a copy */
	BY_PLACE,	/* it was put there for this recording */
};

static uint64_t nanoseconds(struct timespec time)
{
	return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool is_unchanged(const struct jit_dsos *dsos, const struct jit_dso *dso, const char *path,
			 enum proof proof)
{
	const struct stat *recording = &dsos->analysis->recording.parts->file.st;
	uint64_t mapped;
	struct stat st;

	/* Images are written after the recording, and have no inode in it. */
	if (proof == BY_PLACE || dso->is_image)
		return true;
	if (stat(path, &st))
		return false;
	/* An overlay file system may number its layers in the upper bits. */
	if (proof == BY_INODE_AND_DATE && dso->mapping->inode &&
	    (uint32_t)dso->mapping->inode != (uint32_t)st.st_ino)
		return false;
	/* perf gives no time to what was mapped before it began. */
	mapped = dso->mapping->layer.time ? dso->mapping->layer.time :
					    dsos->analysis->sideband.last_time;
	/* Without the time of day in the recording, its own date is the best bound. */
	if (!mapped || !dsos->epoch || !dsos->analysis->recording.timed ||
	    !dsos->analysis->recording.features[JIT_FEATURE_CLOCK_DATA].at)
		return nanoseconds(st.st_mtim) <= nanoseconds(recording->st_mtim);
	return nanoseconds(st.st_mtim) <= jit_add_capped(dsos->epoch, mapped);
}

/* Returns 1 if the file @folder@name is the recorded one and has been loaded, 0 or -ENOMEM. */
static int try_file(struct jit_dsos *dsos, struct jit_dso *dso, const char *folder,
		    const char *name, enum proof proof)
{
	struct jit_build_id found;
	char path[PATH_MAX];
	Elf *elf;

	if (!jit_path(path, "%s%s", folder, name) ||
	    (!dso->id.hex[0] && !is_unchanged(dsos, dso, path, proof)))
		return 0;
	elf = jit_open_elf(path);
	if (!elf) {
		dso->is_not_elf |= !dso->id.hex[0] && !dso->is_image && !access(path, R_OK);
		return 0;
	}
	found = jit_build_id__of(elf);
	if (dso->id.hex[0] && !jit_build_id__matches(&found, &dso->id)) {
		elf_end(elf);
		return 0;
	}
	dso->found_at = strdup(path);
	if (dsos->opts->shelf && !dso->is_image && jit_shelf__take(dsos->opts->shelf, dso, path)) {
		elf_end(elf);
		return dso->found_at ? 1 : -ENOMEM;
	}
	if (!dso->is_image && jit_cache__path(&dsos->cache, &found, "debug", path))
		dso->cached_debug_file = strdup(path);
	return jit_dso__load(dso, elf) || !dso->found_at ? -ENOMEM : 1;
}

static int try_cache(struct jit_dsos *dsos, struct jit_dso *dso, const char *entry)
{
	struct jit_build_id id = jit_dsos__cache_id(dsos, dso);
	char path[PATH_MAX];

	if (!jit_cache__path(&dsos->cache, &id, entry, path))
		return 0;
	return try_file(dsos, dso, "", path, BY_PLACE);
}

/* The vDSO is no file, but under the kernel that was recorded, ours is the same. */
static int try_own_vdso(struct jit_dsos *dsos, struct jit_dso *dso)
{
	const host_ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
	bool is_32_bit = dso->mapping->layer.start <= UINT32_MAX;
	struct jit_build_id found;
	Elf *elf;

	if (!size || is_32_bit != (sizeof(long) == sizeof(uint32_t)))
		return 0;
	/* libelf may write to what it is given. */
	if (!dsos->own_vdso)
		dsos->own_vdso = malloc(size);
	if (!dsos->own_vdso)
		return -ENOMEM;
	elf_version(EV_CURRENT);
	elf = elf_memory(memcpy(dsos->own_vdso, header, size), size);
	if (!elf)
		return 0;
	found = jit_build_id__of(elf);
	if (dso->id.hex[0] ? jit_build_id__matches(&found, &dso->id) :
			     jit_dsos__has_our_release(dsos))
		return jit_dso__load(dso, elf) ? -ENOMEM : 1;
	elf_end(elf);
	return 0;
}

/* A process in a container sees other files than we do, under the same names. */
static int try_roots(struct jit_dsos *dsos, struct jit_dso *dso)
{
	char root[PATH_MAX];
	struct jit_live live;
	int found = 0;

	if (dso->process && jit_live__probe(&live, dso->process, dsos->epoch) &&
	    jit_path(root, "/proc/%u/root", dso->process->pid))
		found = try_file(dsos, dso, root, dso->path, BY_INODE_AND_DATE);
	for (size_t i = 0; i < dsos->opts->nr_search_dirs && !found; i++)
		found = try_file(dsos, dso, dsos->opts->search_dirs[i], dso->path, BY_DATE);
	return found;
}

static int try_images_in(struct jit_dsos *dsos, struct jit_dso *dso, const char *images)
{
	const char *name = strrchr(dso->path, '/');
	char folder[PATH_MAX];
	int found = try_file(dsos, dso, images, name, BY_PLACE);

	if (!found && jit_path(folder, "%s/%s", images, dso->id.hex))
		found = try_file(dsos, dso, folder, name, BY_PLACE);
	dso->has_moved = found > 0;
	return found;
}

/*
 * A recording and its folder of images are often moved together. If only the recording was renamed,
 * as FILE.old is, the folder still has the name that it was made with.
 */
static int try_own_images(struct jit_dsos *dsos, struct jit_dso *dso)
{
	char recorded[PATH_MAX], beside[PATH_MAX], images[PATH_MAX];
	int found;

	if (!dso->id.hex[0] || dso->path[0] != '/')
		return 0;
	found = try_images_in(dsos, dso, dsos->own_images);
	if (found || !jit_path__folder(recorded, dso->path) ||
	    !jit_path__folder(beside, dsos->own_images))
		return found;
	if (jit_str__ends(jit_str(recorded), dso->id.hex))
		*strrchr(recorded, '/') = 0;
	if (!jit_path(images, "%s/%s", beside, jit_path__name(jit_str(recorded)).data))
		return 0;
	found = try_images_in(dsos, dso, images);
	if (found <= 0)
		return found;
	free(dsos->own_images);
	dsos->own_images = strdup(images);
	return dsos->own_images ? found : -ENOMEM;
}

int jit_dsos__seek(struct jit_dsos *dsos, struct jit_dso *dso)
{
	int found = 0;

	if (dso->was_sought)
		return 0;
	dso->was_sought = true;
	if (!strcmp(dso->path, JIT_VDSO)) {
		found = try_own_vdso(dsos, dso);
		if (!found)
			found = try_cache(dsos, dso, "vdso");
		return found < 0 ? found : 0;
	}
	/* A copy that was kept for this recording is surer than a date. */
	if (!dso->id.hex[0] && !dso->is_image)
		found = try_cache(dsos, dso, "elf");
	if (!found && dso->path[0] != '[')
		found = try_file(dsos, dso, "", dso->path, BY_INODE_AND_DATE);
	if (!found && dso->id.hex[0])
		found = try_cache(dsos, dso, "elf");
	if (!found && dso->is_image)
		found = try_own_images(dsos, dso);
	if (!found && dso->path[0] == '/')
		found = try_roots(dsos, dso);
	return found < 0 ? found : 0;
}

void jit_dsos__warn_of_missing(const struct jit_dsos *dsos, struct jit_diag *diag)
{
	const struct jit_dso *first = NULL;
	uint32_t others = 0;

	jit_array__for_each(dso, &dsos->list) {
		/* The kernel's files have no process. */
		if (!(*dso)->was_sought || (*dso)->elf || (*dso)->is_not_elf || !(*dso)->process ||
		    (*dso)->path[0] != '/')
			continue;
		if (first)
			others++;
		else
			first = *dso;
	}
	if (first && !others)
		jit_diag__warn(diag, "file-missing",
			       "%s is gone or has changed since the recording, so its code has no names",
			       first->path);
	else if (first)
		jit_diag__warn(diag, "file-missing",
			       "%s and %u more file%s are gone or have changed since the recording, so their code has no names",
			       first->path, others, jit_plural(others));
}
