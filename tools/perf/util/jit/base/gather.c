// SPDX-License-Identifier: GPL-2.0
#include "gather.h"

#include <errno.h>
#include <unistd.h>

#include "file.h"

int jit_gather__flush(struct jit_gather *gather)
{
	ssize_t written = 0;

	if (gather->count)
		written = TEMP_FAILURE_RETRY(writev(gather->fd, gather->pieces, gather->count));
	if (written < 0)
		return -1;
	for (int i = 0; i < gather->count; i++) {
		const struct iovec *piece = &gather->pieces[i];
		size_t done = jit_min(written, piece->iov_len);

		written -= done;
		if (jit_write_all(gather->fd, (char *)piece->iov_base + done, piece->iov_len - done))
			return -1;
	}
	gather->count = 0;
	return 0;
}

int jit_gather__add(struct jit_gather *gather, const void *data, size_t size)
{
	if (size)
		gather->pieces[gather->count++] = (struct iovec){ (void *)data, size };
	return gather->count == JIT_COUNT(gather->pieces) ? jit_gather__flush(gather) : 0;
}
