/* SPDX-License-Identifier: GPL-2.0 */
/* perf-PID.map: a line of "START SIZE name" for each function. */
#ifndef JIT_LOGS_PERF_MAP_H
#define JIT_LOGS_PERF_MAP_H

#include "catalog.h"

struct jit_map_line {
	uint64_t number;	/* from 1 */
	uint64_t start, size;
	struct jit_str text, name;
	const char *fault;	/* why it is no row, as "has no name"; or NULL */
};

/* A cursor on the text of a map, after any byte order mark. */
struct jit_cursor jit_map__text(const void *data, size_t size);
/* Reads the next line that is not blank into @line, which holds the one before or zeros. */
bool jit_map__next_line(struct jit_cursor *text, struct jit_map_line *line);

struct jit_map_row {
	uint64_t start, end;
	struct jit_str name;
	uint64_t ends_at;	/* the offset in the file that follows its text */
	uint32_t code;
};

/* What is kept of a map from one interval to the next. */
struct jit_map_catalog {
	struct jit_catalog base;	/* its @held is where the rows begin that a dump does not have yet */
	uint64_t lines;			/* how many have been catalogued */
	uint64_t times_at;		/* in the file of its times, no earlier line matters any more */
	bool is_buffered;		/* as those have shown */
};

struct jit_map {
	struct jit_source source;
	struct jit_map_catalog *catalog;	/* or NULL */
	struct jit_passages passages;		/* only these are read, and what follows the last */
	bool has_gaps;				/* the rows of replaced code were taken out of it */
	JIT_ARRAY(struct jit_map_row) rows;
	/* Rows that touch or overlap and have one name are one function. */
	JIT_ARRAY(struct jit_code) codes;
};

/* Before the map of @process is read for an interval, chooses its @passages. Returns 0 or -ENOMEM. */
int jit_map__consult(struct jit_map *map, struct jit_catalogs *all, const struct jit_process *process);
/* Reads @map->source.file. Bad lines give a warning. Returns 0 or -ENOMEM. */
int jit_map__read(struct jit_map *map, struct jit_diag *diag);
/* Closes the file too. Accepts NULL. */
void jit_map__delete(struct jit_map *map);

#endif /* JIT_LOGS_PERF_MAP_H */
