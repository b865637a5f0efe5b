// SPDX-License-Identifier: GPL-2.0
/* Takes the place of unpack.c in a perf without libzstd. */
#include "unpack.h"

#include <errno.h>
#include <linux/compiler.h>

int jit_unpack__new(struct jit_unpack **stream)
{
	*stream = NULL;
	return -ENOTSUP;
}

void jit_unpack__free(struct jit_unpack *stream __maybe_unused)
{
}

int jit_unpack__more(struct jit_unpack *stream __maybe_unused,
		     struct jit_cursor *packed __maybe_unused, void *window __maybe_unused,
		     size_t size __maybe_unused, size_t *filled __maybe_unused)
{
	return -ENOTSUP;
}
