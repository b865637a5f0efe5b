/* SPDX-License-Identifier: GPL-2.0 */
/* Rows for a database: a line of JSON for each stack, with its time, its labels and its value. */
#ifndef JIT_VIEWS_JSONL_H
#define JIT_VIEWS_JSONL_H

#include "../profile/dataset.h"

/* Appends the rows of @event; for JIT_NONE there are none. Returns 0 or -ENOMEM. */
int jit_jsonl__write(const struct jit_dataset *data, uint32_t event, struct jit_buf *out);

#endif /* JIT_VIEWS_JSONL_H */
