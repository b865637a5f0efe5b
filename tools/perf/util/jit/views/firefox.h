/* SPDX-License-Identifier: GPL-2.0 */
/* The "processed" format of the Firefox Profiler. */
#ifndef JIT_VIEWS_FIREFOX_H
#define JIT_VIEWS_FIREFOX_H

#include "../profile/dataset.h"

/* Appends the samples of @event, from the moments of @data. Returns 0 or -ENOMEM. */
int jit_firefox__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out);

#endif /* JIT_VIEWS_FIREFOX_H */
