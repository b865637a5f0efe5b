/* SPDX-License-Identifier: GPL-2.0 */
/* The data of a page, as the JSON that profile.js reads and describes. */
#ifndef JIT_VIEWS_PAGE_PAYLOAD_H
#define JIT_VIEWS_PAGE_PAYLOAD_H

#include "page.h"

/* Returns 0 or -ENOMEM. */
int jit_payload__write(struct jit_dataset *data, const struct jit_page_opts *opts,
		       struct jit_buf *out);

#endif /* JIT_VIEWS_PAGE_PAYLOAD_H */
