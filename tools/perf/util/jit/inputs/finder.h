/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each process's dumps and map, and puts their code on its timeline. */
#ifndef JIT_INPUTS_FINDER_H
#define JIT_INPUTS_FINDER_H

#include "../../jit.h"
#include "clock.h"
#include "live.h"
#include "perf_map.h"

/* The files that were found. Placements point into them. */
struct jit_sources {
	JIT_ARRAY(struct jit_dump *) dumps;
	JIT_ARRAY(struct jit_map *) maps;
	const char *clock_fault;	/* see jit_clock__exact(); NULL if all were exact */
};

/* @sources starts as all zeros, and must be freed even if this fails. */
int jit_sources__find(struct jit_sources *sources, const struct jit_recording *recording,
		      struct jit_sideband *sideband, const struct jit_inject_opts *opts,
		      struct jit_diag *diag);
void jit_sources__free(struct jit_sources *sources);

/* The rest is shared by finder.c, find_dumps.c and find_maps.c. */

struct jit_finder {
	struct jit_sources *sources;
	const struct jit_recording *recording;
	struct jit_sideband *sideband;
	const struct jit_inject_opts *opts;
	struct jit_diag *diag;
	uint64_t epoch;
	char beside[PATH_MAX];		/* the folder of the recording */
	struct jit_table by_file;	/* the index of each file in @sources */
	struct jit_table marker_by_dump;	/* the inode that a dump was first taken for */
	struct jit_table marked_inodes;

	/* The process whose files are being looked for. */
	struct jit_process *process;
	struct jit_live live;
	bool is_live;
	uint32_t own_pid;
};

/* Where a file may be, in order of preference. */
struct jit_places {
	struct jit_buf paths;	/* one after the other, each with its NUL */
	size_t chosen_end;	/* those before this offset are in folders that the user named */
};

#define jit_places__for_each(path, places)						\
	for (const char *path = (char *)(places)->paths.data;				\
	     path && path < (char *)(places)->paths.data + (places)->paths.size;	\
	     path += strlen(path) + 1)

void jit_places__add(struct jit_places *places, const char *folder, const char *name);
/* Starts @places with the user's folders, for the file that the process saw at @path. */
void jit_places__init(struct jit_places *places, const struct jit_finder *finder, const char *path);
/* Adds @name as seen from the process's @link in /proc, "root" or "cwd", if it is live. */
void jit_places__add_inside(struct jit_places *places, const struct jit_finder *finder,
			    const char *link, const char *name);

uint64_t jit_file_key(const struct stat *st);
/* Whether the file was last written before the process began. */
bool jit_finder__is_stale(const struct jit_finder *finder, const struct stat *st);

int jit_finder__dumps(struct jit_finder *finder);
int jit_finder__map(struct jit_finder *finder);

#endif /* JIT_INPUTS_FINDER_H */
