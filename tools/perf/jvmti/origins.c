// SPDX-License-Identifier: GPL-2.0
#include "origins.h"

#include "markers.h"
#include "names.h"

/* Kotlin puts lines of this made-up class where a debugger must not stop. */
#define KOTLIN_FAKE "kotlin/jvm/internal/FakeKt"
#define UNKNOWN_FUNCTION "<inline>"

static void read_pool(struct jit_class_map *map)
{
	jint size;

	if (!map->pool && !(*map->jvmti)->GetConstantPool(map->jvmti, map->owner, &map->nr_texts, &size,
							  &map->pool))
		map->texts = jit_java__pool_texts((struct jit_str){ (char *)map->pool, size },
						  map->nr_texts);
	if (!map->texts)
		map->nr_texts = 0;
}

/*
 * A JVM may not keep the map of a class that it loaded before we came. From version 1.8 on, Kotlin
 * has a copy among the constants.
 */
static struct jit_str find_text(struct jit_class_map *map, const char *file)
{
	jvmtiError error = (*map->jvmti)->GetSourceDebugExtension(map->jvmti, map->owner, &map->text);

	if (!error)
		return jit_str(map->text);
	map->text = NULL;
	if (error == JVMTI_ERROR_MUST_POSSESS_CAPABILITY && jit_str__ends(jit_str(file), ".kt"))
		read_pool(map);
	for (jint i = 0; i < map->nr_texts; i++) {
		if (jit_str__starts(map->texts[i], "SMAP\n"))
			return map->texts[i];
	}
	return jit_str("");
}

int jit_class_map__open(struct jit_class_map *map, jvmtiEnv *jvmti,
			const struct jit_agent_options *options, jclass owner, const char *file)
{
	int err;

	*map = (struct jit_class_map){ .jvmti = jvmti, .options = options, .owner = owner };
	if (!file)
		return 0;
	err = jit_smap__parse(&map->smap, find_text(map, file));
	if (err)
		map->smap.lines.count = 0;
	return err == -ENOMEM ? err : 0;
}

void jit_class_map__free(struct jit_class_map *map)
{
	jit_smap__free(&map->smap);
	jit_jvmti__release(map->jvmti, map->text);
	jit_jvmti__release(map->jvmti, map->pool);
	free(map->texts);
}

/* Returns the offset of @text, which ends with its NUL, and empties it. Returns 0 if all is full. */
static uint16_t add_text(struct jit_origins *origins, struct jit_buf *text)
{
	struct jit_buf *texts = &origins->texts;
	const uint8_t *known;
	size_t offset = 0;

	texts->failed |= text->failed;
	if (!texts->size)
		jit_buf__u8(texts, 0);
	if (!texts->failed) {
		known = memmem(texts->data, texts->size, text->data, text->size);
		offset = known ? (size_t)(known - texts->data) : texts->size;
		if (!known && offset <= UINT16_MAX)
			jit_buf__bytes(texts, text->data, text->size);
	}
	jit_buf__free(text);
	return offset <= UINT16_MAX ? offset : 0;
}

/* The folder comes from the path and the rest from the name, as Kotlin's path is a class. */
static uint16_t add_file(struct jit_origins *origins, const struct jit_class_map *map,
			 const struct jit_smap_file *file)
{
	const char *folder_end = memrchr(file->path.data, '/', file->path.size);
	const char *name_start = memrchr(file->name.data, '/', file->name.size);
	struct jit_str name = file->name;
	struct jit_buf text = { 0 };

	if (folder_end)
		jit_java__text(&text, (struct jit_str){ file->path.data, folder_end + 1 - file->path.data });
	if (folder_end && name_start)
		name = jit_str__after(name, name_start + 1 - name.data);
	jit_java__text(&text, name);
	jit_buf__u8(&text, 0);
	if (!text.failed)
		jit_source__find(&text, map->options);
	return add_text(origins, &text);
}

static uint16_t add_function(struct jit_origins *origins, const struct jit_smap_file *file,
			     struct jit_str name)
{
	struct jit_buf text = { 0 };

	jit_java__text(&text, file->path.size ? file->path : file->name);
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '/')
			text.data[i] = '.';
	}
	jit_buf__u8(&text, '.');
	jit_java__text(&text, name.size ? name : jit_str(UNKNOWN_FUNCTION));
	jit_buf__u8(&text, 0);
	return add_text(origins, &text);
}

/* Kotlin maps the lines of the class's own file, which it lists first, to themselves. */
static const struct jit_smap_line *find_moved(const struct jit_class_map *map, uint32_t line)
{
	const struct jit_smap_line *found = jit_smap__find(&map->smap, line);
	bool stays = found && !found->file && !found->call && found->line == line &&
		     jit_str__ends(map->smap.files.at->name, ".kt");

	return stays ? NULL : found;
}

static void trace_entry(struct jit_origins *origins, const struct jit_class_map *map,
			const struct jit_inline_markers *markers, jvmtiLineNumberEntry *entry,
			struct jit_origin *origin)
{
	const struct jit_smap_line *moved = find_moved(map, entry->line_number);
	const struct jit_smap_file *file;
	bool is_fake;

	if (!moved)
		return;
	file = &map->smap.files.at[moved->file];
	is_fake = jit_str__equal(file->path, jit_str(KOTLIN_FAKE));
	if (moved->call || is_fake)
		entry->line_number = moved->call <= UINT16_MAX ? (jint)moved->call : 0;
	if (is_fake)
		return;
	origin->line = moved->line;
	if (moved->call)
		origin->function = add_function(origins, file,
						jit_inline_markers__function(markers, entry->start_location));
	if (!moved->call || origin->function)
		origin->file = add_file(origins, map, file);
}

int jit_origins__find(struct jit_origins *origins, struct jit_class_map *map, uintptr_t method,
		      struct jit_line_table *lines)
{
	struct jit_inline_markers markers = { 0 };
	bool moves = false, inlines = false;
	int err = 0;

	for (jint i = 0; i < lines->count; i++) {
		const struct jit_smap_line *moved = find_moved(map, lines->entries[i].line_number);

		moves |= moved != NULL;
		inlines |= moved && moved->call;
	}
	if (!moves)
		return 0;
	origins->at = calloc(lines->count, sizeof(*origins->at));
	if (!origins->at)
		return -ENOMEM;
	if (inlines) {
		read_pool(map);
		err = jit_inline_markers__read(&markers, method, map->texts, map->nr_texts);
	}
	for (jint i = 0; i < lines->count && !err; i++)
		trace_entry(origins, map, &markers, &lines->entries[i], &origins->at[i]);
	jit_array__free(&markers.list);
	if (!err && !origins->texts.failed)
		return 0;
	jit_origins__free(origins);
	return -ENOMEM;
}

const struct jit_origin *jit_origins__at(const struct jit_origins *origins,
					 const struct jit_line_table *lines, jint bci)
{
	size_t count = origins->at ? jit_line_table__count_up_to(lines, bci) : 0;

	return count && origins->at[count - 1].file ? &origins->at[count - 1] : NULL;
}

void jit_origins__write(const struct jit_origins *origins, const struct jit_line_table *lines,
			struct jit_buf *out)
{
	jit_buf__u32(out, lines->count);
	for (jint i = 0; i < lines->count; i++) {
		jit_buf__u16(out, origins->at[i].file);
		jit_buf__u16(out, origins->at[i].function);
		jit_buf__u32(out, origins->at[i].line);
	}
	jit_buf__bytes(out, origins->texts.data, origins->texts.size);
}

void jit_origins__free(struct jit_origins *origins)
{
	free(origins->at);
	jit_buf__free(&origins->texts);
	*origins = (struct jit_origins){ 0 };
}
