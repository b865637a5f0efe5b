/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The dump as a file that only ever shows whole records.
 *
 * The file is grown with zeros ahead of its records, so a full disk is an error code at that
 * point and never a SIGBUS later. Records are then stored through a shared mapping, which the
 * kernel keeps if the process is killed. The size field of the first is stored last: until then
 * readers take it for the end of the dump.
 */
#ifndef LIBJITDUMP_FILE_H
#define LIBJITDUMP_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* A descriptor, which the host program may close and reuse behind our back. */
struct jitdump_fd {
	int fd;			/* -1 if closed */
	uint64_t device, inode;
};

/* Takes over @fd, which has this status. */
void jitdump_fd__init(struct jitdump_fd *file, int fd, const struct stat *st);

/* Gives the file's size, or -ESTALE if the descriptor is no longer ours. */
int jitdump_fd__check(const struct jitdump_fd *file, uint64_t *size);

void jitdump_fd__close(struct jitdump_fd *file);

/* How large a file may get before the kernel sends SIGXFSZ. */
uint64_t jitdump_fd__size_limit(void);

struct jitdump_file {
	struct jitdump_fd fd;
	uint64_t used;		/* 0 if this process has no dump */
	uint64_t reserved;	/* the size of the file */
	bool mappable;
	void *marker;
	char *window;
	uint64_t window_start, window_end;
	char path[PATH_MAX];
};

/* Records that appear together. The caller sets the first four fields. */
struct jitdump_batch {
	size_t size;
	uint64_t spare;		/* room that must be left after them */
	uint64_t max_size;	/* of the file */
	bool no_mmap;
	bool buffered;
	char *data;
};

/* Makes the file, its header and the mapping that perf looks for. NULL is the default folder. */
int jitdump_file__create(struct jitdump_file *file, const char *folder, bool counter);

/* Sets @batch->data, to be filled in but for the first record's size, and then committed. */
int jitdump_file__begin(struct jitdump_file *file, struct jitdump_batch *batch);
int jitdump_file__commit(struct jitdump_file *file, struct jitdump_batch *batch,
			 uint32_t first_size);

/* Returns -ESTALE unless the file is as we left it. */
int jitdump_file__check(const struct jitdump_file *file);

/* Cuts off the zeros after the last record. */
int jitdump_file__trim(struct jitdump_file *file);

/* Ends the dump with a close record, and takes that back. */
int jitdump_file__finish(struct jitdump_file *file, uint64_t time);
int jitdump_file__resume(struct jitdump_file *file);

/* In a forked child, which has none of the mappings, once it has taken the descriptor. */
void jitdump_file__forget(struct jitdump_file *file);

#endif /* LIBJITDUMP_FILE_H */
