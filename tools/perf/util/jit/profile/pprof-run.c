// SPDX-License-Identifier: GPL-2.0
#include "pprof-run.h"

#include <dirent.h>

#include "../base/clock.h"
#include "../recording/magic.h"
#include "pprof-samples.h"
#include "profile.h"

struct part {
	uint64_t began, duration;
	uint32_t path;
};

struct parts {
	JIT_ARRAY(struct part) list;
	struct jit_intern paths;
};

static bool is_folder(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISDIR(st.st_mode);
}

bool jit_path__has_pprof(const char *path)
{
	if (!strcmp(path, "-"))
		return false;
	return (is_folder(path) || jit_pprof_file__is_one(path)) && !jit_path__is_recording(path);
}

/* Here and below, a file that is gone is passed over: a recorder may be removing its old ones. */
static int add_part(struct parts *parts, const char *path, struct jit_diag *diag)
{
	struct jit_pprof_file file;
	int err = jit_pprof_file__peek(&file, path, diag);
	struct part part = { .began = file.began, .duration = file.duration };

	jit_pprof_file__close(&file);
	if (err)
		return err == -ENOENT ? 0 : err;
	if (jit_intern__add(&parts->paths, jit_str(path), &part.path) < 0)
		return -ENOMEM;
	return jit_array__push(&parts->list, part);
}

static int is_named_like_pprof(const struct dirent *entry)
{
	struct jit_str name = jit_str(entry->d_name);

	return *name.data != '.' && (jit_str__ends(name, ".pb.gz") || jit_str__ends(name, ".pb") ||
				     jit_str__ends(name, ".pprof"));
}

static int add_folder(struct parts *parts, const char *folder, struct jit_diag *diag)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_named_like_pprof, alphasort), err = 0;
	char path[PATH_MAX];

	if (count < 0)
		return jit_diag__errno(diag, "cannot list %s", folder);
	for (int i = 0; i < count; i++) {
		if (!err)
			err = jit_path(path, "%s/%s", folder, entries[i]->d_name) ?
			      add_part(parts, path, diag) : jit_diag__errno(diag, "cannot read %s", folder);
		free(entries[i]);
	}
	free(entries);
	if (!count)
		return jit_diag__error(diag, -ENOENT, "%s is a folder with no recording, and no %s",
				       folder, "file that ends in .pb.gz, .pb or .pprof");
	return err;
}

/* Keeps the parts that start in the span. They are in the order of time. */
static void choose_parts(struct parts *parts, const struct jit_filter *filter)
{
	uint64_t zero = 0;
	uint32_t kept = 0;

	jit_array__for_each(part, &parts->list) {
		if (!zero && !filter->has_dates)
			zero = part->began;
		if (jit_filter__takes_time(filter, part->began - zero))
			parts->list.at[kept++] = *part;
	}
	parts->list.count = kept;
}

/*
 * A file does not say when in its interval a sample fell, so a slice is a whole number of typical
 * intervals. With any other length, the slices would get unequal numbers of files.
 */
static int lay_out(struct parts *parts, bool slice_times, struct jit_data_run *run)
{
	jit_array__for_each(part, &parts->list) {
		if (!run->began)
			run->began = part->began;
		run->duration = jit_max(run->duration, part->began - run->began + part->duration);
	}
	run->slice = 1;
	if (!slice_times || !parts->list.count)
		return 0;
	if (jit_array__sort(&parts->list, duration))
		return -ENOMEM;
	run->slice = parts->list.at[parts->list.count / 2].duration + JIT_MILLISECOND / 2;
	run->slice = jit_max(run->slice - run->slice % JIT_MILLISECOND, JIT_MILLISECOND);
	while (run->duration / run->slice >= JIT_SLICES)
		run->slice *= 2;
	return jit_array__sort(&parts->list, began);
}

static int read_part(struct jit_pprof_stage *stage, const struct part *part, const char *path,
		     struct jit_diag *diag)
{
	const struct jit_data_run *run = &stage->data->runs.at[stage->run];
	/* By its middle, a file gets its own slice even if it started a little early. */
	uint64_t time = jit_sub_capped(part->began, run->began) + part->duration / 2;
	struct jit_pprof_file file;
	int err = jit_pprof_file__open(&file, path, diag);

	if (!err)
		err = jit_pprof_samples__read(stage, &file, time - time % run->slice, diag);
	jit_pprof_file__close(&file);
	return err == -ENOENT ? 0 : err;
}

int jit_dataset__import_pprof(struct jit_dataset *data, const char *path,
			      const struct jit_pprof_opts *opts, struct jit_diag *diag)
{
	struct jit_pprof_stage stage = { .data = data, .opts = opts, .run = data->runs.count };
	struct jit_data_run run = { .is_base = opts->is_base };
	struct parts parts = { 0 };
	int err = is_folder(path) ? add_folder(&parts, path, diag) : add_part(&parts, path, diag);

	if (!err)
		err = jit_array__sort(&parts.list, began);
	choose_parts(&parts, opts->filter);
	if (!err)
		err = lay_out(&parts, opts->slice_times, &run);
	if (!err)
		err = jit_dataset__add_text(data, jit_str(path), &run.name);
	if (!err)
		err = jit_array__push(&data->runs, run);
	for (uint32_t i = 0; i < parts.list.count && !err; i++) {
		const struct part *part = &parts.list.at[i];

		jit_diag__progress(diag, "reading profiles", i, parts.list.count);
		err = read_part(&stage, part, jit_intern__text(&parts.paths, part->path).data, diag);
	}
	if (!err)
		err = jit_pprof_stage__commit(&stage);
	jit_pprof_stage__free(&stage);
	jit_array__free(&parts.list);
	jit_intern__free(&parts.paths);
	return err;
}
