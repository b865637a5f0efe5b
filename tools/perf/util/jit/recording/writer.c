// SPDX-License-Identifier: GPL-2.0
/* Puts an output in its place: a stream, a file or a directory. */
#include "writer.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "../base/draft.h"

#define KCORE_DIR "kcore_dir"

struct output {
	const struct jit_recording *recording;
	struct jit_additions *additions;
	struct jit_buf head, tail;
	struct jit_diag *diag;
};

static int write_part(const struct output *output, uint32_t index, int fd)
{
	if (!index && jit_write_all(fd, output->head.data, output->head.size))
		return -1;
	if (jit_part__copy(&output->recording->parts[index], output->additions, fd, output->diag))
		return -1;
	/* What it lost was copied as zeros. */
	if (output->recording->parts[index].file.shrank) {
		errno = EIO;
		return -1;
	}
	return index ? 0 : jit_write_all(fd, output->tail.data, output->tail.size);
}

static int write_stream(const struct output *output, const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY) :
				     fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	struct jit_draft stream = { .fd = fd };
	int result = fd < 0 ? -1 : 0;

	for (uint32_t i = 0; i < output->recording->nr_parts && !result; i++)
		result = write_part(output, i, fd);
	jit_draft__close(&stream);
	return result;
}

static int write_file(const struct output *output, const char *folder, const char *path)
{
	struct jit_draft draft;
	int result = jit_draft__open(&draft, folder, 0600);

	if (!result)
		result = write_part(output, 0, draft.fd) ?: jit_draft__replace(&draft, path);
	jit_draft__close(&draft);
	return result;
}

/* Copies the files of @from, or if @top its kcore folders: the host's and each guest's. */
static int copy_kcore(const char *from, const char *to, bool top)
{
	char source[PATH_MAX], target[PATH_MAX];
	DIR *folder = opendir(from);
	int result = folder ? 0 : -1;
	struct dirent *entry;

	while (!result && (entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (top ? !jit_str__starts(jit_str(name), KCORE_DIR) : name[0] == '.')
			continue;
		if (!jit_path(source, "%s/%s", from, name) || !jit_path(target, "%s/%s", to, name))
			result = -1;
		else if (top)
			result = mkdir(target, 0700) ?: copy_kcore(source, target, false);
		else
			result = jit_link_or_copy(source, target);
	}
	if (folder)
		closedir(folder);
	return result;
}

/* Afterwards @staging is the earlier output, if there was one. */
static int swap_in(const char *staging, const char *path)
{
	char aside[PATH_MAX];

	if (access(path, F_OK))
		return rename(staging, path);
	if (!renameat2(AT_FDCWD, staging, AT_FDCWD, path, RENAME_EXCHANGE))
		return 0;
	if (errno != EINVAL || !jit_path(aside, "%s.old", staging) || rename(path, aside))
		return -1;
	if (!rename(staging, path))
		return rename(aside, staging);
	rename(aside, path);
	return -1;
}

static int assemble(const struct output *output, struct jit_draft *drafts, const char *folder,
		    const char *path)
{
	char staging[PATH_MAX], name[PATH_MAX];
	int result = 0;

	if (!jit_path(staging, "%s/.perf-jit-XXXXXX", folder) || !mkdtemp(staging))
		return -1;
	for (uint32_t i = 0; i < output->recording->nr_parts && !result; i++) {
		const char *part = output->recording->parts[i].file.path;

		result = jit_path(name, "%s/%s", staging, jit_path__name(jit_str(part)).data) ?
			 jit_draft__create(&drafts[i], name) : -1;
	}
	if (!result)
		result = copy_kcore(output->recording->path, staging, true) ?: swap_in(staging, path);
	jit_remove_tree(staging);
	return result;
}

static int write_directory(const struct output *output, const char *folder, const char *path)
{
	struct jit_draft *drafts = calloc(output->recording->nr_parts, sizeof(*drafts));
	int result = drafts ? 0 : -1;
	uint32_t count = 0;
	sigset_t signals;

	for (; count < output->recording->nr_parts && !result; count++)
		result = jit_draft__open(&drafts[count], folder, 0600) ?:
			 write_part(output, count, drafts[count].fd);
	if (!result) {
		jit_signals__hold(&signals);
		result = assemble(output, drafts, folder, path);
		jit_signals__release(&signals);
	}
	while (count)
		jit_draft__close(&drafts[--count]);
	free(drafts);
	return result;
}

/* Whether replacing the folder @path would lose nothing but a recording; -1 if it is unreadable. */
static int holds_only_a_recording(const char *path)
{
	DIR *folder = opendir(path);
	struct dirent *entry;
	bool only = true;

	if (!folder)
		return -1;
	while (only && (entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (jit_str__starts(jit_str(name), "data."))
			only = !name[5 + strspn(name + 5, "0123456789")];
		else
			only = !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "data") ||
			       jit_str__starts(jit_str(name), KCORE_DIR);
	}
	closedir(folder);
	return only;
}

static int check_stream(const struct jit_recording *recording, const char *path,
			struct jit_diag *diag)
{
	char kcore[PATH_MAX];

	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return jit_diag__error(diag, -EINVAL,
				       "standard output is a terminal; name a file with -o");
	if (recording->nr_parts > 1 && recording->compressed)
		return jit_diag__error(diag, -EINVAL,
				       "%s has several compressed files, which no pipe can carry; name a folder with -o",
				       recording->path);
	if (recording->is_dir && jit_path(kcore, "%s/" KCORE_DIR, recording->path) &&
	    !access(kcore, F_OK))
		jit_diag__warn(diag, "no pipe can carry %s, so it is left out; name a folder with -o",
			       kcore);
	return 0;
}

int jit_recording__check_output(const struct jit_recording *recording, const char *path,
				struct jit_diag *diag)
{
	char folder[PATH_MAX];
	int replaceable = true;
	struct stat st;

	if (jit_path__is_stream(path))
		return check_stream(recording, path, diag);
	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		replaceable = recording->is_dir ? holds_only_a_recording(path) : false;
	if (!replaceable)
		return jit_diag__error(diag, -EISDIR, "cannot write %s: a folder is in the way", path);
	if (replaceable < 0 || !jit_path__folder(folder, path) || access(folder, W_OK))
		return jit_diag__errno(diag, "cannot write %s", path);
	return 0;
}

static int frame(struct output *output, bool as_pipe)
{
	const struct jit_recording *recording = output->recording;
	struct jit_additions *additions = output->additions;
	size_t offset = additions->records.size;
	int err = additions->build_ids.failed ? -ENOMEM : 0;

	if (as_pipe && recording->is_pipe) {
		/* They must precede the mappings, and follow the events, which perf needs first. */
		uint64_t position = recording->header_records.at->end;

		jit_buf__bytes(&additions->records, additions->build_ids.data,
			       additions->build_ids.size);
		jit_array__for_each(stretch, &recording->header_records) {
			if (stretch->start == position)
				position = stretch->end;
		}
		err = err ?: jit_additions__place(additions, offset, position);
	} else {
		jit_array__for_each(stretch, &recording->header_records) {
			struct jit_edit drop = { stretch->start, stretch->end - stretch->start, 0, 0 };

			err = err ?: jit_array__push(&additions->edits, drop);
		}
	}
	err = err ?: jit_array__sort(&additions->edits, position);
	if (err)
		return err;
	return as_pipe ? jit_framing__pipe(recording, additions, &output->head, output->diag) :
			 jit_framing__file(recording, additions, &output->head, &output->tail);
}

static int deliver(const struct output *output, const char *path)
{
	char target[PATH_MAX], folder[PATH_MAX];

	if (jit_path__is_stream(path))
		return write_stream(output, path);
	/* A link to an earlier output goes on pointing at the new one. */
	if ((!realpath(path, target) && !jit_path(target, "%s", path)) ||
	    !jit_path__folder(folder, target))
		return -1;
	return output->recording->is_dir ? write_directory(output, folder, target) :
					   write_file(output, folder, target);
}

int jit_recording__write(const struct jit_recording *recording, struct jit_additions *additions,
			 const char *path, struct jit_diag *diag)
{
	struct output output = {
		.recording = recording,
		.additions = additions,
		.head.swap = recording->swap,
		.tail.swap = recording->swap,
		.diag = diag,
	};
	int err = frame(&output, jit_path__is_stream(path));

	for (uint32_t i = 0; i < recording->nr_parts && !err; i++) {
		if (recording->parts[i].file.shrank)
			err = jit_diag__error(diag, -EIO, "%s shrank while it was read",
					      recording->parts[i].file.path);
	}
	if (!err && deliver(&output, path))
		err = jit_diag__errno(diag, "cannot write %s",
				      strcmp(path, "-") ? path : "to standard output");
	jit_buf__free(&output.head);
	jit_buf__free(&output.tail);
	return err;
}
