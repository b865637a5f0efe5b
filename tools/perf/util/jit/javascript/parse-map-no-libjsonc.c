// SPDX-License-Identifier: GPL-2.0
/* Takes the place of parse-map.c in a perf without json-c. */
#include <linux/compiler.h>

#include "source-map.h"

int jit_source_map__parse(struct jit_source_map *map, struct jit_str json __maybe_unused)
{
	map->fault = "cannot be read, since this perf was built without json-c";
	return 0;
}
