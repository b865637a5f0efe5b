/* SPDX-License-Identifier: GPL-2.0 */
/* Input files, mapped for reading, and helpers for paths and descriptors. */
#ifndef JIT_BASE_FILE_H
#define JIT_BASE_FILE_H

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base.h"

/* Must stay at one address while it is open. All zeros is a closed one. */
struct jit_file {
	char *path;
	const uint8_t *data;
	size_t size;
	struct stat st;
	/* It was truncated while mapped. What it lost reads as zeros rather than raising SIGBUS. */
	sig_atomic_t shrank;
	struct jit_file *next, **link;
};

/* Sets errno to @cause and returns its negative, as if a system call had failed. 0 is success. */
static inline int jit_fail(int cause)
{
	errno = cause;
	return -cause;
}

/* Opens a regular file. Returns a descriptor or a negative errno, -EINVAL if it is not regular. */
int jit_open_regular(const char *path);
/* The text for an errno from jit_open_regular() or jit_file__open(). */
const char *jit_file_error(int err);

/* These return 0 or a negative errno. @fd stays the caller's. */
int jit_file__map(struct jit_file *file, int fd, const char *path);
int jit_file__open(struct jit_file *file, const char *path);
void jit_file__close(struct jit_file *file);

/* Formats a path. Returns false, with errno set, if it does not fit. */
bool jit_path(char path[PATH_MAX], const char *format, ...) JIT_PRINTF(2, 3);
/* The folder that holds @file. */
bool jit_path__folder(char folder[PATH_MAX], const char *file);
/* What follows the last slash. */
struct jit_str jit_path__name(struct jit_str path);
/* Where scratch files go. */
const char *jit_temp_folder(void);
/* Whether it is "-", a FIFO or a device. */
bool jit_path__is_stream(const char *path);

/* These two return 0 or a negative errno, and set errno too, for jit_diag__errno(). */
/* Makes @path and any missing folders above it, for their owner alone. */
int jit_make_folders(const char *path);
int jit_write_all(int fd, const void *data, size_t size);

/* Removes a file, or a folder and all in it. Returns 0 or a negative errno, and keeps errno. */
int jit_remove_tree(const char *path);

#endif /* JIT_BASE_FILE_H */
