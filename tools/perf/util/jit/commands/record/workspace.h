/* SPDX-License-Identifier: GPL-2.0 */
/* The folders of one recording, and the libraries that its command is given. */
#ifndef JIT_COMMANDS_RECORD_WORKSPACE_H
#define JIT_COMMANDS_RECORD_WORKSPACE_H

#include "../folder.h"

/* The name of the FIFO that has the Java agent log for as long as we hold it open. */
#define JIT_LEASE_NAME "lease"

struct jit_workspace {
	struct jit_folder private;
	char logs[PATH_MAX];		/* in @private; no other user can find it out */
	char settings[PATH_MAX];	/* in @private; any user can read it */
	char lease[PATH_MAX];		/* in @logs */
	int lease_fd;

	struct jit_folder copies;	/* of libraries, if one had to be made */
	char copies_path[PATH_MAX];
};

/* Makes the folders. @last_resort is used if no temporary folder will do. Free in any case. */
int jit_workspace__create(struct jit_workspace *workspace, const char *last_resort,
			  struct jit_diag *diag);

/* Tells the agents of the command's JVMs to stop. */
void jit_workspace__end_lease(struct jit_workspace *workspace);

/* Removes the folders, less those that are to be kept. Takes all zeros too. */
void jit_workspace__free(struct jit_workspace *workspace, bool keep_logs, bool keep_copies);

/* Finds our library @name where it is built or installed. Returns whether it did. */
bool jit_library__find(const char *name, char path[PATH_MAX]);

/*
 * A JVM does not start with an agent that it can't read, or whose path it takes apart wrongly. If
 * the command could fail so with the library at @path, changes @path to that of a copy. Returns
 * false if no place will do for one.
 */
bool jit_workspace__offer(struct jit_workspace *workspace, char path[PATH_MAX]);

/* Copies the open file @from to a new one in the open @folder. Returns 0 or a negative errno. */
int jit_library__copy(int from, int folder, const char *name, mode_t mode);

#endif /* JIT_COMMANDS_RECORD_WORKSPACE_H */
