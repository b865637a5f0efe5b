// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "perf-map.h"

#define START_TIME_FIELD 22

/* Whether a file is left over from an earlier process that had our pid. */
static bool predates_process(const struct stat *st)
{
	int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
	char text[1024] = "", *field = NULL;
	struct timespec uptime;
	time_t age;

	if (fd < 0)
		return false;
	if (read(fd, text, sizeof(text) - 1) > 0)
		field = strrchr(text, ')');
	close(fd);
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return false;
	age = uptime.tv_sec - (time_t)(strtoull(field, NULL, 10) / sysconf(_SC_CLK_TCK));
	/* Both clocks are cut to whole seconds here. */
	return st->st_mtime < time(NULL) - age - 2;
}

static int claim(int fd, struct stat *st)
{
	if (fstat(fd, st))
		return -errno;
	if (!S_ISREG(st->st_mode) || st->st_uid != geteuid() || st->st_nlink != 1)
		return -EACCES;
	if (st->st_size && predates_process(st) && ftruncate(fd, 0))
		return -errno;
	return fchmod(fd, 0600) ? -errno : 0;
}

int jitdump_map__open(struct jitdump_fd *map)
{
	struct stat st;
	char path[32];
	int fd, err;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY |
		  O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;
	err = claim(fd, &st);
	if (err)
		close(fd);
	else
		jitdump_fd__init(map, fd, &st);
	return err;
}

static int append(struct jitdump_fd *map, const char *row, size_t length)
{
	uint64_t size;
	int err = jitdump_fd__check(map, &size);
	ssize_t written;

	if (err)
		return err;
	if (size + length > jitdump_fd__size_limit())
		return -EFBIG;
	written = write(map->fd, row, length);
	if (written == (ssize_t)length)
		return 0;
	return written < 0 || ftruncate(map->fd, size) ? -errno : -ENOSPC;
}

int jitdump_map__add(struct jitdump_fd *map, const struct jitdump_entry *code)
{
	char *row;
	int length = asprintf(&row, "%" PRIx64 " %" PRIx32 " %s\n", code->key, code->size,
			      code->name), err;

	if (length < 0)
		return -ENOMEM;
	for (int i = 0; i < length - 1; i++)
		if (row[i] == '\n' || row[i] == '\r')
			row[i] = ' ';
	err = append(map, row, length);
	free(row);
	return err;
}
