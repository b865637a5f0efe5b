/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a recording from other files, so that no command writes over one. */
#ifndef JIT_RECORDING_MAGIC_H
#define JIT_RECORDING_MAGIC_H

#include <stdbool.h>

/* Whether @path is, or leads to, a recording of either byte order: a file, or a folder with one. */
bool jit_path__is_recording(const char *path);

#endif /* JIT_RECORDING_MAGIC_H */
