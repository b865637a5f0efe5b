/* SPDX-License-Identifier: GPL-2.0 */
/* Which files it takes to read a recording, as perf itself tells. */
#ifndef JIT_COMMANDS_ARCHIVE_LIST_H
#define JIT_COMMANDS_ARCHIVE_LIST_H

#include "../../base/array.h"
#include "../../base/diag.h"

struct jit_listed_file {
	char *build_id;		/* in hex; owns the memory of both */
	const char *path;
	bool needed;
};

struct jit_file_list {
	JIT_ARRAY(struct jit_listed_file) files;
};

/*
 * Lists each build-id of @recording once. Needed are our images, and the files that hold a sample
 * or a frame of a stack. Free @list in any case.
 */
int jit_file_list__read(struct jit_file_list *list, const char *recording, bool force,
			struct jit_diag *diag);
void jit_file_list__free(struct jit_file_list *list);

#endif /* JIT_COMMANDS_ARCHIVE_LIST_H */
