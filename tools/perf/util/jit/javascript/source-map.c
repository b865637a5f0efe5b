// SPDX-License-Identifier: GPL-2.0
#include "source-map.h"

/* The numbers of a segment. Each is written as its difference from the one in the segment before. */
enum field { COLUMN, SOURCE, FROM_LINE, FROM_COLUMN, NAME, FIELDS };

#define VLQ_BITS 5
#define VLQ_MORE (1 << VLQ_BITS)

/* The value of a base64 digit, or -1. */
static int digit_of(char digit)
{
	if (digit >= 'A' && digit <= 'Z')
		return digit - 'A';
	if (digit >= 'a' && digit <= 'z')
		return digit - 'a' + 26;
	if (digit >= '0' && digit <= '9')
		return digit - '0' + 52;
	if (digit == '+')
		return 62;
	return digit == '/' ? 63 : -1;
}

bool jit_base64__decode(struct jit_str text, struct jit_buf *out)
{
	uint32_t bits = 0, count = 0;

	while (jit_str__ends(text, "="))
		text.size--;
	for (size_t at = 0; at < text.size; at++) {
		int digit = digit_of(text.data[at]);

		if (digit < 0)
			return false;
		bits = (bits & 0xff) << 6 | digit;
		count += 6;
		if (count >= 8) {
			count -= 8;
			jit_buf__u8(out, bits >> count);
		}
	}
	return true;
}

/* Adds the next number of @text to @value. Its lowest bit is its sign. */
static bool add_vlq(struct jit_str *text, int64_t *value)
{
	uint64_t bits = 0;

	for (int shift = 0; text->size && shift < 32; shift += VLQ_BITS) {
		int digit = digit_of(*text->data);

		if (digit < 0)
			return false;
		*text = jit_str__after(*text, 1);
		bits |= (uint64_t)(digit & (VLQ_MORE - 1)) << shift;
		if (!(digit & VLQ_MORE)) {
			*value += bits & 1 ? -(int64_t)(bits >> 1) : (int64_t)(bits >> 1);
			return *value >= 0 && *value <= INT32_MAX;
		}
	}
	return false;
}

static bool read_segment(const struct jit_source_map *map, const struct jit_map_section *section,
			 struct jit_str *text, int64_t values[FIELDS], struct jit_segment *segment)
{
	int count = 0;

	while (text->size && *text->data != ',' && *text->data != ';') {
		if (count == FIELDS || !add_vlq(text, &values[count++]))
			return false;
	}
	segment->source = segment->name = JIT_NONE;
	segment->from = (struct jit_js_point){ values[FROM_LINE], values[FROM_COLUMN] };
	if (count == 1)
		return true;
	if (count <= FROM_COLUMN || values[SOURCE] >= map->sources.count - section->first_source)
		return false;
	if (map->sources.at[section->first_source + values[SOURCE]].url)
		segment->source = section->first_source + values[SOURCE];
	/* Some tools drop the list of names and leave the references to it. */
	if (count > NAME && values[NAME] < map->names.count - section->first_name)
		segment->name = section->first_name + values[NAME];
	return true;
}

int jit_source_map__add_mappings(struct jit_source_map *map, const struct jit_map_section *section,
				 struct jit_str text)
{
	struct jit_js_point line = section->offset;
	int64_t values[FIELDS] = { 0 };
	struct jit_segment segment;

	while (text.size) {
		if (jit_str__take(&text, ","))
			continue;
		if (jit_str__take(&text, ";")) {
			line = (struct jit_js_point){ line.line + 1, 0 };
			values[COLUMN] = 0;
			continue;
		}
		if (!read_segment(map, section, &text, values, &segment))
			map->fault = "has damaged mappings";
		else if (map->segments.count == JIT_MAX_SEGMENTS)
			map->fault = "is past the limit of 67,108,864 segments";
		if (map->fault)
			return 0;
		segment.start = jit_js_point__key(line) + values[COLUMN];
		if (jit_array__push(&map->segments, segment))
			return -ENOMEM;
	}
	return 0;
}

const struct jit_segment *jit_source_map__find(const struct jit_source_map *map,
					       struct jit_js_point point)
{
	size_t count = jit_array__count_up_to(&map->segments, start, jit_js_point__key(point));
	const struct jit_segment *segment = count ? &map->segments.at[count - 1] : NULL;

	return segment && segment->start >> 32 == point.line && segment->source != JIT_NONE ?
	       segment : NULL;
}

const struct jit_segment *jit_source_map__next(const struct jit_source_map *map,
					       struct jit_js_point point)
{
	size_t count = jit_array__count_up_to(&map->segments, start, jit_js_point__key(point));
	const struct jit_segment *segment = count < map->segments.count ? &map->segments.at[count] : NULL;

	return segment && segment->start >> 32 == point.line && segment->source != JIT_NONE ?
	       segment : NULL;
}

void jit_source_map__free(struct jit_source_map *map)
{
	jit_array__for_each(source, &map->sources) {
		free(source->url);
		free(source->path);
		jit_js_text__free(&source->text);
	}
	jit_array__free(&map->sources);
	jit_array__free(&map->segments);
	jit_array__free(&map->names);
	jit_intern__free(&map->words);
}
