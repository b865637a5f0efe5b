/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the files that runtimes and inject write. */
#ifndef JIT_BASE_FILE_NAMES_H
#define JIT_BASE_FILE_NAMES_H

#include "base.h"

/* Whether @path is named jit-PID.dump, or perf-PID.map. These give the @pid. */
bool jit_path__is_dump(const char *path, uint32_t *pid);
bool jit_path__is_map(const char *path, uint32_t *pid);
/* Whether @path is named as an image is: jit-PID-N.so, or stock perf's jitted-PID-N.so. */
bool jit_path__is_image(const char *path);

/* The folder for the images of the @recording: a string to free, or NULL if memory ran out. */
char *jit_path__images_folder(const char *recording);

/* `perf-jit record --exec-for PID,FD COMMAND...` is how perf starts the command. */
#define JIT_EXEC_OPTION "--exec-for"

#endif /* JIT_BASE_FILE_NAMES_H */
