/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* /tmp/perf-PID.map, which other writers in the process may append to as well. */
#ifndef LIBJITDUMP_PERF_MAP_H
#define LIBJITDUMP_PERF_MAP_H

#include "file.h"
#include "table.h"

int jitdump_map__open(struct jitdump_fd *map);

/* Appends a whole row, or nothing. */
int jitdump_map__add(struct jitdump_fd *map, const struct jitdump_entry *code);

#endif /* LIBJITDUMP_PERF_MAP_H */
