// SPDX-License-Identifier: GPL-2.0
#include "unpack.h"

#include <errno.h>
#include <zstd.h>
#include <zstd_errors.h>

int jit_unpack__new(struct jit_unpack **stream)
{
	*stream = (struct jit_unpack *)ZSTD_createDCtx();
	return *stream ? 0 : -ENOMEM;
}

void jit_unpack__free(struct jit_unpack *stream)
{
	ZSTD_freeDCtx((ZSTD_DCtx *)stream);
}

int jit_unpack__more(struct jit_unpack *stream, struct jit_cursor *packed, void *window,
		     size_t size, size_t *filled)
{
	ZSTD_inBuffer in = { packed->at, jit_cursor__left(packed), 0 };
	ZSTD_outBuffer out = { window, size, *filled };
	size_t result = ZSTD_decompressStream((ZSTD_DCtx *)stream, &out, &in);

	jit_cursor__take(packed, in.pos);
	*filled = out.pos;
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return -ENOMEM;
	return ZSTD_isError(result) ? -EINVAL : 0;
}
