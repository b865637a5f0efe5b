// SPDX-License-Identifier: GPL-2.0
#include "gather.h"

#include <errno.h>
#include <unistd.h>

#include "base.h"

/*
 * If a mapped file was truncated, the kernel fails with EFAULT on its lost pages. When we read such
 * a page ourselves, the SIGBUS handler in file.c puts zeros there, and the write can be repeated.
 */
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

		if (!written)
			return -EIO;
		if (written < 0 && (errno != EFAULT || retried))
			return -errno;
		retried = written < 0;
		if (retried)
			read_ends(piece, end);
		while (written > 0) {
			size_t done = jit_min(written, piece->iov_len);

			*piece = (struct iovec){ (char *)piece->iov_base + done, piece->iov_len - done };
			written -= done;
			if (!piece->iov_len)
				piece++;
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
