/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts a new recording in its place. As with perf, what was there becomes PATH.old, in place of an
 * earlier one. An empty file is not kept, and neither is @input, the recording that the new one was
 * made from: the new one has all of its samples. @input may be NULL.
 *
 * These return 0 or a negative errno, and set errno too. A failure leaves the earlier file in
 * place.
 */
#ifndef JIT_RECORDING_OLD_OUTPUT_H
#define JIT_RECORDING_OLD_OUTPUT_H

#include "../base/draft.h"

/* Gives @draft the name @path. */
int jit_output__publish(struct jit_draft *draft, const char *path, const char *input);

/* Renames the file or folder @from to @path. Afterwards @from may be one that was not kept. */
int jit_output__move_in(const char *from, const char *path, const char *input);

/* Returns 0 if replacing the folder @path would lose nothing but a recording, -EISDIR if more. */
int jit_output__check_folder(const char *path);

#endif /* JIT_RECORDING_OLD_OUTPUT_H */
