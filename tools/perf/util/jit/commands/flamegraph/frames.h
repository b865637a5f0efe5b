/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a frame as perf prints it into the frames of the graph: merged, classed and expanded. */
#ifndef JIT_COMMANDS_FLAME_FRAMES_H
#define JIT_COMMANDS_FLAME_FRAMES_H

#include "../../base/diag.h"
#include "tree.h"
#include "../image-file.h"
#include "script-text.h"

struct jit_flame_stack {
	JIT_ARRAY(struct jit_flame_frame) frames;	/* innermost first */
	bool has_user_frame;
	bool unnamed_jit_leaf;
};

struct jit_flame_image {
	struct jit_image_file file;
	uint64_t base;
	bool tried;
};

/* What one line of perf's gave. */
struct jit_flame_place {
	uint32_t first, count;
	bool is_kernel, is_unnamed_jit;
};

/* Set the first four fields and zero the rest. */
struct jit_flame_frames {
	struct jit_flame_tree *tree;
	struct jit_diag *diag;
	const char *build_ids;	/* as `perf buildid-list` prints them */
	bool inlines;

	struct jit_intern lines, paths;
	JIT_ARRAY(struct jit_flame_place) places;	/* one for each of @lines */
	JIT_ARRAY(struct jit_flame_image) images;	/* one for each of @paths */
	JIT_ARRAY(struct jit_flame_frame) pool;
	struct jit_buf scratch;
};

int jit_flame_frames__map(struct jit_flame_frames *frames, const struct jit_script_mmap *mmap);

/* Appends to @stack what @line stands for; @frame is that line, parsed. */
int jit_flame_frames__expand(struct jit_flame_frames *frames, struct jit_str line,
			     const struct jit_script_frame *frame, struct jit_flame_stack *stack);

void jit_flame_frames__free(struct jit_flame_frames *frames);

#endif /* JIT_COMMANDS_FLAME_FRAMES_H */
