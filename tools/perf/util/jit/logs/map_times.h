/* SPDX-License-Identifier: GPL-2.0 */
/* perf-PID.times: how large a map was when, as `perf jit record` saw it. See perf-jit-maps(5). */
#ifndef JIT_LOGS_MAP_TIMES_H
#define JIT_LOGS_MAP_TIMES_H

#include "perf_map.h"

struct jit_map_size {
	uint64_t time, size;
};

/* All zeros is a map that nobody watched. */
struct jit_map_times {
	JIT_ARRAY(struct jit_map_size) sizes;	/* both times and sizes ascend */
	bool is_buffered;			/* its writer holds rows back */
};

/* Reads the file at @path, which is of @map, up to any damage. Returns 0 or a negative errno. */
int jit_map_times__read(struct jit_map_times *times, const char *path, const struct jit_map *map);
/* Gives the times between which the code of @row was made: 0 and JIT_NEVER if nothing tells. */
void jit_map_times__bound(const struct jit_map_times *times, const struct jit_map_row *row,
			  uint64_t *after, uint64_t *by);

#endif /* JIT_LOGS_MAP_TIMES_H */
