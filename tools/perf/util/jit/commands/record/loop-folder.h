/* SPDX-License-Identifier: GPL-2.0 */
/* The folder of record --loop: how its files are named, and which of them --keep removes. */
#ifndef JIT_COMMANDS_RECORD_LOOP_FOLDER_H
#define JIT_COMMANDS_RECORD_LOOP_FOLDER_H

#include <limits.h>
#include <sys/types.h>

#include "loop-settings.h"

struct jit_loop_folder {
	const char *path;
	char host[HOST_NAME_MAX + 1];
	char host_in_name[HOST_NAME_MAX + 1];
	pid_t recorder;
};

/* Makes the folder unless it is there. */
int jit_loop_folder__open(struct jit_loop_folder *folder, const char *path, struct jit_diag *diag);
/* Gives the @path for the interval that @began so long after 1970. Returns whether it fits. */
bool jit_loop_folder__name(const struct jit_loop_folder *folder, uint64_t began,
			   char path[PATH_MAX]);
/*
 * Removes the oldest files until the rest are within the limits at the time @now. The newest stays,
 * and so do those of other machines, other users and other recorders that still run.
 */
int jit_loop_folder__trim(const struct jit_loop_folder *folder,
			  const struct jit_loop_settings *settings, uint64_t now, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LOOP_FOLDER_H */
