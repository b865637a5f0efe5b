// SPDX-License-Identifier: GPL-2.0
#include "annexes.h"

#include "functions.h"
#include "locations.h"

struct jit_process_annex {
	const struct jit_runtime *runtime;	/* see find_runtime() */
	struct jit_annex annex;
};

struct jit_image_tiers {
	struct jit_cursor section;
	struct jit_annex_index index;
};

/* The annex is in just one image of the process. The sections of the others have only tiers. */
static int read_images(struct jit_dsos *dsos, const struct jit_process *process,
		       struct jit_annex *annex)
{
	struct jit_table seen = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < process->mappings.count && !err && !annex->records.count; i++) {
		const struct jit_mapping *mapping = &process->mappings.at[i];
		struct jit_cursor section;
		struct jit_dso *image;

		if (mapping->backing != JIT_BACKING_IMAGE)
			continue;
		err = jit_dsos__get(dsos, process, mapping, &image);
		if (err || jit_table__get(&seen, image->number) != JIT_NONE)
			continue;
		err = jit_table__set(&seen, image->number, 0);
		if (!err)
			err = jit_dsos__seek(dsos, image);
		section = jit_dso__section(image, JIT_ANNEX_SECTION);
		if (!err)
			err = jit_annex__read_section(annex, section.at,
						      jit_cursor__left(&section));
	}
	jit_table__free(&seen);
	return err;
}

/* A runtime whose interpreter's frames we can read. It may be embedded in another runtime. */
static const struct jit_runtime *find_runtime(const struct jit_process *process)
{
	jit_array__for_each(mapping, &process->mappings) {
		const struct jit_runtime *runtime = NULL;

		if (mapping->backing == JIT_BACKING_FILE)
			runtime = jit_runtime__by_file(jit_str(mapping->name));
		if (runtime && runtime->find_method)
			return runtime;
	}
	if (process->dump && process->dump->runtime && process->dump->runtime->find_method)
		return process->dump->runtime;
	return NULL;
}

static int get_annex(struct jit_locations *set, const struct jit_process *process,
		     struct jit_process_annex **found)
{
	struct jit_annex_set *all = &set->annexes;
	uint32_t index = jit_table__get(&all->by_process, process->number);
	struct jit_process_annex *made;
	int err = 0;

	if (index != JIT_NONE) {
		*found = all->of_processes.at[index];
		return 0;
	}
	*found = made = calloc(1, sizeof(*made));
	if (!made || jit_array__push(&all->of_processes, made)) {
		free(made);
		return -ENOMEM;
	}
	if (jit_table__set(&all->by_process, process->number, all->of_processes.count - 1))
		return -ENOMEM;
	made->runtime = find_runtime(process);
	if (made->runtime)
		err = read_images(&set->dsos, process, &made->annex);
	if (!err && !made->annex.records.count)
		err = jit_annex__read_dumps(&made->annex, process);
	return err;
}

static int get_method(struct jit_locations *set, const struct jit_running_method *running,
		      struct jit_frame *frame)
{
	struct jit_annex_set *all = &set->annexes;
	uint32_t index = jit_table__get(&all->methods_by_name, (uintptr_t)running->name.data);
	int err;

	if (index != JIT_NONE) {
		*frame = all->methods.at[index];
		return 0;
	}
	*frame = (struct jit_frame){
		.dso = JIT_NONE, .kind = JIT_FRAME_INTERPRETER, .tier = JIT_TIER_INTERPRETED,
	};
	err = jit_functions__logged(&set->frames, running->name, NULL, &frame->function);
	if (!err)
		err = jit_frames__add_text(&set->frames, running->file, &frame->file);
	if (!err)
		err = jit_array__push(&all->methods, *frame);
	if (err)
		return err;
	return jit_table__set(&all->methods_by_name, (uintptr_t)running->name.data,
			      all->methods.count - 1);
}

static int add_at_line(struct jit_locations *set, struct jit_frame frame, uint32_t line, uint32_t *id)
{
	if (set->wanted.of_jit & JIT_WANT_LINES)
		frame.line = line;
	if (!frame.line)
		frame.file = JIT_NONE;
	return jit_frames__add(&set->frames, &frame, id);
}

/* Adds a frame at @origin: of its function if it has one, and otherwise that of the method, @frame. */
static int add_origin(struct jit_locations *set, struct jit_frame frame,
		      const struct jit_annex_origin *origin, uint32_t *id)
{
	int err = jit_frames__add_text(&set->frames, origin->file, &frame.file);

	if (!err && origin->function.size) {
		frame.kind = JIT_FRAME_INLINED;
		err = jit_functions__logged(&set->frames, origin->function, NULL, &frame.function);
	}
	return err ? err : add_at_line(set, frame, origin->line, id);
}

int jit_annex_set__frame(struct jit_locations *set, const struct jit_process *process,
			 const struct jit_interpreter_frame *frame, uint32_t *id, uint32_t *inlined)
{
	struct jit_process_annex *found;
	struct jit_running_method running;
	struct jit_frame named;
	int err = get_annex(set, process, &found);

	if (err || !found->runtime)
		return err;
	err = jit_annex__index_methods(&found->annex);
	if (err || !found->runtime->find_method(&found->annex, frame, &running))
		return err;
	err = get_method(set, &running, &named);
	if (err)
		return err;
	if (running.origin.line && !running.origin.function.size)
		return add_origin(set, named, &running.origin, id);
	if (running.origin.line && (set->wanted.of_jit & JIT_WANT_INLINES))
		err = add_origin(set, named, &running.origin, inlined);
	return err ? err : add_at_line(set, named, running.line, id);
}

int jit_annex_set__thread_name(struct jit_locations *set, const struct jit_process *process,
			       const struct jit_thread_moment *moment, uint32_t *text)
{
	struct jit_table *texts = &set->annexes.texts_by_name;
	struct jit_process_annex *found;
	struct jit_str name;
	int err = get_annex(set, process, &found);

	if (err)
		return err;
	name = jit_annex__thread_name(&found->annex, moment);
	if (!name.size)
		return 0;
	*text = jit_table__get(texts, (uintptr_t)name.data);
	if (*text != JIT_NONE)
		return 0;
	err = jit_frames__add_text(&set->frames, name, text);
	return err ? err : jit_table__set(texts, (uintptr_t)name.data, *text);
}

int jit_annex_set__tier(struct jit_annex_set *all, const struct jit_dso *image, uint64_t address,
			struct jit_str *tier)
{
	uint32_t index = jit_table__get(&all->by_image, image->number);
	struct jit_image_tiers *tiers;

	if (index == JIT_NONE) {
		index = all->of_images.count;
		tiers = jit_array__add(&all->of_images);
		if (!tiers)
			return -ENOMEM;
		*tiers = (struct jit_image_tiers){
			.section = jit_dso__section(image, JIT_ANNEX_SECTION),
		};
		if (jit_annex__index_tiers(&tiers->index, tiers->section.at,
					   jit_cursor__left(&tiers->section)) ||
		    jit_table__set(&all->by_image, image->number, index))
			return -ENOMEM;
	}
	tiers = &all->of_images.at[index];
	*tier = jit_annex__tier(&tiers->index, tiers->section.at, jit_cursor__left(&tiers->section),
				address);
	return 0;
}

void jit_annex_set__free(struct jit_annex_set *all)
{
	jit_array__for_each(found, &all->of_processes) {
		jit_annex__free(&(*found)->annex);
		free(*found);
	}
	jit_array__for_each(tiers, &all->of_images)
		jit_array__free(&tiers->index.entries);
	jit_array__free(&all->of_processes);
	jit_array__free(&all->of_images);
	jit_array__free(&all->methods);
	jit_table__free(&all->by_process);
	jit_table__free(&all->by_image);
	jit_table__free(&all->methods_by_name);
	jit_table__free(&all->texts_by_name);
}
