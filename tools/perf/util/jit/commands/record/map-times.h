/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf map has no times, so it can't tell which of two functions at one address a sample was in.
 * While perf runs, we note how each map grows, in a file perf-PID.times that inject reads. Each of
 * its lines is a time on CLOCK_MONOTONIC, in nanoseconds, and the size that the map had then.
 *
 * A map that can't be watched only has no such file, so nothing here fails.
 */
#ifndef JIT_COMMANDS_RECORD_MAP_TIMES_H
#define JIT_COMMANDS_RECORD_MAP_TIMES_H

#include "../../base/array.h"
#include "running.h"

struct jit_watched_map {
	int fd;
	uint32_t pid;		/* in its name */
	pid_t writer;		/* as we number it */
	uint64_t size, seen;	/* it had that size at that time */
};

struct jit_map_times {
	const char *folder;	/* ours: the times go there, and some maps come there */
	int inotify;		/* can be read when a map may have been created; or -1 */
	int tmp_watch, look_ms;
	uint64_t listed;	/* all maps that were created before this time are known */
	uint64_t pruned;
	JIT_ARRAY(struct jit_watched_map) maps;
};

/* Watches for maps that appear in /tmp or in @folder. */
void jit_map_times__begin(struct jit_map_times *times, const char *folder, bool loops);
/* Watches the map of a process that is already running, too: in @folder, or if NULL in its /tmp. */
void jit_map_times__add(struct jit_map_times *times, const struct jit_running *process,
			const char *folder);
/* Looks at the maps. Returns the milliseconds until the next look. */
int jit_map_times__look(struct jit_map_times *times);
/* Takes all zeros too. */
void jit_map_times__free(struct jit_map_times *times);

#endif /* JIT_COMMANDS_RECORD_MAP_TIMES_H */
