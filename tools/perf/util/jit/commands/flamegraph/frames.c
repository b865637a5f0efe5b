// SPDX-License-Identifier: GPL-2.0
#include "frames.h"

#include "../../base/file.h"
#include "../frame-names.h"

#define MAX_INLINE_DEPTH 256

static struct jit_str scratch_text(const struct jit_flame_frames *frames)
{
	return (struct jit_str){ (const char *)frames->scratch.data, frames->scratch.size };
}

static int find_image(struct jit_flame_frames *frames, struct jit_str path, uint32_t *id)
{
	int added = jit_intern__add(&frames->paths, path, id);

	return added <= 0 ? added : jit_array__push(&frames->images, (struct jit_flame_image){ 0 });
}

int jit_flame_frames__map(struct jit_flame_frames *frames, const struct jit_script_mmap *mmap)
{
	uint32_t id;
	int err;

	if (!jit_path__is_image(mmap->file))
		return 0;
	err = find_image(frames, mmap->file, &id);
	/* An image's CFI has a mapping of its own, which may have another base. */
	if (!err && mmap->is_code)
		frames->images.at[id].base = mmap->base;
	return err;
}

/* Copies the build-id that @list has for @path to @id, which stays empty if there is none. */
static void find_build_id(const char *list, struct jit_str path, char *id, size_t room)
{
	while (*list) {
		size_t id_size = strcspn(list, "\n "), line_size = strcspn(list, "\n");
		size_t name = id_size + strspn(list + id_size, " ");

		if (jit_str__equal((struct jit_str){ list + name, line_size - name }, path))
			snprintf(id, room, "%.*s", (int)id_size, list);
		list += line_size + (list[line_size] == '\n');
	}
}

static int open_image(struct jit_flame_frames *frames, uint32_t id)
{
	struct jit_flame_image *image = &frames->images.at[id];
	struct jit_str path = jit_intern__text(&frames->paths, id);
	char build_id[65] = "";
	int err;

	if (image->tried)
		return 0;
	image->tried = true;
	find_build_id(frames->build_ids, path, build_id, sizeof(build_id));
	err = jit_image_file__open(&image->file, path.data, build_id);
	if (err == -ENOENT)
		jit_diag__warn(frames->diag, "%s is missing or was replaced, %s", path.data,
			       "and is not in the build-id cache; its inlined frames are left out");
	return err == -ENOENT ? 0 : err;
}

/* Adds a frame with the name in @scratch to the pool. */
static int add_frame(struct jit_flame_frames *frames, enum jit_flame_kind kind)
{
	struct jit_flame_frame *frame = jit_array__add(&frames->pool);

	if (!frame || frames->scratch.failed)
		return -ENOMEM;
	return jit_flame_tree__frame(frames->tree, scratch_text(frames), kind, frame);
}

static int add_inlined(struct jit_flame_frames *frames, const struct jit_script_frame *frame,
		       bool is_caller)
{
	const char *names[MAX_INLINE_DEPTH];
	const struct jit_flame_image *image;
	uint64_t address = frame->address;
	size_t count;
	uint32_t id;
	int err;

	err = find_image(frames, frame->file, &id) ?: open_image(frames, id);
	if (err)
		return err;
	image = &frames->images.at[id];
	if (address >= image->base)
		address -= image->base;
	/* A return address may already be past the end of the inlined code that made the call. */
	count = jit_image_file__inlines(&image->file, address - is_caller, names, JIT_COUNT(names));
	while (!err && count--) {
		frames->scratch.size = 0;
		jit_name__merged(&frames->scratch, jit_str(names[count]));
		err = add_frame(frames, JIT_FLAME_INLINED);
	}
	return err;
}

static enum jit_flame_kind find_origin(const struct jit_script_frame *frame)
{
	if (jit_path__holds_jit_code(frame->file))
		return JIT_FLAME_JIT;
	if (jit_str__starts(frame->file, "[kernel") ||
	    jit_str__starts(frame->file, "[guest.kernel") ||
	    jit_str__ends(frame->file, "vmlinux") || jit_str__ends(frame->file, ".ko") ||
	    (frame->address >> 56 == 0xff && frame->address != UINT64_MAX))
		return JIT_FLAME_KERNEL;
	return jit_str__equal(frame->file, jit_str("[unknown]")) ? JIT_FLAME_OTHER :
								   JIT_FLAME_NATIVE;
}

/* Native code without a symbol goes by its file. */
static void name_unknown(struct jit_buf *out, struct jit_str file, enum jit_flame_kind origin)
{
	struct jit_str name = jit_path__name(file);

	if (origin == JIT_FLAME_KERNEL)
		jit_buf__printf(out, "[kernel]");
	else if (origin != JIT_FLAME_NATIVE)
		jit_buf__printf(out, "[unknown]");
	else if (name.size < file.size)
		jit_buf__printf(out, "[%.*s]", (int)name.size, name.data);
	else
		jit_buf__bytes(out, file.data, file.size);
}

static int add_place(struct jit_flame_frames *frames, const struct jit_script_frame *frame,
		     bool is_caller)
{
	enum jit_flame_kind kind = find_origin(frame);
	struct jit_flame_place place = {
		.first = frames->pool.count,
		.is_kernel = kind == JIT_FLAME_KERNEL,
		.is_unnamed_jit = kind == JIT_FLAME_JIT && !frame->symbol.size,
	};
	int err = 0;

	if (frames->inlines && frame->symbol.size && jit_path__is_image(frame->file))
		err = add_inlined(frames, frame, is_caller);
	frames->scratch.size = 0;
	if (!frame->symbol.size)
		name_unknown(&frames->scratch, frame->file, kind);
	else if (kind == JIT_FLAME_JIT)
		jit_name__merged(&frames->scratch, frame->symbol);
	else
		jit_buf__bytes(&frames->scratch, frame->symbol.data, frame->symbol.size);
	if (!place.is_kernel && jit_name__is_interpreter(frame->symbol))
		kind = JIT_FLAME_INTERPRETER;
	err = err ?: add_frame(frames, kind);
	place.count = frames->pool.count - place.first;
	return err ?: jit_array__push(&frames->places, place);
}

int jit_flame_frames__expand(struct jit_flame_frames *frames, struct jit_str line,
			     const struct jit_script_frame *frame, struct jit_flame_stack *stack)
{
	/* The first frame below the kernel's was interrupted; only those below it made calls. */
	bool is_caller = stack->has_user_frame;
	const struct jit_flame_place *place;
	uint32_t id;
	int err;

	frames->scratch.size = 0;
	jit_buf__bytes(&frames->scratch, line.data, line.size);
	jit_buf__u8(&frames->scratch, is_caller);
	if (frames->scratch.failed)
		return -ENOMEM;
	err = jit_intern__add(&frames->lines, scratch_text(frames), &id);
	if (err > 0)
		err = add_place(frames, frame, is_caller);
	if (err)
		return err;
	place = &frames->places.at[id];
	if (!stack->frames.count)
		stack->unnamed_jit_leaf = place->is_unnamed_jit;
	stack->has_user_frame |= !place->is_kernel;
	for (uint32_t i = 0; !err && i < place->count; i++)
		err = jit_array__push(&stack->frames, frames->pool.at[place->first + i]);
	return err;
}

void jit_flame_frames__free(struct jit_flame_frames *frames)
{
	jit_array__for_each(image, &frames->images)
		jit_image_file__close(&image->file);
	jit_array__free(&frames->images);
	jit_array__free(&frames->places);
	jit_array__free(&frames->pool);
	jit_intern__free(&frames->lines);
	jit_intern__free(&frames->paths);
	jit_buf__free(&frames->scratch);
}
