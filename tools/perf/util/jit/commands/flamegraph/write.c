// SPDX-License-Identifier: GPL-2.0
#include "write.h"

#include <inttypes.h>

#include "../json.h"

/* Defines @symbol as the text of a file. The assembler runs at the top of the tree. */
#define EMBED(symbol, file)								\
	__asm__(".pushsection .rodata\n" #symbol ":\n"					\
		".incbin \"tools/perf/util/jit/commands/flamegraph/" file "\"\n"			\
		".byte 0\n.popsection")

EMBED(jit_flame_html, "page.html");
EMBED(jit_flame_js, "page.js");
extern const char jit_flame_html[] __attribute__((visibility("hidden")));
extern const char jit_flame_js[] __attribute__((visibility("hidden")));

static enum jit_flame_kind main_kind(const struct jit_flame_node *node)
{
	enum jit_flame_kind best = JIT_FLAME_JIT;

	for (enum jit_flame_kind kind = best; kind < JIT_FLAME_KINDS; kind++) {
		if (node->samples[kind] > node->samples[best])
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

int jit_flame_tree__write_folded(const struct jit_flame_tree *tree,
				 const struct jit_flame_event *event, bool annotate, FILE *out)
{
	static const char *const marks[JIT_FLAME_KINDS] = {
		[JIT_FLAME_JIT] = "_[j]", [JIT_FLAME_INLINED] = "_[i]",
		[JIT_FLAME_INTERPRETER] = "_[0]", [JIT_FLAME_KERNEL] = "_[k]",
	};
	JIT_ARRAY(size_t) ends = { 0 };	/* of the line, after each frame */
	struct jit_buf line = { 0 };
	uint32_t depth = 0, at = event->node;
	int err = jit_array__push(&ends, 0);

	while (!err && (at = jit_flame_tree__next(tree, at, &depth)) != JIT_NONE) {
		const struct jit_flame_node *node = &tree->nodes.at[at];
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

static int write_strings(const struct jit_intern *names, const char *title, FILE *out)
{
	struct jit_buf json = { 0 };
	int err;

	jit_buf__printf(&json, "\"title\":");
	jit_buf__json_string(&json, jit_str(title));
	jit_buf__printf(&json, ",\"names\":[");
	for (uint32_t id = 0; id < names->entries.count; id++) {
		jit_buf__printf(&json, id ? ",\n" : "\n");
		jit_buf__json_string(&json, jit_intern__text(names, id));
	}
	jit_buf__u8(&json, ']');
	err = json.failed ? -ENOMEM : 0;
	if (!err)
		fwrite(json.data, 1, json.size, out);
	jit_buf__free(&json);
	return err;
}

/* Depth, name, a bit for each kind that has samples, and those counts. */
static void write_node(const struct jit_flame_node *node, uint32_t depth, FILE *out)
{
	unsigned int kinds = 0;

	for (int kind = 0; kind < JIT_FLAME_KINDS; kind++)
		kinds |= (node->samples[kind] > 0) << kind;
	fprintf(out, "%s%u,%u,%u", !depth ? "" : node->first_child == JIT_NONE ? ",\n" : ",",
		depth, node->name, kinds);
	for (int kind = 0; kind < JIT_FLAME_KINDS; kind++) {
		if (node->samples[kind])
			fprintf(out, ",%" PRIu64, node->samples[kind]);
	}
}

int jit_flame_tree__write_page(const struct jit_flame_tree *tree,
			       const struct jit_flame_event *event, const char *title, FILE *out)
{
	uint32_t depth = 0;
	int err;

	fprintf(out, "%s<script id=\"profile\" type=\"application/json\">{", jit_flame_html);
	err = write_strings(&tree->names, title, out);
	for (int kind = 0; kind < JIT_FLAME_KINDS; kind++)
		fprintf(out, "%s%" PRIu64, kind ? "," : ",\"leaves\":[", event->leaves[kind]);
	fputs("],\"nodes\":[", out);
	for (uint32_t at = event->node; at != JIT_NONE; at = jit_flame_tree__next(tree, at, &depth))
		write_node(&tree->nodes.at[at], depth, out);
	fprintf(out, "]}</script>\n<script>\n%s</script>\n", jit_flame_js);
	return err;
}
