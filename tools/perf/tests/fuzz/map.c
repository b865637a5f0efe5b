// SPDX-License-Identifier: GPL-2.0
/* Fuzzes the map reader. Rows that are written out again must read the same. */
#include <inttypes.h>

#include "../../util/jit/logs/perf_map.h"
#include "target.h"

static void read_map(struct jit_map *map, const uint8_t *data, size_t size, struct jit_diag *diag)
{
	*map = (struct jit_map){
		.source.file = { .path = "perf-1.map", .data = data, .size = size },
		.source.target = jit_target__by_name(jit_str(""), false),
	};
	REQUIRE(!jit_map__read(map, diag));
}

static void free_map(struct jit_map *map)
{
	jit_array__free(&map->rows);
	jit_array__free(&map->codes);
	jit_texts__free(&map->source.texts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_diag diag = fuzz_diag();
	struct jit_buf text = { 0 };
	struct jit_map map, again;

	read_map(&map, data, size, &diag);
	jit_array__for_each(code, &map.codes) {
		REQUIRE(code->name_size && code->addr < code->addr + code->size);
		jit_buf__printf(&text, "%" PRIx64 " %x ", code->addr, code->size);
		jit_buf__bytes(&text, code->name, code->name_size);
		jit_buf__u8(&text, '\n');
	}
	read_map(&again, text.data, text.size, &diag);
	REQUIRE(again.codes.count == map.codes.count);
	for (uint32_t i = 0; i < map.codes.count; i++)
		REQUIRE(jit_code__is_twin(&map.codes.at[i], &again.codes.at[i]));
	fuzz_image(map.codes.at, map.codes.count, &diag);

	free_map(&again);
	free_map(&map);
	jit_buf__free(&text);
	return 0;
}
