/* SPDX-License-Identifier: GPL-2.0 */
/* A dataset as one HTML page: the markup, style and scripts of this folder, and the data as JSON. */
#ifndef JIT_VIEWS_PAGE_PAGE_H
#define JIT_VIEWS_PAGE_PAGE_H

#include "../source.h"

struct jit_page_opts {
	const char *title;
	uint32_t event;		/* the one that it opens with */
	struct jit_source_finder *finder;
};

/* @data must have its moments, in slices. Returns 0 or -ENOMEM; the caller checks @out. */
int jit_page__write(struct jit_dataset *data, const struct jit_page_opts *opts, FILE *out);

#endif /* JIT_VIEWS_PAGE_PAGE_H */
