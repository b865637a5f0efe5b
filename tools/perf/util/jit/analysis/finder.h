/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each process's dumps and map, and puts their code on its timeline. */
#ifndef JIT_ANALYSIS_FINDER_H
#define JIT_ANALYSIS_FINDER_H

#include "clock.h"
#include "live.h"
#include "../javascript/script.h"
#include "../logs/perf_map.h"

/* A recording, and how its logs are looked for. */
struct jit_input_opts {
	const char *input;		/* "-" is standard input */
	const char *const *search_dirs;	/* looked in first for dumps and maps */
	size_t nr_search_dirs;
	bool force;			/* use files whoever owns them */
	uint64_t ended;			/* when the recording did, on its own clock; or 0 */
	bool no_source_maps;
	bool skip_injected;		/* read no logs for a process that already has images */
	/* What is kept between the intervals of a recording that goes on; otherwise NULL. */
	struct jit_catalogs *catalogs;
	struct jit_shelf *shelf;
};

/* Tells the catalogs what the samples of @recording point to; see sampled.c. */
int jit_catalogs__aim(struct jit_catalogs *all, struct jit_recording *recording, struct jit_diag *diag);

/* The files that were found. Placements point into them. */
struct jit_sources {
	JIT_ARRAY(struct jit_dump *) dumps;
	JIT_ARRAY(struct jit_map *) maps;
	struct jit_source_maps source_maps;
	const char *clock_fault;	/* the @fault of some dump's clock; NULL if all fitted */
};

/* @sources starts as all zeros, and must be freed even if this fails. */
int jit_sources__find(struct jit_sources *sources, const struct jit_recording *recording,
		      struct jit_sideband *sideband, const struct jit_input_opts *opts,
		      struct jit_diag *diag);
void jit_sources__free(struct jit_sources *sources);

/* The rest is shared by finder.c and find_*.c. */

/* A file that was opened, whatever the path. */
struct jit_found_file {
	struct jit_dump *dump;			/* or NULL */
	const struct jit_process *taker;	/* the last process to which it was given, or NULL */
	uint64_t marked_inode;			/* of the marker for which it was, or 0 */
};

/* A mapping of a dump. */
struct jit_marker {
	uint64_t inode;
	const struct jit_mapping *mapping;
	const struct jit_process *process;
	uint64_t last_time;	/* of the process's latest mapping of the same file */
};

struct jit_finder {
	struct jit_sources *sources;
	const struct jit_recording *recording;
	struct jit_sideband *sideband;
	const struct jit_input_opts *opts;
	struct jit_diag *diag;
	uint64_t epoch;
	char beside[PATH_MAX];		/* the folder of the recording */
	struct jit_intern file_ids;	/* devices and inodes */
	JIT_ARRAY(struct jit_found_file) files;	/* for each of @file_ids */
	JIT_ARRAY(struct jit_marker) markers;	/* by process, then time */
	JIT_ARRAY(struct jit_marker) markers_by_inode;

	/* The process whose files are being looked for. */
	struct jit_process *process;
	struct jit_live live;
	bool is_live;
	uint32_t own_pid;
	const struct jit_dump *cut_dump;	/* one of its dumps that ends early, or NULL */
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

/* The notes on the file @st, which are all zeros at first. Valid until the next call; or NULL. */
struct jit_found_file *jit_finder__file(struct jit_finder *finder, const struct stat *st);
/* Whether the file was last written before the process began. */
bool jit_finder__is_stale(const struct jit_finder *finder, const struct stat *st);

/* These return 0 or -ENOMEM. */
/* Says where and when the process ran its scripts. @host points into @roots, for the caller to free. */
int jit_finder__host(struct jit_finder *finder, struct jit_js_host *host, struct jit_buf *roots);
/* Lists the markers of all processes. */
int jit_finder__markers(struct jit_finder *finder);
/* Finds the dumps of the process, whose @count markers start at @markers, and places their code. */
int jit_finder__dumps(struct jit_finder *finder, const struct jit_marker *markers, uint32_t count);
/* Finds its map, and lists the rows. Call it after the dumps. */
int jit_finder__map(struct jit_finder *finder);

#endif /* JIT_ANALYSIS_FINDER_H */
