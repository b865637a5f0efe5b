/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that is being written, and appears whole or not at all. Where the file system allows, it
 * has no name until then, so that not even SIGKILL leaves anything behind.
 */
#ifndef JIT_BASE_DRAFT_H
#define JIT_BASE_DRAFT_H

#include "file.h"

struct jit_draft {
	int fd;
	char *name;	/* its temporary name, if it needs one */
};

/* All of these return 0 or a negative errno, and set errno too, for jit_diag__errno(). */

/* Starts a draft in @folder. @mode is subject to the umask. Close @draft even if this fails. */
int jit_draft__open(struct jit_draft *draft, const char *folder, mode_t mode);
/* Names it @path, in place of any file of that name. */
int jit_draft__replace(struct jit_draft *draft, const char *path);
/* Names it @path; fails with EEXIST if that is taken. */
int jit_draft__create(struct jit_draft *draft, const char *path);

/* Closes it, which discards it unless it was named. Keeps errno. */
void jit_draft__close(struct jit_draft *draft);

/* Makes @to a copy of @from with the same holes. */
int jit_copy_file(const char *from, const char *to);
/* Makes @to a hard link to @from or, where that cannot be, a copy. */
int jit_link_or_copy(const char *from, const char *to);

/* Delays signals during steps that would leave a temporary name if they were cut short. */
void jit_signals__hold(sigset_t *earlier);
void jit_signals__release(const sigset_t *earlier);

#endif /* JIT_BASE_DRAFT_H */
