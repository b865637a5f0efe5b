// SPDX-License-Identifier: GPL-2.0
#include "magic.h"

#include <errno.h>
#include <unistd.h>

#include "../base/file.h"
#include "format.h"

static bool starts_with_magic(const char *path)
{
	int fd = jit_open_regular(path);
	uint64_t magic = 0;

	/* One that we may replace but not read could be another user's recording. */
	if (fd < 0)
		return fd == -EACCES && !access(path, F_OK);
	if (read(fd, &magic, sizeof(magic)) != sizeof(magic))
		magic = 0;
	close(fd);
	return magic == JIT_PERF_MAGIC || magic == __builtin_bswap64(JIT_PERF_MAGIC);
}

bool jit_path__is_recording(const char *path)
{
	char first_part[PATH_MAX];

	return strcmp(path, "-") && (starts_with_magic(path) ||
	       (jit_path(first_part, "%s/data", path) && !access(first_part, F_OK) &&
		starts_with_magic(first_part)));
}
