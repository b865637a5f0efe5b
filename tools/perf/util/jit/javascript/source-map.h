/* SPDX-License-Identifier: GPL-2.0 */
/* A source map (ECMA-426): where each stretch of a generated script came from. */
#ifndef JIT_JAVASCRIPT_SOURCE_MAP_H
#define JIT_JAVASCRIPT_SOURCE_MAP_H

#include "../base/intern.h"
#include "text.h"

#define JIT_MAX_SEGMENTS (1 << 26)

/* A stretch of the script, which ends at the next segment or with its line. */
struct jit_segment {
	uint64_t start;		/* its line in the upper half, and its column */
	uint32_t source;	/* an index into @sources; JIT_NONE for code that has no origin */
	uint32_t name;		/* the identifier that was there: an index into @names, or JIT_NONE */
	struct jit_js_point from;
};

/* A file that the user wrote. */
struct jit_original {
	char *url;		/* as the map spells it, after its sourceRoot; or NULL */
	char *path;		/* what that comes to: see script.c */
	struct jit_js_text text;
	bool has_text;		/* from the map, or from the file */
	bool was_sought;	/* @text is indexed, if there is any */
};

/* All zeros is an empty one. */
struct jit_source_map {
	JIT_ARRAY(struct jit_segment) segments;
	JIT_ARRAY(struct jit_original) sources;
	JIT_ARRAY(uint32_t) names;	/* numbers in @words */
	struct jit_intern words;
	const char *fault;		/* why it cannot be used, as "is no JSON"; or NULL */
};

/* Fills the empty @map, or sets its @fault. Returns 0 or -ENOMEM. See parse-map.c. */
int jit_source_map__parse(struct jit_source_map *map, struct jit_str json);
void jit_source_map__free(struct jit_source_map *map);

/* The segment with an origin that covers @point, or NULL. */
const struct jit_segment *jit_source_map__find(const struct jit_source_map *map,
					       struct jit_js_point point);

/* The first segment after @point, if that has an origin and is on its line; or NULL. */
const struct jit_segment *jit_source_map__next(const struct jit_source_map *map,
					       struct jit_js_point point);

static inline uint64_t jit_js_point__key(struct jit_js_point point)
{
	return (uint64_t)point.line << 32 | point.column;
}

/* A map may be made of sections, each with its own lists. A plain map is one section. */
struct jit_map_section {
	struct jit_js_point offset;
	uint32_t first_source, first_name;	/* its lists are the ends of the map's */
};

/* Adds the segments in the text of a section's "mappings", or sets @fault. Returns 0 or -ENOMEM. */
int jit_source_map__add_mappings(struct jit_source_map *map, const struct jit_map_section *section,
				 struct jit_str mappings);

/* Appends the bytes that the base64 @text stands for. Returns false if it is none. */
bool jit_base64__decode(struct jit_str text, struct jit_buf *out);

#endif /* JIT_JAVASCRIPT_SOURCE_MAP_H */
