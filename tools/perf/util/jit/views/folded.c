// SPDX-License-Identifier: GPL-2.0
#include "folded.h"

#include <inttypes.h>

static enum jit_frame_kind main_kind(const struct jit_tree_node *node)
{
	enum jit_frame_kind best = JIT_FRAME_JIT;

	for (enum jit_frame_kind kind = best; kind < JIT_FRAME_KINDS; kind++) {
		if (node->widths[kind] > node->widths[best])
			best = kind;
	}
	return best;
}

/* Semicolons separate the frames, so those in a name become colons. */
static void fold_name(struct jit_buf *line, struct jit_str name)
{
	uint8_t *copy = jit_buf__extend(line, name.size);

	for (size_t i = 0; copy && i < name.size; i++)
		copy[i] = name.data[i] == ';' ? ':' : name.data[i];
}

int jit_tree__write_folded(const struct jit_tree *tree, bool annotate, FILE *out)
{
	static const char *const marks[JIT_FRAME_KINDS] = {
		[JIT_FRAME_JIT] = "_[j]", [JIT_FRAME_INLINED] = "_[i]",
		[JIT_FRAME_INTERPRETER] = "_[0]", [JIT_FRAME_KERNEL] = "_[k]",
	};
	JIT_ARRAY(size_t) ends = { 0 };	/* of the line, after each frame */
	struct jit_buf line = { 0 };
	uint32_t depth = 0, at = 0;
	int err = jit_array__push(&ends, 0);

	while (!err && (at = jit_tree__next(tree, at, &depth)) != JIT_NONE) {
		const struct jit_tree_node *node = &tree->nodes.at[at];
		const char *mark = annotate ? marks[main_kind(node)] : NULL;

		ends.count = depth;
		line.size = ends.at[depth - 1];
		if (depth > 1)
			jit_buf__u8(&line, ';');
		fold_name(&line, jit_intern__text(&tree->names, node->name));
		if (mark)
			jit_buf__bytes(&line, mark, strlen(mark));
		err = line.failed ? -ENOMEM : jit_array__push(&ends, line.size);
		if (!err && node->self) {
			fwrite(line.data, 1, line.size, out);
			fprintf(out, " %" PRIu64 "\n", node->self);
		}
	}
	jit_array__free(&ends);
	jit_buf__free(&line);
	return err;
}
