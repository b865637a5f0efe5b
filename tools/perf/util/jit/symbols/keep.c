// SPDX-License-Identifier: GPL-2.0
#include "keep.h"

#include <unistd.h>

#include "../base/draft.h"
#include "dsos.h"

/* Names one state of a file, so that all recordings of that share a copy. */
static struct jit_build_id state_of(const struct stat *st)
{
	const uint64_t facts[] = {
		st->st_dev, st->st_ino, st->st_size, st->st_mtim.tv_sec, st->st_mtim.tv_nsec,
	};
	struct jit_digest digest = { 0 };

	jit_digest__add(&digest, facts, sizeof(facts));
	return jit_build_id(digest.bytes, sizeof(digest.bytes));
}

/* It is a copy and not a link, since some tools write a new build into the old file. */
static int keep_file(const struct jit_dsos *dsos, const struct jit_dso *dso)
{
	struct jit_build_id alias = jit_dsos__cache_id(dsos, dso), state;
	char folder[PATH_MAX], path[PATH_MAX];
	struct stat st;
	int err;

	if (jit_cache__path(&dsos->cache, &alias, "elf", path) && !access(path, F_OK))
		return 0;
	if (stat(dso->found_at, &st))
		return -errno;
	state = state_of(&st);
	err = jit_cache__make_entry(&dsos->cache, dso->path, &state, &alias, folder);
	if (err || !jit_path(path, "%s/elf", folder))
		return err ? err : -errno;
	if (access(path, F_OK))
		err = jit_copy_file(dso->found_at, path);
	return err == -EEXIST ? 0 : err;
}

static int list_files(struct jit_dsos *dsos)
{
	struct jit_dso *dso;
	int err = 0;

	jit_array__for_each(process, &dsos->analysis->sideband.processes.list) {
		jit_array__for_each(mapping, &(*process)->mappings) {
			if (!err && mapping->backing == JIT_BACKING_FILE && mapping->name[0] == '/')
				err = jit_dsos__get(dsos, *process, mapping, &dso);
		}
	}
	return err;
}

int jit_files__keep(const struct jit_analysis *analysis, const struct jit_input_opts *input,
		    const char *root, struct jit_diag *diag)
{
	struct jit_dsos dsos;
	int err = jit_dsos__init(&dsos, analysis, input), failure = 0;

	jit_cache__init(&dsos.cache, root);
	if (!err && dsos.cache.root[0])
		err = list_files(&dsos);
	for (uint32_t i = 0; i < dsos.list.count && !err && !failure; i++) {
		struct jit_dso *dso = dsos.list.at[i];

		if (dso->id.hex[0])
			continue;
		err = jit_dsos__seek(&dsos, dso);
		if (!err && dso->elf)
			failure = keep_file(&dsos, dso);
		if (failure)
			jit_diag__warn(diag, "cache",
				       "cannot keep a copy of %s in %s: %s; its names are lost if it changes",
				       dso->path, dsos.cache.root, strerror(-failure));
		jit_dso__unload(dso);
	}
	jit_dsos__free(&dsos);
	return err;
}
