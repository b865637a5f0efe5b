/* SPDX-License-Identifier: GPL-2.0 */
/* The gzip format, through zlib. */
#ifndef JIT_BASE_GZIP_H
#define JIT_BASE_GZIP_H

#include "diag.h"
#include "file.h"

/* Writes @bytes to @out, which the caller checks. */
int jit_gzip__write(const struct jit_buf *bytes, FILE *out, struct jit_diag *diag);
/* Inflates @file into the empty @out. Returns -EFBIG, unreported, once that has over @most bytes. */
int jit_gzip__read(const struct jit_file *file, size_t most, struct jit_buf *out,
		   struct jit_diag *diag);

#endif /* JIT_BASE_GZIP_H */
