// SPDX-License-Identifier: GPL-2.0
#include "files.h"

#include "../../../jit.h"
#include "../../recording/reader.h"

/* A listed build-id is followed by its size, and a mapping's follows its size. */
#define ID_FIELD_SIZE 24
#define MAPPING_ID_AT 4

static const struct jit_build_id no_build_id;

/* The number of @path among those with a build-id, which is empty until it is set. */
static uint32_t list_path(struct jit_check_files *files, struct jit_str path)
{
	uint32_t index = JIT_NONE;
	int added = -ENOMEM;

	if (jit_array__reserve(&files->build_ids, 1))
		added = jit_intern__add(&files->listed, path, &index);
	if (added > 0)
		files->build_ids.at[files->build_ids.count++] = no_build_id;
	files->failed |= added < 0;
	return index;
}

static void read_build_ids(struct jit_check_files *files, struct jit_cursor in)
{
	struct jit_record record;

	while (jit_record__read(&record, &in)) {
		size_t size = JIT_BUILD_ID_SIZE;
		const uint8_t *id;
		struct jit_str path;
		uint32_t index;

		jit_cursor__u32(&record.body);
		id = jit_cursor__take(&record.body, ID_FIELD_SIZE);
		if (!id)
			continue;
		path = jit_cursor__string(&record.body);
		index = jit_cursor__ok(&record.body) ? list_path(files, path) : JIT_NONE;
		if (index == JIT_NONE)
			continue;
		if (record.misc & JIT_MISC_BUILD_ID_SIZE)
			size = id[JIT_BUILD_ID_SIZE];
		files->build_ids.at[index] = jit_build_id(id, size);
	}
}

void jit_check_files__init(struct jit_check_files *files, const struct jit_recording *recording)
{
	const struct jit_inject_opts as_output = { .input = "-", .output = recording->path };
	const struct jit_buf *piped = &recording->piped_build_ids;

	*files = (struct jit_check_files){ .own_images = jit_inject__images_dir(&as_output) };
	files->failed = !files->own_images;
	read_build_ids(files, recording->features[JIT_FEATURE_BUILD_ID]);
	read_build_ids(files, jit_cursor(piped->data, piped->size, recording->swap));
}

struct jit_build_id jit_check_files__build_id(struct jit_check_files *files,
					      const struct jit_mapping *mapping)
{
	uint32_t index;

	if (mapping->misc & JIT_MISC_MMAP_BUILD_ID)
		return jit_build_id(mapping->identity + MAPPING_ID_AT, mapping->identity[0]);
	index = list_path(files, jit_str(mapping->name));
	return index == JIT_NONE ? no_build_id : files->build_ids.at[index];
}

/* A recording and its folder of images are often copied together, to another path. */
static bool is_among_own_images(const struct jit_check_files *files, const char *image,
				const char *build_id)
{
	char path[PATH_MAX];
	Elf *elf = NULL;

	if (files->own_images &&
	    jit_path(path, "%s/%s", files->own_images, jit_path__name(jit_str(image)).data))
		elf = jit_elf__open(path, build_id);
	if (!elf)
		return false;
	elf_end(elf);
	return true;
}

static int add_file(struct jit_check_files *files, const struct jit_mapping *mapping,
		    const char *build_id)
{
	struct jit_check_file *file = &files->open.at[files->open.count++];
	int err = jit_check_file__open(file, mapping->name, build_id);

	file->has_moved = !file->elf && mapping->backing == JIT_BACKING_IMAGE &&
			  is_among_own_images(files, mapping->name, build_id);
	return err;
}

static int open_file(struct jit_check_files *files, const struct jit_mapping *mapping,
		     uint32_t *index)
{
	struct jit_build_id id = jit_check_files__build_id(files, mapping);
	struct jit_buf key = { 0 };
	int err = -ENOMEM;

	jit_buf__printf(&key, "%s %s", id.hex, mapping->name);
	if (!key.failed && jit_array__reserve(&files->open, 1))
		err = jit_intern__add(&files->identities, jit_str((const char *)key.data), index);
	jit_buf__free(&key);
	if (err > 0)
		err = add_file(files, mapping, id.hex);
	return err ?: jit_table__set(&files->by_mapping, (uintptr_t)mapping, *index);
}

const struct jit_check_file *jit_check_files__get(struct jit_check_files *files,
						  const struct jit_mapping *mapping)
{
	static const struct jit_check_file empty;
	uint32_t index = jit_table__get(&files->by_mapping, (uintptr_t)mapping);

	if (index == JIT_NONE && open_file(files, mapping, &index))
		files->failed = true;
	return files->failed ? &empty : &files->open.at[index];
}

Dwarf_Frame *jit_check_files__rules(struct jit_check_files *files,
				    const struct jit_mapping *mapping, uint64_t offset)
{
	const struct jit_check_file *file = jit_check_files__get(files, mapping);
	uint64_t place;
	uint32_t index;

	if (!file->elf)
		return NULL;
	place = jit_mix(jit_mix(0, file - files->open.at + 1), offset);
	index = jit_table__get(&files->rules_by_place, place);
	if (index != JIT_NONE)
		return files->rules.at[index];
	index = files->rules.count;
	if (jit_array__push(&files->rules, jit_check_file__rules(file, offset)) ||
	    jit_table__set(&files->rules_by_place, place, index)) {
		files->failed = true;
		return NULL;
	}
	return files->rules.at[index];
}

void jit_check_files__free(struct jit_check_files *files)
{
	jit_array__for_each(rules, &files->rules)
		free(*rules);
	jit_array__for_each(file, &files->open)
		jit_check_file__close(file);
	jit_array__free(&files->rules);
	jit_array__free(&files->open);
	jit_array__free(&files->build_ids);
	jit_intern__free(&files->listed);
	jit_intern__free(&files->identities);
	jit_table__free(&files->by_mapping);
	jit_table__free(&files->rules_by_place);
	free(files->own_images);
}
