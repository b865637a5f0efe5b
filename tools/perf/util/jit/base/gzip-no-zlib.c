// SPDX-License-Identifier: GPL-2.0
#include "gzip.h"

#include <errno.h>

int jit_gzip__write(const struct jit_buf *bytes, FILE *out, struct jit_diag *diag)
{
	(void)bytes, (void)out;
	return jit_diag__error(diag, -ENOTSUP,
			       "this output is compressed, and this perf was built without zlib");
}

int jit_gzip__read(const struct jit_file *file, size_t most, struct jit_buf *out,
		   struct jit_diag *diag)
{
	(void)most, (void)out;
	return jit_diag__error(diag, -ENOTSUP, "%s is compressed, and this perf was built without zlib",
			       file->path);
}
