// SPDX-License-Identifier: GPL-2.0
#include "gather.h"

#include <errno.h>
#include <unistd.h>

#include "base.h"

/* The kernel gets EFAULT from the lost pages of a jit_file. A read of our own replaces them. */
static void read_ends(const struct iovec *piece, const struct iovec *end)
{
	for (; piece < end; piece++) {
		const volatile char *bytes = piece->iov_base;

		(void)bytes[0];
		(void)bytes[piece->iov_len - 1];
	}
}

int jit_gather__flush(struct jit_gather *gather)
{
	struct iovec *piece = gather->pieces, *end = piece + gather->count;
	bool retried = false;

	gather->count = 0;
	while (piece < end) {
		ssize_t written = TEMP_FAILURE_RETRY(writev(gather->fd, piece, end - piece));

		if (!written || (written < 0 && (errno != EFAULT || retried)))
			return -1;
		retried = written < 0;
		if (retried)
			read_ends(piece, end);
		for (; written > 0; piece += !piece->iov_len) {
			size_t done = jit_min(written, piece->iov_len);

			*piece = (struct iovec){ (char *)piece->iov_base + done, piece->iov_len - done };
			written -= done;
		}
	}
	return 0;
}

int jit_gather__add(struct jit_gather *gather, const void *data, size_t size)
{
	if (size)
		gather->pieces[gather->count++] = (struct iovec){ (void *)data, size };
	return gather->count == JIT_COUNT(gather->pieces) ? jit_gather__flush(gather) : 0;
}
