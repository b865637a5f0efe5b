/* SPDX-License-Identifier: GPL-2.0 */
/* perf-PID.map: a line of "START SIZE name" for each function. */
#ifndef JIT_INPUTS_PERF_MAP_H
#define JIT_INPUTS_PERF_MAP_H

#include "../model/code.h"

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

struct jit_map {
	struct jit_source source;
	JIT_ARRAY(struct jit_code) codes;
};

/* Reads @map->source.file. Bad lines give a warning. Returns 0 or -ENOMEM. */
int jit_map__read(struct jit_map *map, struct jit_diag *diag);
/* Closes the file too. Accepts NULL. */
void jit_map__delete(struct jit_map *map);

#endif /* JIT_INPUTS_PERF_MAP_H */
