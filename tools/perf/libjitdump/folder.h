/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Where a dump goes, in folders that other users may be able to write. */
#ifndef LIBJITDUMP_FOLDER_H
#define LIBJITDUMP_FOLDER_H

#include <limits.h>
#include <stdbool.h>

/*
 * Makes a new, private jit-PID.dump in @folder, which is absolute. It goes in a new subfolder
 * if @apart is set or the name is taken. Returns a descriptor and fills @path, or gives -errno.
 */
int jitdump_folder__create_dump(const char *folder, bool apart, char path[PATH_MAX]);

/* Takes back what jitdump_folder__create_dump() made. */
void jitdump_folder__remove_dump(const char *folder, char *path);

#endif /* LIBJITDUMP_FOLDER_H */
