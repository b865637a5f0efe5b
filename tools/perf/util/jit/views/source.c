// SPDX-License-Identifier: GPL-2.0
#include "source.h"

#include <unistd.h>

#include "../base/clock.h"

/* A minified file can be one line. */
#define LONGEST_LINE 240

static int add_folder(struct jit_source_finder *finder, struct jit_str name, bool is_optional)
{
	char path[PATH_MAX], *real = NULL;

	if (jit_path(path, "%.*s", (int)name.size, name.data))
		real = realpath(path, NULL);
	if (!real)
		return is_optional ? 0 : jit_diag__errno(finder->diag, "cannot look for source in %.*s",
							 (int)name.size, name.data);
	if (!jit_array__push(&finder->folders, real))
		return 0;
	free(real);
	return -ENOMEM;
}

int jit_source_finder__init(struct jit_source_finder *finder, const char *folders,
			    struct jit_diag *diag)
{
	bool is_default = folders && !strcmp(folders, JIT_SOURCE_FOLDERS);
	int err = 0;

	*finder = (struct jit_source_finder){ .diag = diag };
	while (folders && *folders && !err) {
		size_t size = strcspn(folders, ":");

		if (size)
			err = add_folder(finder, (struct jit_str){ folders, size }, is_default);
		folders += size + !!folders[size];
	}
	return err;
}

void jit_source_finder__conclude(const struct jit_source_finder *finder)
{
	if (finder->folders.count && !finder->found)
		jit_diag__warn(finder->diag, "no-source",
			       "no source file was found in %s; name the folders with --source=DIR:DIR",
			       finder->folders.at[0]);
}

void jit_source_finder__free(struct jit_source_finder *finder)
{
	jit_array__for_each(folder, &finder->folders)
		free(*folder);
	jit_array__free(&finder->folders);
}

/* Opens @path if it is inside a folder, after all its links and dots have been followed. */
static bool open_inside(struct jit_file *file, const struct jit_source_finder *finder,
			const char *path)
{
	char real[PATH_MAX];

	if (!realpath(path, real))
		return false;
	jit_array__for_each(folder, &finder->folders) {
		size_t size = strlen(*folder);

		if (!strncmp(real, *folder, size) && (real[size] == '/' || size == 1))
			return !jit_file__open(file, real);
	}
	return false;
}

static bool open_below(struct jit_file *file, const struct jit_source_finder *finder,
		       const char *relative)
{
	char path[PATH_MAX];

	jit_array__for_each(folder, &finder->folders) {
		if (jit_path(path, "%s/%s", *folder, relative) && open_inside(file, finder, path))
			return true;
	}
	return false;
}

static bool find(struct jit_file *file, const struct jit_source_finder *finder, const char *path)
{
	if (*path != '/')
		return open_below(file, finder, path);
	/* A file that is here but outside the folders must not be taken for a namesake in them. */
	if (!access(path, F_OK))
		return open_inside(file, finder, path);
	/* It ran on another machine or in a container. The longest end of its path fits best. */
	for (; path; path = strchr(path + 1, '/')) {
		if (open_below(file, finder, path + 1))
			return true;
		if (jit_str__starts(jit_str(path), "/node_modules/"))
			break;
	}
	return false;
}

static void warn_if_newer(const struct jit_file *file, const struct jit_data_run *run,
			  struct jit_diag *diag)
{
	/* The time at which a run began can be a few seconds early. */
	if (run->began && (uint64_t)file->st.st_mtime > (run->began + run->duration) / JIT_SECOND + 5)
		jit_diag__warn(diag, "source-changed",
			       "%s is newer than the recording, so its lines may have moved", file->path);
}

int jit_source_text__open(struct jit_source_text *text, struct jit_source_finder *finder,
			  const struct jit_dataset *data, uint32_t path)
{
	const struct jit_file *file = &text->file;
	struct jit_str name = jit_dataset__text(data, path);

	memset(text, 0, sizeof(*text));
	if (!finder->folders.count || name.size >= PATH_MAX || !find(&text->file, finder, name.data))
		return 0;
	finder->found++;
	warn_if_newer(file, data->runs.at, finder->diag);
	for (size_t at = 0; at < file->size;) {
		const uint8_t *end = memchr(file->data + at, '\n', file->size - at);

		if (jit_array__push(&text->starts, at))
			return -ENOMEM;
		at = end ? (size_t)(end + 1 - file->data) : file->size;
	}
	return 0;
}

bool jit_source_text__line(const struct jit_source_text *text, uint64_t number, struct jit_str *line)
{
	size_t start, end;

	if (!number || number > text->starts.count)
		return false;
	start = text->starts.at[number - 1];
	end = number < text->starts.count ? text->starts.at[number] : text->file.size;
	if (end - start > LONGEST_LINE) {
		/* Not inside a character. */
		for (end = start + LONGEST_LINE; end > start && text->file.data[end] >> 6 == 2; end--)
			continue;
	}
	*line = (struct jit_str){ (const char *)text->file.data + start, end - start };
	while (jit_str__ends(*line, "\n") || jit_str__ends(*line, "\r"))
		line->size--;
	return true;
}

void jit_source_text__close(struct jit_source_text *text)
{
	jit_file__close(&text->file);
	jit_array__free(&text->starts);
}
