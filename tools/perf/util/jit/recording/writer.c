// SPDX-License-Identifier: GPL-2.0
/* Puts an output in its place: a stream, a file or a directory. */
#include "writer.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "old-output.h"

#define KCORE_DIR "kcore_dir"

struct output {
	const struct jit_recording *recording;
	struct jit_additions *additions;
	struct jit_buf head, tail;
	struct jit_diag *diag;
};

/* The file that need not be kept if the output replaces it, since the output has all of it. */
static const char *superseded(const struct jit_recording *recording)
{
	return recording->is_rewritten ? NULL : recording->path;
}

static int write_part(const struct output *output, uint32_t index, int fd)
{
	const struct jit_part *part = &output->recording->parts[index];
	int err = index ? 0 : jit_write_all(fd, output->head.data, output->head.size);

	if (!err)
		err = jit_part__copy(part, output->additions, fd, output->diag);
	/* If the input was truncated meanwhile, its lost pages were copied as zeros. */
	if (!err && part->file.shrank)
		err = -EIO;
	if (!err && !index)
		err = jit_write_all(fd, output->tail.data, output->tail.size);
	return err;
}

static int write_stream(const struct output *output, const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY) :
				     fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	int err = 0;

	if (fd < 0)
		return -errno;
	for (uint32_t i = 0; i < output->recording->nr_parts && !err; i++)
		err = write_part(output, i, fd);
	close(fd);
	return err;
}

static int write_file(const struct output *output, const char *folder, const char *path)
{
	struct jit_draft draft;
	int err = jit_draft__open(&draft, folder, 0600);

	if (!err)
		err = write_part(output, 0, draft.fd);
	if (!err)
		err = jit_output__publish(&draft, path, superseded(output->recording));
	jit_draft__close(&draft);
	return err;
}

/* Copies the files of @from, or if @top its kcore folders: the host's and each guest's. */
static int copy_kcore(const char *from, const char *to, bool top)
{
	char source[PATH_MAX], target[PATH_MAX];
	DIR *folder = opendir(from);
	struct dirent *entry;
	int err = 0;

	if (!folder)
		return -errno;
	while (!err && (entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (top ? !jit_str__starts(jit_str(name), KCORE_DIR) : name[0] == '.')
			continue;
		if (!jit_path(source, "%s/%s", from, name) || !jit_path(target, "%s/%s", to, name))
			err = -errno;
		else if (top)
			err = mkdir(target, 0700) ? -errno : copy_kcore(source, target, false);
		else
			err = jit_link_or_copy(source, target);
	}
	closedir(folder);
	return err;
}

static int assemble(const struct output *output, struct jit_draft *drafts, const char *folder,
		    const char *path)
{
	char staging[PATH_MAX], name[PATH_MAX];
	int err = 0;

	if (!jit_path(staging, "%s/.perf-jit-XXXXXX", folder) || !mkdtemp(staging))
		return -errno;
	for (uint32_t i = 0; i < output->recording->nr_parts && !err; i++) {
		const char *part = output->recording->parts[i].file.path;

		err = jit_path(name, "%s/%s", staging, jit_path__name(jit_str(part)).data) ?
			 jit_draft__create(&drafts[i], name) : -errno;
	}
	if (!err)
		err = copy_kcore(output->recording->path, staging, true);
	if (!err)
		err = jit_output__move_in(staging, path, superseded(output->recording));
	jit_remove_tree(staging);
	return err;
}

static int write_directory(const struct output *output, const char *folder, const char *path)
{
	struct jit_draft *drafts = calloc(output->recording->nr_parts, sizeof(*drafts));
	int err = drafts ? 0 : -ENOMEM;
	uint32_t count = 0;
	sigset_t signals;

	for (; count < output->recording->nr_parts && !err; count++) {
		err = jit_draft__open(&drafts[count], folder, 0600);
		if (!err)
			err = write_part(output, count, drafts[count].fd);
	}
	if (!err) {
		jit_signals__hold(&signals);
		err = assemble(output, drafts, folder, path);
		jit_signals__release(&signals);
	}
	while (count)
		jit_draft__close(&drafts[--count]);
	free(drafts);
	return err;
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
		jit_diag__warn(diag, "kcore-lost",
			       "no pipe can carry %s, so it is left out; name a folder with -o",
			       kcore);
	return 0;
}

int jit_recording__check_output(const struct jit_recording *recording, const char *path,
				struct jit_diag *diag)
{
	char folder[PATH_MAX];
	struct stat st;
	int err = 0;

	if (jit_path__is_stream(path))
		return check_stream(recording, path, diag);
	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		err = recording->is_dir ? jit_output__check_folder(path) : -EISDIR;
	if (err == -EISDIR)
		return jit_diag__error(diag, -EISDIR, "cannot write %s: a folder is in the way",
				       path);
	if (err || !jit_path__folder(folder, path) || access(folder, W_OK))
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
		/*
		 * Build-ids must precede the mappings, and follow the events, which perf needs
		 * first.
		 */
		uint64_t seq = recording->header_records.at->end;

		jit_buf__bytes(&additions->records, additions->build_ids.data,
			       additions->build_ids.size);
		jit_array__for_each(stretch, &recording->header_records) {
			if (stretch->start == seq)
				seq = stretch->end;
		}
		if (!err)
			err = jit_additions__place(additions, offset, seq);
	} else {
		jit_array__for_each(stretch, &recording->header_records) {
			struct jit_edit drop = { stretch->start, stretch->end - stretch->start, 0,
						 0 };

			if (!err)
				err = jit_array__push(&additions->edits, drop);
		}
	}
	if (!err)
		err = jit_array__sort(&additions->edits, seq);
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
		return -errno;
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
	if (!err) {
		err = deliver(&output, path);
		if (err)
			jit_diag__error(diag, err, "cannot write %s: %s",
					strcmp(path, "-") ? path : "to standard output",
					strerror(-err));
	}
	jit_buf__free(&output.head);
	jit_buf__free(&output.tail);
	return err;
}
