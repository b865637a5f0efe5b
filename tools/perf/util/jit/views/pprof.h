/* SPDX-License-Identifier: GPL-2.0 */
/* pprof's format: the message Profile of its profile.proto. */
#ifndef JIT_VIEWS_PPROF_H
#define JIT_VIEWS_PPROF_H

#include "../profile/dataset.h"

/* Appends the samples of @event, uncompressed. Returns 0 or -ENOMEM. */
int jit_pprof__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out);
/* The same with each inlined call as a frame of its own: speedscope would leave those out. */
int jit_pprof__write_flat(const struct jit_dataset *data, uint32_t event, struct jit_buf *out);

#endif /* JIT_VIEWS_PPROF_H */
