/* SPDX-License-Identifier: GPL-2.0 */
/* For the targets that read a recording. While they run, only the current folder can be read. */
#ifndef JIT_FUZZ_FILES_H
#define JIT_FUZZ_FILES_H

#include "target.h"

#define FUZZ_INPUT "perf.data"

/* Writes the recording, the dump and the map that an input holds. Returns its byte of options. */
uint8_t fuzz_files__write(const uint8_t *data, size_t size);
/* Removes them, and requires that no descriptor was left open meanwhile. */
void fuzz_files__remove(void);

#endif /* JIT_FUZZ_FILES_H */
