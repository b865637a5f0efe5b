// SPDX-License-Identifier: GPL-2.0
/* Compares a script with its file, and reads its source map. */
#include "script.h"

#include "../base/hash.h"
#include "../logs/urls.h"
#include "files.h"
#include "names.h"

/* No loader's wrapper is wider. */
#define MAX_WRAPPER 512

/* A script that is being examined. */
struct inquiry {
	struct jit_js_script *script;
	const struct jit_js_host *host;
	char path[PATH_MAX];		/* empty if its name is no file's */
	struct jit_file file;		/* closed if there is none */
	char map_path[PATH_MAX];	/* empty for a map that is inside the script */
};

/* Returns 0, also if there is no such file, or -ENOMEM. */
static int open_script(struct inquiry *inquiry)
{
	struct jit_js_script *script = inquiry->script;
	struct jit_str roots = inquiry->host->roots;

	script->root = "";
	if (!jit_js__resolve(inquiry->path, "", script->name))
		return 0;
	for (; roots.size; roots = jit_str__after(roots, strlen(roots.data) + 1)) {
		int err = jit_js__open(&inquiry->file, roots.data, inquiry->path);

		if (!err)
			script->root = roots.data;
		if (!err || err == -ENOMEM)
			return err;
	}
	return 0;
}

int jit_js_script__load(struct jit_js_script *script, const struct jit_js_host *host)
{
	struct inquiry inquiry = { .script = script, .host = host };
	int err = script->is_logged ? 0 : open_script(&inquiry);
	struct jit_str text = jit_js__content(&inquiry.file);

	/* A file that was written since tells nothing of what ran. */
	if (text.size <= JIT_JS_MAX_SIZE && !jit_js__is_newer(&inquiry.file, host->started))
		jit_buf__bytes(&script->text.bytes, text.data, text.size);
	jit_file__close(&inquiry.file);
	return err ? err : jit_js_text__index(&script->text);
}

void jit_js_script__expect_function(struct jit_js_script *script, struct jit_js_point point)
{
	struct jit_str text = jit_js_text__str(&script->text);
	size_t byte, line;

	if (script->is_logged || !text.size)
		return;
	if (!point.line) {
		if (point.column >= script->text.lines.at[1] + MAX_WRAPPER)
			script->is_transformed = true;
	} else if (!jit_js_text__byte(&script->text, point, &byte) ||
		   !jit_js_text__byte(&script->text, (struct jit_js_point){ point.line, 0 }, &line) ||
		   /* Columns after bytes that are not ASCII depend on how those were decoded. */
		   (byte - line == point.column && !jit_js__starts_token(text, byte))) {
		script->is_transformed = true;
	}
}

/* Packages often come without the maps that they mention, and their users can't mend that. */
static int report(const struct inquiry *inquiry, const char *subject, const char *fault)
{
	struct jit_source_maps *maps = inquiry->host->maps;
	struct jit_str name = inquiry->path[0] ? jit_str(inquiry->path) : inquiry->script->name;
	const char *loss = inquiry->script->is_transformed ? "has no source lines" :
							     "keeps its generated positions";
	struct jit_buf text = { 0 };
	uint32_t id;
	int added = 0;

	jit_buf__printf(&text, "%s %s, so %.*s %s", subject, fault,
			name.size ? (int)jit_min(name.size, PATH_MAX) : PATH_MAX,
			name.size ? name.data : "a script with no name", loss);
	if (text.failed)
		return -ENOMEM;
	jit_diag__note(inquiry->host->diag, "%s", (char *)text.data);
	if (!strstr(inquiry->path, "/node_modules/"))
		added = jit_intern__add(&maps->troubled, name, &id);
	if (added > 0 && !id)
		maps->first_trouble = text;
	else
		jit_buf__free(&text);
	return added < 0 ? added : 0;
}

static int report_map(const struct inquiry *inquiry, const char *fault)
{
	return report(inquiry, inquiry->map_path[0] ? inquiry->map_path : "an inline source map", fault);
}

/* Gives the entry for the map in @text, which is new if it has to be parsed. Returns as a set does. */
static int find_map(const struct inquiry *inquiry, const char *base, struct jit_str text,
		    struct jit_source_map **map)
{
	struct jit_source_maps *maps = inquiry->host->maps;
	const uint64_t key[] = { jit_hash(text), text.size, jit_hash(jit_str(base)) };
	struct jit_source_map *fresh = calloc(1, sizeof(*fresh));
	int added = -ENOMEM;
	uint32_t id;

	if (fresh && jit_array__reserve(&maps->list, 1))
		added = jit_intern__add(&maps->keys, (struct jit_str){ (const char *)key, sizeof(key) }, &id);
	if (added > 0)
		maps->list.at[maps->list.count++] = fresh;
	else
		free(fresh);
	if (added >= 0)
		*map = maps->list.at[id];
	return added;
}

static int parse_data_url(struct jit_source_map *map, struct jit_str url)
{
	const char *comma = memchr(url.data, ',', url.size);
	struct jit_str type = { url.data, comma ? comma - url.data : 0 };
	struct jit_str data = jit_str__after(url, type.size + 1);
	struct jit_buf json = { 0 };
	int err = 0;

	if (!jit_str__ends(type, ";base64"))
		jit_url__unescape(data, &json);
	else if (!jit_base64__decode(data, &json))
		map->fault = "is no base64";
	if (json.failed)
		err = -ENOMEM;
	else if (!map->fault)
		err = jit_source_map__parse(map, (struct jit_str){ json.size ? (char *)json.data : "",
								   json.size });
	jit_buf__free(&json);
	return err;
}

/* @text is the map's JSON, or a data: URL. */
static int use_map(struct inquiry *inquiry, struct jit_str text)
{
	const char *base = inquiry->map_path[0] ? inquiry->map_path : inquiry->path;
	struct jit_js_script *script = inquiry->script;
	struct jit_source_map *map;
	char loader[PATH_MAX];
	int err;

	/* Text that was given to eval() has no folder of its own. */
	if (!base[0] && jit_js__resolve(loader, "", script->loader))
		base = loader;
	err = find_map(inquiry, base, text, &map);
	if (err > 0) {
		err = inquiry->map_path[0] ? jit_source_map__parse(map, text) : parse_data_url(map, text);
		for (uint32_t i = 0; i < map->sources.count && !err && !map->fault; i++) {
			struct jit_original *source = &map->sources.at[i];

			source->path = jit_js__source_path(script->root, base, source->url ?: "");
			err = source->path ? 0 : -ENOMEM;
		}
	}
	if (err)
		return err;
	if (map->fault)
		return report_map(inquiry, map->fault);
	script->map = map;
	return 0;
}

static int use_map_file(struct inquiry *inquiry, struct jit_str url)
{
	const struct jit_js_host *host = inquiry->host;
	const char *query = memchr(url.data, '?', url.size);
	char *written = strndup(url.data, query ? (size_t)(query - url.data) : url.size);
	char *path = written ? jit_js__source_path(inquiry->script->root, inquiry->path, written) : NULL;
	struct jit_file file = { 0 };
	int err = path ? 0 : -ENOMEM;

	if (path)
		snprintf(inquiry->map_path, PATH_MAX, "%s", path);
	free(written);
	free(path);
	if (err)
		return err;
	if (inquiry->map_path[0] != '/')
		return report_map(inquiry, "is no local file");
	err = jit_js__open(&file, inquiry->script->root, inquiry->map_path);
	if (err == -ENOMEM)
		return err;
	if (err)
		return report_map(inquiry, err == -ENOENT ? "is missing" : "cannot be read");
	/* The logged text shows that the script is still the same, whenever it was built. */
	if (jit_js__is_newer(&file, inquiry->script->is_logged ? host->ended : host->started))
		err = report_map(inquiry, "is newer than the recording");
	else
		err = use_map(inquiry, jit_js__content(&file));
	jit_file__close(&file);
	return err;
}

/* All that is known of the text is the file. */
static int examine_file(struct inquiry *inquiry)
{
	uint32_t wrapper;
	struct jit_str url = jit_js__map_url(jit_js__content(&inquiry->file), &wrapper);

	if (inquiry->script->is_transformed)
		return report(inquiry, "the text that ran", "was not the file's, and V8's log was off");
	if (!url.size || inquiry->host->ignores_maps)
		return 0;
	if (!inquiry->script->text.bytes.size)
		return report(inquiry, "the script", "is newer than the recording");
	return jit_str__starts(url, "data:") ? use_map(inquiry, url) : use_map_file(inquiry, url);
}

/* The runtime may have kept the text with its map. That copy counts if it is the text that ran. */
static int examine_emitted(struct inquiry *inquiry)
{
	struct jit_str ran = jit_js_text__str(&inquiry->script->text), kept, url;
	struct jit_file file = { 0 };
	char path[PATH_MAX];
	uint32_t wrapper;
	int err = 0;

	if (inquiry->host->emitted && jit_path(path, "%s.js", inquiry->path) &&
	    jit_js__open(&file, inquiry->host->emitted, path) == -ENOMEM)
		return -ENOMEM;
	kept = jit_js__content(&file);
	url = jit_js__map_url(kept, &wrapper);
	if (!jit_str__starts(url, "data:") || kept.size < ran.size || memcmp(kept.data, ran.data, ran.size))
		err = report(inquiry, "the text that ran", "is not the file's and has no source map");
	else if (!inquiry->host->ignores_maps)
		err = use_map(inquiry, url);
	jit_file__close(&file);
	return err;
}

static int examine_logged_text(struct inquiry *inquiry)
{
	struct jit_js_script *script = inquiry->script;
	struct jit_str text = jit_js_text__str(&script->text);
	struct jit_str url = jit_js__map_url(text, &script->wrapper);
	uint32_t wrapper;

	if (script->column_offset < 0)
		script->wrapper = -script->column_offset;
	if (inquiry->file.path) {
		if (jit_js__has_same_lines(text, jit_js__content(&inquiry->file), &wrapper))
			script->wrapper = wrapper;
		else
			script->is_transformed = true;
	}
	if (url.size && inquiry->host->ignores_maps)
		return 0;
	if (jit_str__starts(url, "data:"))
		return use_map(inquiry, url);
	/* A map beside the file is for the text of that file. */
	if (script->is_transformed)
		return examine_emitted(inquiry);
	return url.size && inquiry->path[0] ? use_map_file(inquiry, url) : 0;
}

int jit_js_script__examine(struct jit_js_script *script, const struct jit_js_host *host)
{
	struct inquiry inquiry = { .script = script, .host = host };
	int err = open_script(&inquiry);

	if (!err)
		err = script->is_logged ? examine_logged_text(&inquiry) : examine_file(&inquiry);
	jit_file__close(&inquiry.file);
	return err;
}

void jit_source_maps__finish(struct jit_source_maps *maps, struct jit_diag *diag)
{
	uint32_t others = maps->troubled.entries.count - 1;

	jit_array__for_each(map, &maps->list) {
		jit_array__for_each(source, &(*map)->sources)
			jit_js_text__free(&source->text);
	}
	if (!maps->first_trouble.size)
		return;
	if (others)
		jit_diag__warn(diag, "source-map", "%s; -v tells of %u more such script%s",
			       (char *)maps->first_trouble.data, others, jit_plural(others));
	else
		jit_diag__warn(diag, "source-map", "%s", (char *)maps->first_trouble.data);
}

void jit_source_maps__free(struct jit_source_maps *maps)
{
	jit_array__for_each(map, &maps->list) {
		jit_source_map__free(*map);
		free(*map);
	}
	jit_array__free(&maps->list);
	jit_intern__free(&maps->keys);
	jit_intern__free(&maps->troubled);
	jit_buf__free(&maps->first_trouble);
}
