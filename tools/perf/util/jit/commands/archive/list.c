// SPDX-License-Identifier: GPL-2.0
#include "list.h"

#include "../frame-names.h"
#include "../spawn.h"

#define MIN_BUILD_ID_DIGITS 8
#define MAX_BUILD_ID_DIGITS 64
#define LINES_PER_PROGRESS 4096

/* A line of perf buildid-list is "BUILD-ID PATH"; the id is blank if there is none. */
static int add_file(struct jit_file_list *list, const char *line, bool needed)
{
	size_t digits = strspn(line, "0123456789abcdef");
	struct jit_listed_file file;

	if (digits < MIN_BUILD_ID_DIGITS || digits > MAX_BUILD_ID_DIGITS || line[digits] != ' ')
		return 0;
	file.build_id = strdup(line);
	if (!file.build_id)
		return -ENOMEM;
	file.build_id[digits] = '\0';
	file.path = file.build_id + digits + strspn(line + digits, " ");
	/* An image may hold nothing but the unwinding table that a stack went through. */
	file.needed = needed || jit_path__is_any_image(jit_str(file.path));
	if (!jit_array__push(&list->files, file))
		return 0;
	free(file.build_id);
	return -ENOMEM;
}

static int add_known_file(struct jit_file_list *list, char *line)
{
	return add_file(list, line, false);
}

static int add_sampled_file(struct jit_file_list *list, char *line)
{
	return add_file(list, line, true);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct jit_listed_file *)a)->path,
		      ((const struct jit_listed_file *)b)->path);
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp(((const struct jit_listed_file *)a)->build_id,
		      ((const struct jit_listed_file *)b)->build_id);
}

/* A frame is printed as "ADDRESS (PATH)". The files are in order of path. */
static int mark_frame(struct jit_file_list *list, char *line)
{
	struct jit_listed_file key, *found, *end = list->files.at + list->files.count;
	char *open = strchr(line, '('), *close = strrchr(line, ')');

	if (!open || !close || close < open)
		return 0;
	*close = '\0';
	key.path = open + 1;
	found = bsearch(&key, list->files.at, list->files.count, sizeof(key), compare_paths);
	while (found && found > list->files.at && !compare_paths(found - 1, &key))
		found--;
	for (; found && found < end && !compare_paths(found, &key); found++)
		found->needed = true;
	return 0;
}

static int read_lines(struct jit_file_list *list, const char *const *argv, unsigned int flags,
		      int (*read_line)(struct jit_file_list *list, char *line),
		      struct jit_diag *diag)
{
	struct jit_child perf;
	int err = jit_child__start(&perf, argv, JIT_SPAWN_READ | flags, diag);
	size_t capacity = 0, count = 0;
	char *line = NULL;

	while (!err && getline(&line, &capacity, perf.out) > 0) {
		*strchrnul(line, '\n') = '\0';
		err = read_line(list, line);
		if (++count % LINES_PER_PROGRESS == 0)
			jit_diag__progress(diag, "reading frames", count, 0);
	}
	free(line);
	if (!err)
		return jit_child__finish(&perf, diag);
	jit_child__stop(&perf);
	return err;
}

static void merge_twins(struct jit_file_list *list)
{
	struct jit_listed_file *last = list->files.at;

	qsort(list->files.at, list->files.count, sizeof(*last), compare_ids);
	for (uint32_t i = 1; i < list->files.count; i++) {
		struct jit_listed_file *file = &list->files.at[i];

		if (compare_ids(last, file)) {
			*++last = *file;
		} else {
			last->needed |= file->needed;
			free(file->build_id);
		}
	}
	list->files.count = last - list->files.at + 1;
}

int jit_file_list__read(struct jit_file_list *list, const char *recording, bool force,
			struct jit_diag *diag)
{
	const char *perf = jit_perf_program(), *last = force ? "-f" : NULL;
	const char *const known[] = { perf, "buildid-list", "-i", recording, last, NULL };
	const char *const sampled[] = { perf, "buildid-list", "-H", "-i", recording, last, NULL };
	const char *const frames[] = {
		perf, "script", "-i", recording, "-F", "ip,dso", "--no-inline",
		"--max-stack", "4096", last, NULL,
	};
	int err;

	memset(list, 0, sizeof(*list));
	err = read_lines(list, known, 0, add_known_file, diag) ?:
	      read_lines(list, sampled, JIT_SPAWN_QUIET, add_sampled_file, diag);
	if (err || !list->files.count)
		return err;

	qsort(list->files.at, list->files.count, sizeof(*list->files.at), compare_paths);
	err = read_lines(list, frames, JIT_SPAWN_QUIET, mark_frame, diag);
	merge_twins(list);
	return err;
}

void jit_file_list__free(struct jit_file_list *list)
{
	jit_array__for_each(file, &list->files)
		free(file->build_id);
	jit_array__free(&list->files);
}
