// SPDX-License-Identifier: GPL-2.0
#include "map_times.h"

#include <inttypes.h>
#include <unistd.h>

#define STDIO_BUFFER 4096

static int add_size(struct jit_map_times *times, struct jit_map_size seen, const struct jit_file *map)
{
	struct jit_map_size last = { 0 };

	if (times->sizes.count)
		last = times->sizes.at[times->sizes.count - 1];
	seen.time = jit_max(seen.time, last.time);
	/* The map was begun anew, so the earlier sizes are of rows that are gone. */
	if (seen.size > map->size || seen.size < last.size)
		times->sizes.count = 0;
	if (seen.size > map->size)
		return 0;
	if (seen.size && !(seen.size % STDIO_BUFFER) && map->data[seen.size - 1] != '\n')
		times->is_buffered = true;
	return jit_array__push(&times->sizes, seen);
}

static bool read_line(FILE *file, struct jit_map_size *seen)
{
	char end;
	int byte;

	/* record --loop makes a hole of the first lines. */
	do {
		byte = getc(file);
	} while (!byte);
	ungetc(byte, file);
	return fscanf(file, "%" SCNu64 " %" SCNu64 "%c", &seen->time, &seen->size, &end) == 3 &&
	       (end == '\n' || end == '\r');
}

/* Of the lines before the horizon, only the last matters. */
static int read_new_lines(struct jit_map_times *times, FILE *file, const struct jit_map *map)
{
	struct jit_map_catalog *catalog = map->catalog;
	struct jit_map_size seen;
	int err = 0;

	times->is_buffered = catalog->is_buffered;
	for (off_t at = ftello(file); !err && read_line(file, &seen); at = ftello(file)) {
		/* The map has grown since it was read. */
		if (seen.size > map->source.file.size)
			break;
		if (seen.time <= catalog->base.all->horizon && !catalog->base.is_inherited)
			catalog->times_at = at;
		err = add_size(times, seen, &map->source.file);
	}
	catalog->is_buffered = times->is_buffered;
	return err;
}

static int resume(struct jit_map_times *times, FILE *file, const char *path, const struct jit_map *map)
{
	struct jit_map_catalog *catalog = map->catalog;
	struct stat st;
	int fd;

	if (fstat(fileno(file), &st))
		return 0;
	fd = jit_catalogs__open_own(catalog->base.all, path, &st);
	if (fd >= 0 && catalog->times_at >= JIT_LEAST_HOLE)
		jit_punch_hole(fd, (struct jit_passage){ 0, catalog->times_at });
	if (fd >= 0)
		close(fd);
	fseeko(file, (off_t)catalog->times_at, SEEK_SET);
	return read_new_lines(times, file, map);
}

int jit_map_times__read(struct jit_map_times *times, const char *path, const struct jit_map *map)
{
	int fd = jit_open_regular(path), err = 0;
	struct jit_map_size seen;
	FILE *file;

	if (fd < 0)
		return fd;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	if (map->catalog)
		err = resume(times, file, path, map);
	while (!map->catalog && !err && read_line(file, &seen))
		err = add_size(times, seen, &map->source.file);
	fclose(file);
	return err;
}

void jit_map_times__bound(const struct jit_map_times *times, const struct jit_map_row *row,
			  uint64_t *after, uint64_t *by)
{
	size_t without = jit_array__count_up_to(&times->sizes, size, row->ends_at - 1);

	*after = without && !times->is_buffered ? times->sizes.at[without - 1].time : 0;
	*by = without < times->sizes.count ? times->sizes.at[without].time : JIT_NEVER;
}
