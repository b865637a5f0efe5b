// SPDX-License-Identifier: GPL-2.0
/* Reads the JSON of a source map, with json-c. */
#include <json-c/json.h>
#include <limits.h>

#include "source-map.h"

/* The member @key of @object if it has the @type, or NULL. */
static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, key, &value);
	return json_object_is_type(value, type) ? value : NULL;
}

/* The string at @index of @array, or NULL. */
static struct json_object *string_at(struct json_object *array, size_t index)
{
	struct json_object *value = array ? json_object_array_get_idx(array, index) : NULL;

	return json_object_is_type(value, json_type_string) ? value : NULL;
}

static struct jit_str text_of(struct json_object *string)
{
	return string ? (struct jit_str){ json_object_get_string(string),
					  json_object_get_string_len(string) } : jit_str("");
}

static int add_source(struct jit_source_map *map, struct jit_str root, struct json_object *url,
		      struct json_object *content)
{
	struct jit_original *source = jit_array__add(&map->sources);
	struct jit_buf whole = { 0 };

	if (!source)
		return -ENOMEM;
	*source = (struct jit_original){ .has_text = content };
	jit_buf__bytes(&source->text.bytes, text_of(content).data, text_of(content).size);
	if (!text_of(url).size)
		return 0;
	jit_buf__printf(&whole, "%s%s%s", root.data, root.size && !jit_str__ends(root, "/") ? "/" : "",
			text_of(url).data);
	source->url = whole.failed ? NULL : strdup((char *)whole.data);
	jit_buf__free(&whole);
	return source->url ? 0 : -ENOMEM;
}

static int add_name(struct jit_source_map *map, struct json_object *name)
{
	uint32_t word;

	if (jit_intern__add(&map->words, jit_str(text_of(name).data), &word) < 0)
		return -ENOMEM;
	return jit_array__push(&map->names, word);
}

static int add_section(struct jit_source_map *map, struct json_object *json,
		       struct jit_js_point offset)
{
	const struct jit_map_section section = { offset, map->sources.count, map->names.count };
	struct json_object *mappings = member(json, "mappings", json_type_string);
	struct json_object *sources = member(json, "sources", json_type_array);
	struct json_object *contents = member(json, "sourcesContent", json_type_array);
	struct json_object *names = member(json, "names", json_type_array);
	struct jit_str root = text_of(member(json, "sourceRoot", json_type_string));
	int err = 0;

	if (!mappings || !sources)
		map->fault = "lacks its sources or its mappings";
	else if (root.size > PATH_MAX)
		map->fault = "has a sourceRoot that is longer than any path";
	if (map->fault)
		return 0;
	for (size_t i = 0; i < json_object_array_length(sources) && !err; i++)
		err = add_source(map, root, string_at(sources, i), string_at(contents, i));
	for (size_t i = 0; names && i < json_object_array_length(names) && !err; i++)
		err = add_name(map, string_at(names, i));
	return err ? err : jit_source_map__add_mappings(map, &section, text_of(mappings));
}

static int add_sections(struct jit_source_map *map, struct json_object *sections)
{
	int err = 0;

	for (size_t i = 0; i < json_object_array_length(sections) && !err && !map->fault; i++) {
		struct json_object *section = json_object_array_get_idx(sections, i);
		struct json_object *offset = member(section, "offset", json_type_object);
		int line = json_object_get_int(member(offset, "line", json_type_int));
		int column = json_object_get_int(member(offset, "column", json_type_int));
		const struct jit_js_point start = { line, column };
		/* The last segment of the section before it ends here. */
		const struct jit_segment gap = { jit_js_point__key(start), JIT_NONE, JIT_NONE, start };

		if (!offset || line < 0 || column < 0) {
			map->fault = "has a section with no offset";
			break;
		}
		err = jit_array__push(&map->segments, gap);
		if (!err)
			err = add_section(map, member(section, "map", json_type_object), start);
	}
	return err;
}

static int read_map(struct jit_source_map *map, struct json_object *json)
{
	struct json_object *sections = member(json, "sections", json_type_array);
	int err;

	if (json_object_get_int(member(json, "version", json_type_int)) != 3) {
		map->fault = "is no source map of version 3";
		return 0;
	}
	err = sections ? add_sections(map, sections) : add_section(map, json, (struct jit_js_point){ 0 });
	return err ? err : jit_array__sort(&map->segments, start);
}

int jit_source_map__parse(struct jit_source_map *map, struct jit_str text)
{
	struct json_tokener *tokener;
	struct json_object *json;
	int err = 0;

	if (text.size > JIT_JS_MAX_SIZE) {
		map->fault = "is past the limit of 512 MiB";
		return 0;
	}
	tokener = json_tokener_new();
	if (!tokener)
		return -ENOMEM;
	/* The format allows this line, which keeps a browser from running the map as a script. */
	if (jit_str__take(&text, ")]}'")) {
		while (text.size && *text.data != '\n')
			text = jit_str__after(text, 1);
	}
	json = json_tokener_parse_ex(tokener, text.data, (int)text.size);
	if (json)
		err = read_map(map, json);
	else if (json_tokener_get_error(tokener) == json_tokener_continue)
		map->fault = "is cut short";
	else
		map->fault = "is no JSON";
	json_object_put(json);
	json_tokener_free(tokener);
	return err;
}
