/* SPDX-License-Identifier: GPL-2.0 */
/* Temporary folders. They are held by descriptor, since other users may write in or above them. */
#ifndef JIT_COMMANDS_FOLDER_H
#define JIT_COMMANDS_FOLDER_H

#include "../base/diag.h"
#include "../base/file.h"

/* perf takes any path that starts with /tmp/perf- for a perf map. */
#define JIT_FOLDER_PREFIX "perfjit."
#define JIT_FOLDER_TEMPLATE JIT_FOLDER_PREFIX "XXXXXX"

struct jit_folder {
	int parent, fd;
	char name[sizeof(JIT_FOLDER_TEMPLATE)];	/* empty while there is no folder */
};

/* Makes a folder with a new name in @parent, a descriptor that stays the caller's. */
int jit_folder__create(struct jit_folder *folder, int parent, mode_t mode);

/* The same in the folder @place. Gives the new one's absolute @path, and reports a failure. */
int jit_folder__create_in(struct jit_folder *folder, const char *place, mode_t mode,
			  char path[PATH_MAX], struct jit_diag *diag);

/* Takes hold of the folder @name in @parent, which another process has made in the same way. */
int jit_folder__open(struct jit_folder *folder, int parent, const char *name);

/* Lets go of the folder and leaves it where it is. */
void jit_folder__keep(struct jit_folder *folder);

/* Removes the folder and all in it, following no link. */
void jit_folder__remove(struct jit_folder *folder);

#endif /* JIT_COMMANDS_FOLDER_H */
