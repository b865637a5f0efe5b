// SPDX-License-Identifier: GPL-2.0
#include "bundle.h"

#include <fcntl.h>
#include <unistd.h>

#include "../base/draft.h"

struct packer {
	struct jit_bundle *bundle;
	struct jit_dsos *dsos;
	const struct jit_kernel *kernel;
	struct jit_diag *diag;
};

static int write_part(const char *folder, const char *part, const void *bytes, size_t size)
{
	char path[PATH_MAX];
	int fd, err;

	if (!jit_path(path, "%s/%s", folder, part))
		return -errno;
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;
	err = jit_write_all(fd, bytes, size) ? -errno : 0;
	return close(fd) && !err ? -errno : err;
}

/* Returns -ESTALE if what was linked or copied no longer has the build-id of @dso's file. */
static int link_part(const char *folder, const char *part, const char *from,
		     const struct jit_dso *dso)
{
	struct jit_build_id wanted = jit_build_id__of(dso->elf), found;
	char path[PATH_MAX], real[PATH_MAX];
	struct stat st;
	Elf *elf;

	/*
	 * A hard link to a symbolic link would be one too. A path through /proc is left as it is.
	 */
	if (!lstat(from, &st) && S_ISLNK(st.st_mode) && realpath(from, real))
		from = real;
	if (!jit_path(path, "%s/%s", folder, part) || jit_link_or_copy(from, path))
		return -errno;
	elf = jit_open_elf(path);
	if (!elf)
		return -ESTALE;
	found = jit_build_id__of(elf);
	elf_end(elf);
	return strcmp(found.hex, wanted.hex) ? -ESTALE : 0;
}

static int add_parts(const struct packer *packer, const struct jit_dso *dso, const char *folder)
{
	const char *debug = jit_dso__debug_file(dso);
	struct jit_buf list = { 0 };
	size_t size = 0;
	const char *bytes;
	int err;

	if (!dso->elf) {
		err = jit_kernel__list(packer->kernel, &list);
		if (!err)
			err = write_part(folder, "kallsyms", list.data, list.size);
		jit_buf__free(&list);
		return err;
	}
	if (!strcmp(dso->path, JIT_VDSO)) {
		bytes = elf_rawfile(dso->elf, &size);
		return write_part(folder, "vdso", bytes, size);
	}
	err = link_part(folder, "elf", dso->found_at, dso);
	return err || !debug ? err : link_part(folder, "debug", debug, dso);
}

/*
 * A kernel's files, and the vDSO, can't be had on every machine. They only cost their own names.
 * A file that is no ELF file has none to give.
 */
static void note_missing(struct packer *packer, const struct jit_dso *dso)
{
	if (!dso->process || dso->path[0] != '/' || dso->is_not_elf) {
		jit_diag__note(packer->diag, "%s is left out", dso->path);
		return;
	}
	packer->bundle->missing++;
	jit_diag__warn(packer->diag, "file-missing",
		       "%s%s%s%s is gone or has changed, and is not in the build-id cache",
		       dso->path, dso->id.hex[0] ? " (" : "", dso->id.hex,
		       dso->id.hex[0] ? ")" : "");
}

static int add_file(struct packer *packer, struct jit_dso *dso)
{
	const struct jit_cache *cache = &packer->bundle->cache;
	struct jit_build_id id = jit_dsos__cache_id(packer->dsos, dso);
	bool is_list = dso == packer->kernel->dso && packer->kernel->list_path[0];
	char folder[PATH_MAX];
	int err;

	if (!dso->elf && !is_list) {
		note_missing(packer, dso);
		return 0;
	}
	/* One file can be mapped under several names. */
	if (jit_cache__path(cache, &id, ".", folder) && !access(folder, F_OK))
		return 0;
	err = jit_cache__make_entry(cache, dso->path, &id, &id, folder);
	if (!err)
		err = add_parts(packer, dso, folder);
	if (err == -ESTALE)
		return jit_diag__error(packer->diag, err, "%s changed while it was packed",
				       dso->path);
	if (err)
		return jit_diag__error(packer->diag, err, "cannot pack %s: %s", dso->path,
				       strerror(-err));
	packer->bundle->packed++;
	jit_diag__note(packer->diag, "%s %s", id.hex, dso->path);
	return 0;
}

/* An image may hold nothing but an unwinding table that perf's own walk would go through. */
static int find_images(struct jit_dsos *dsos)
{
	struct jit_dso *image;
	int err = 0;

	jit_array__for_each(process, &dsos->analysis->sideband.processes.list) {
		jit_array__for_each(mapping, &(*process)->mappings) {
			if (!err && mapping->backing == JIT_BACKING_IMAGE)
				err = jit_dsos__get(dsos, *process, mapping, &image);
		}
	}
	return err;
}

int jit_bundle__fill(struct jit_bundle *bundle, struct jit_profile *profile, struct jit_diag *diag)
{
	struct jit_locations *locations = &profile->walker.locations;
	struct packer packer = { bundle, &locations->dsos, &locations->kernel, diag };
	int err = find_images(packer.dsos);

	for (uint32_t i = 0; i < packer.dsos->list.count && !err; i++) {
		struct jit_dso *dso = packer.dsos->list.at[i];

		jit_diag__progress(diag, "gathering files", i, packer.dsos->list.count);
		err = jit_dsos__seek(packer.dsos, dso);
		if (!err)
			err = add_file(&packer, dso);
		jit_dso__unload(dso);
	}
	return err;
}
