// SPDX-License-Identifier: GPL-2.0
/* Opens the files of a recording. */
#include "recording.h"

#include <fcntl.h>
#include <unistd.h>

#include "../base/draft.h"
#include "waits.h"

#define SPOOL_CHUNK (1 << 16)

/* We read a recording more than once, so a stream is first copied to a file without a name. */
static int spool(int in, const char *name, struct jit_diag *diag)
{
	const char *folder = jit_temp_folder();
	char chunk[SPOOL_CHUNK];
	struct jit_draft draft;
	ssize_t size;
	int result;

	if (isatty(in))
		return jit_diag__error(diag, -EINVAL, "%s is a terminal; name a recording with -i",
				       name);
	if (jit_draft__open(&draft, folder, 0600))
		return jit_diag__errno(diag, "cannot keep %s in %s", name, folder);
	for (bool first = true;; first = false) {
		size = TEMP_FAILURE_RETRY(read(in, chunk, sizeof(chunk)));
		if (size <= 0 || jit_write_all(draft.fd, chunk, size))
			break;
		/* An endless stream of something else must not fill the disk. */
		if (first && chunk[0] != 'P' && chunk[0] != '2') {
			size = 0;
			break;
		}
	}
	result = size ? -1 : fcntl(draft.fd, F_DUPFD_CLOEXEC, 0);
	if (result < 0)
		result = jit_diag__errno(diag, "cannot copy %s to %s", name, folder);
	jit_draft__close(&draft);
	return result;
}

static int open_input(const char *path, const char *name, struct jit_diag *diag)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) :
				     fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	struct stat st;
	int copy;

	if (fd < 0)
		return jit_diag__errno(diag, "cannot open %s", name);
	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && !lseek(fd, 0, SEEK_CUR))
		return fd;
	copy = spool(fd, name, diag);
	close(fd);
	return copy;
}

/* Takes @fd over. */
static int add_part(struct jit_recording *recording, int fd, const char *name,
		    struct jit_diag *diag)
{
	struct jit_part *part = &recording->parts[recording->nr_parts];
	int err = fd < 0 ? fd : jit_file__map(&part->file, fd, name);

	if (fd >= 0) {
		part->fd = fd;
		part->base = recording->nr_parts ? part[-1].base + part[-1].file.size + 1 : 0;
		part->end = part->file.size;
		part->open_ended = true;
		recording->nr_parts++;
	}
	return err ? jit_diag__error(diag, err, "cannot read %s: %s", name, jit_file_error(err)) : 0;
}

static bool part_path(char path[PATH_MAX], const char *folder, uint32_t part)
{
	return part ? jit_path(path, "%s/data.%u", folder, part - 1) :
		      jit_path(path, "%s/data", folder);
}

static int open_directory(struct jit_recording *recording, const char *folder,
			  struct jit_diag *diag)
{
	char path[PATH_MAX];
	uint32_t count = 1;
	int err = 0;

	while (part_path(path, folder, count) && !access(path, F_OK))
		count++;
	recording->parts = calloc(count, sizeof(*recording->parts));
	if (!recording->parts)
		return -ENOMEM;
	for (uint32_t i = 0; i < count && !err; i++) {
		part_path(path, folder, i);
		err = add_part(recording, jit_open_regular(path), path, diag);
	}
	return err;
}

static int open_file(struct jit_recording *recording, const char *path, struct jit_diag *diag)
{
	int fd;

	recording->parts = calloc(1, sizeof(*recording->parts));
	if (!recording->parts)
		return -ENOMEM;
	fd = open_input(path, recording->path, diag);
	return fd < 0 ? fd : add_part(recording, fd, recording->path, diag);
}

int jit_recording__open(struct jit_recording *recording, const char *path, bool force,
			struct jit_diag *diag)
{
	bool named = strcmp(path, "-");
	struct stat st;
	uid_t owner;
	int err;

	memset(recording, 0, sizeof(*recording));
	recording->path = named ? path : "standard input";
	recording->is_dir = named && !stat(path, &st) && S_ISDIR(st.st_mode);
	err = recording->is_dir ? open_directory(recording, path, diag) :
				  open_file(recording, path, diag);
	if (err)
		return err;

	owner = recording->parts->file.st.st_uid;
	if (named && !force && owner && owner != geteuid())
		return jit_diag__error(diag, -EPERM,
				       "%s belongs neither to you nor to root; -f reads it anyway",
				       path);
	return jit_recording__read_header(recording, diag);
}

void jit_recording__close(struct jit_recording *recording)
{
	for (uint32_t i = 0; i < recording->nr_parts; i++) {
		jit_file__close(&recording->parts[i].file);
		close(recording->parts[i].fd);
	}
	free(recording->parts);
	jit_array__free(&recording->attrs);
	jit_array__free(&recording->header_records);
	jit_table__free(&recording->attr_by_id);
	jit_buf__free(&recording->piped_build_ids);
	jit_waits__delete(recording->waits);
	memset(recording, 0, sizeof(*recording));
}

struct jit_str jit_recording__text(const struct jit_recording *recording, int feature)
{
	struct jit_cursor in = recording->features[feature];

	if (!in.at)
		return jit_str("");
	jit_cursor__u32(&in);
	return jit_cursor__string(&in);
}

uint64_t jit_recording__sample_type(const struct jit_recording *recording)
{
	uint64_t bits = 0;

	jit_array__for_each(attr, &recording->attrs)
		bits |= attr->sample_type;
	return bits;
}

uint64_t jit_recording__size(const struct jit_recording *recording)
{
	const struct jit_part *last = &recording->parts[recording->nr_parts - 1];

	return last->base + last->end;
}
