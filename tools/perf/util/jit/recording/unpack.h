/* SPDX-License-Identifier: GPL-2.0 */
/* The zstd stream of a compressed recording. perf may be built without that library. */
#ifndef JIT_RECORDING_UNPACK_H
#define JIT_RECORDING_UNPACK_H

#include "../base/cursor.h"

struct jit_unpack;

/* Returns 0, -ENOMEM, or -ENOTSUP in a build without libzstd. A failure leaves @stream NULL. */
int jit_unpack__new(struct jit_unpack **stream);

/* Accepts NULL. */
void jit_unpack__free(struct jit_unpack *stream);

/*
 * Takes bytes off @packed and unpacks them into @window, of whose @size bytes @filled are in use,
 * before and after. Stops when either runs out. Returns 0, -ENOMEM, or -EINVAL for damaged data.
 */
int jit_unpack__more(struct jit_unpack *stream, struct jit_cursor *packed, void *window,
		     size_t size, size_t *filled);

#endif /* JIT_RECORDING_UNPACK_H */
