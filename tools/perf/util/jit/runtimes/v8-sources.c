// SPDX-License-Identifier: GPL-2.0
/* Gathers the scripts of a process, and names its code as the user wrote it. */
#include "v8-sources.h"

#include "../base/hash.h"
#include "../logs/urls.h"

/* In @by_name, for a name that different texts ran under. */
#define SEVERAL (JIT_NONE - 1)

static int entry_for(struct jit_v8_sources *sources, struct jit_str name, uint32_t **entry)
{
	int added = -ENOMEM;
	uint32_t id;

	if (jit_array__reserve(&sources->by_name, 1))
		added = jit_intern__add(&sources->script_names, name, &id);
	if (added < 0)
		return added;
	if (added)
		sources->by_name.at[sources->by_name.count++] = JIT_NONE;
	*entry = &sources->by_name.at[id];
	return 0;
}

int jit_v8_sources__script(struct jit_v8_sources *sources, struct jit_str name,
			   struct jit_js_script **script)
{
	uint32_t *entry;
	int err = entry_for(sources, name, &entry);

	*script = !err && name.size && *entry < SEVERAL ? sources->scripts.at[*entry] : NULL;
	return err;
}

/* @text is what the log has, or NULL. */
static int add_script(struct jit_v8_sources *sources, const struct jit_js_host *host,
		      struct jit_str name, const struct jit_str *text)
{
	struct jit_js_script *script = calloc(1, sizeof(*script));
	uint32_t *entry;

	if (!script || entry_for(sources, name, &entry) || jit_array__push(&sources->scripts, script)) {
		free(script);
		return -ENOMEM;
	}
	*entry = *entry == JIT_NONE ? sources->scripts.count - 1 : SEVERAL;
	script->name = name;
	script->loader = sources->latest_file;
	if (jit_v8_script__is_file(name))
		sources->latest_file = name;
	script->is_logged = text;
	if (text)
		jit_v8_log__unescape(*text, false, &script->text.bytes);
	return jit_js_script__load(script, host);
}

static int add_logged_script(struct jit_v8_sources *sources, const struct jit_js_host *host,
			     const struct jit_v8_script *logged)
{
	struct jit_buf made = { 0 };
	struct jit_str name;

	jit_v8_log__unescape(logged->name, false, &made);
	if (jit_texts__keep(sources->texts, &made, &name) || jit_url__drop_source(&name, sources->texts))
		return -ENOMEM;
	return add_script(sources, host, name, &logged->text);
}

/* A test runner loads each module anew for each file of tests, and a pool for each worker. */
static int add_logged_scripts(struct jit_v8_sources *sources, const struct jit_js_host *host)
{
	const struct jit_v8_script *logged = sources->log.scripts.at;
	struct jit_table seen = { 0 };
	int err = 0;

	sources->script_of = calloc(sources->log.scripts.count + 1, sizeof(*sources->script_of));
	if (!sources->script_of)
		return -ENOMEM;
	for (uint32_t i = 0; i < sources->log.scripts.count && !err; i++) {
		uint64_t key = jit_mix(jit_hash(logged[i].name) * 3, jit_hash(logged[i].text));
		uint32_t twin = jit_table__get(&seen, key);

		if (twin != JIT_NONE && jit_str__equal(logged[twin].name, logged[i].name) &&
		    jit_str__equal(logged[twin].text, logged[i].text)) {
			sources->script_of[i] = sources->script_of[twin];
			continue;
		}
		sources->script_of[i] = sources->scripts.count;
		err = add_logged_script(sources, host, &logged[i]);
		if (!err)
			err = jit_table__set(&seen, key, i);
	}
	jit_table__free(&seen);
	return err;
}

/* A loader may shift the positions that V8 reports. A function's name has one, and the log its own. */
static void learn_offsets(struct jit_v8_sources *sources)
{
	for (uint32_t i = 0; i < sources->log.functions.count; i++) {
		struct jit_js_script *script = jit_v8_sources__script_of(sources, i);
		const struct jit_v8_function *function = &sources->log.functions.at[i];
		struct jit_js_point point;
		struct jit_v8_name name;

		jit_v8_name__parse(&name, function->name);
		if (!script || !name.column || !jit_js_text__point(&script->text, function->start, &point))
			continue;
		script->line_offset = (int64_t)name.line - 1 - point.line;
		if (!point.line)
			script->column_offset = (int64_t)name.column - 1 - point.column;
	}
}

/* Whether @code is of a function in a script that may be a file. If so, takes its @name apart. */
static bool is_in_a_file(const struct jit_code *code, struct jit_v8_name *name)
{
	return code->name && jit_v8_name__parse(name, jit_code__name(code)) && name->column &&
	       jit_v8_script__is_file(name->script);
}

/* Scripts that no log has are read from their files. */
static int add_files(struct jit_v8_sources *sources, const struct jit_js_host *host,
		     const struct jit_code *codes, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		struct jit_js_script *script;
		struct jit_v8_name name;
		uint32_t *entry;

		if (!is_in_a_file(&codes[i], &name))
			continue;
		if (entry_for(sources, name.script, &entry) ||
		    (*entry == JIT_NONE && add_script(sources, host, name.script, NULL)) ||
		    jit_v8_sources__script(sources, name.script, &script))
			return -ENOMEM;
		/* The functions that V8 makes up, for a class's fields, start anywhere. */
		if (script && !jit_str__starts(name.function, "<"))
			jit_js_script__expect_function(script, jit_js_script__point(script, name.line,
										    name.column));
	}
	return 0;
}

/* Gives the @function as the user knows it, or nothing if V8's name, @logged, is right. */
static int find_function(struct jit_v8_sources *sources, const struct jit_js_host *host,
			 const struct jit_js_script *script, struct jit_js_point point,
			 struct jit_str logged, struct jit_str *function)
{
	struct jit_buf made = { 0 };
	struct jit_v8_name name;
	int err;

	jit_v8_name__parse(&name, logged);
	err = jit_js_script__name_function(script, host, name.own, point, &made);
	*function = jit_str("");
	if (!err && made.size)
		return jit_texts__keep(sources->texts, &made, function);
	jit_buf__free(&made);
	return err;
}

static int name_known(struct jit_v8_sources *sources, const struct jit_js_host *host, uint32_t index)
{
	const struct jit_js_script *script = jit_v8_sources__script_of(sources, index);
	const struct jit_v8_function *function = &sources->log.functions.at[index];
	struct jit_v8_known *known = &sources->known[index];
	struct jit_js_point point;

	/* Without --interpreted-frames-native-stack, one that is only inlined has no code in the dump. */
	if (!known->logged.size) {
		struct jit_buf made = { 0 };

		jit_buf__printf(&made, "JS:~");
		jit_v8_log__unescape(function->name, true, &made);
		if (jit_texts__keep(sources->texts, &made, &known->logged))
			return -ENOMEM;
	}
	if (!script || !jit_js_text__point(&script->text, function->start, &point))
		return 0;
	return find_function(sources, host, script, point, known->logged, &known->function);
}

/* The tag and the tier stay as V8 wrote them. */
static int rename_code(struct jit_code *code, struct jit_str function)
{
	struct jit_buf made = { 0 };
	struct jit_v8_name name;
	struct jit_str whole;

	if (!function.size)
		return 0;
	jit_v8_name__parse(&name, jit_code__name(code));
	jit_buf__bytes(&made, code->name, name.function.data - code->name);
	jit_buf__bytes(&made, function.data, function.size);
	if (jit_texts__keep(&code->source->texts, &made, &whole))
		return -ENOMEM;
	code->name = whole.data;
	code->name_size = whole.size;
	return 0;
}

/* For code that is in no log of V8's, the position in its name has to do. */
static int rename_by_position(struct jit_v8_sources *sources, const struct jit_js_host *host,
			      struct jit_code *code)
{
	struct jit_js_script *script = NULL;
	struct jit_v8_name name;
	struct jit_str function;
	int err = is_in_a_file(code, &name) ? jit_v8_sources__script(sources, name.script, &script) : 0;

	if (!script)
		return err;
	err = find_function(sources, host, script, jit_js_script__point(script, name.line, name.column),
			    jit_code__name(code), &function);
	return err ? err : rename_code(code, function);
}

static int rename_dump(struct jit_v8_sources *sources, const struct jit_js_host *host)
{
	struct jit_code *codes = sources->dump->codes.at;
	int err = 0;

	for (uint32_t i = 0; i < sources->log.functions.count && !err; i++)
		err = name_known(sources, host, i);
	for (uint32_t i = 0; i < sources->dump->codes.count && !err; i++) {
		uint32_t match = sources->compilations[i];
		uint32_t function = match == JIT_NONE ? match : sources->log.compilations.at[match].function;

		if (function != JIT_NONE && jit_v8_sources__script_of(sources, function))
			err = rename_code(&codes[i], sources->known[function].function);
		else
			err = rename_by_position(sources, host, &codes[i]);
	}
	return err;
}

int jit_v8_sources__rename(struct jit_v8_sources *sources, const struct jit_js_host *host,
			   struct jit_map *map)
{
	const struct jit_dump *dump = sources->dump;
	int err = add_logged_scripts(sources, host);

	if (!err)
		learn_offsets(sources);
	if (!err && dump)
		err = add_files(sources, host, dump->codes.at, dump->codes.count);
	if (!err && map)
		err = add_files(sources, host, map->codes.at, map->codes.count);
	for (uint32_t i = 0; i < sources->scripts.count && !err; i++)
		err = jit_js_script__examine(sources->scripts.at[i], host);
	if (!err && dump)
		err = rename_dump(sources, host);
	for (uint32_t i = 0; map && i < map->codes.count && !err; i++)
		err = rename_by_position(sources, host, &map->codes.at[i]);
	jit_array__for_each(script, &sources->scripts)
		jit_js_text__shed(&(*script)->text);
	return err;
}

static void delete_sources(struct jit_supplement *supplement)
{
	struct jit_v8_sources *sources = (struct jit_v8_sources *)supplement;

	jit_array__for_each(file, &sources->files) {
		jit_file__close(*file);
		free(*file);
	}
	jit_array__for_each(script, &sources->scripts) {
		jit_js_text__free(&(*script)->text);
		free(*script);
	}
	jit_array__free(&sources->files);
	jit_array__free(&sources->catalogs);
	jit_array__free(&sources->scripts);
	jit_array__free(&sources->by_name);
	jit_intern__free(&sources->script_names);
	jit_v8_log__free(&sources->log);
	free(sources->known);
	free(sources->compilations);
	free(sources->logged_names);
	free(sources->script_of);
	free(sources);
}

struct jit_v8_sources *jit_v8_sources__new(struct jit_dump *dump, struct jit_texts *texts)
{
	struct jit_v8_sources *sources = calloc(1, sizeof(*sources));

	if (!sources)
		return NULL;
	sources->supplement = (struct jit_supplement){ jit_v8_sources__decode, delete_sources };
	sources->dump = dump;
	sources->texts = texts;
	sources->latest_file = jit_str("");
	if (dump)
		dump->supplement = &sources->supplement;
	return sources;
}

int jit_v8__read_sources(struct jit_finder *finder)
{
	struct jit_dump *dump = (struct jit_dump *)finder->process->dump;
	struct jit_map *map = (struct jit_map *)finder->process->map;
	const struct jit_runtime *runtime = jit_process__runtime(finder->process);
	struct jit_v8_sources *sources;
	struct jit_buf roots = { 0 }, emitted = { 0 };
	struct jit_js_host host;
	int err;

	/* Processes that forked may share a dump. */
	if (dump && dump->supplement)
		return 0;
	sources = jit_v8_sources__new(dump, dump ? &dump->source.texts : &map->source.texts);
	if (!sources)
		return -ENOMEM;
	err = jit_finder__host(finder, &host, &roots);
	if (runtime && runtime->find_emitted)
		runtime->find_emitted(&emitted);
	host.emitted = emitted.failed ? NULL : (char *)emitted.data;
	if (!err && dump)
		err = jit_v8_sources__read_logs(sources, finder);
	if (!err && dump)
		err = jit_v8_sources__join(sources);
	if (!err)
		err = jit_v8_sources__rename(sources, &host, map);
	if (!dump)
		delete_sources(&sources->supplement);
	jit_buf__free(&roots);
	jit_buf__free(&emitted);
	return err;
}
