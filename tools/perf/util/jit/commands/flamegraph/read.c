// SPDX-License-Identifier: GPL-2.0
#include "read.h"

#include <inttypes.h>
#include <unistd.h>

#include "frames.h"
#include "../args.h"
#include "../spawn.h"

/* A name may hold line breaks, but text that makes no sense after this many lines never will. */
#define MAX_JOINED_LINES 1024
#define PROGRESS_EVERY 64

struct reader {
	struct jit_flame_frames frames;
	struct jit_flame_stack stack;
	struct jit_flame_frame thread, event;
	bool in_sample;
	uint64_t samples, unnamed, not_understood;
};

static int end_sample(struct reader *reader)
{
	struct jit_flame_stack *stack = &reader->stack;
	int err;

	if (!reader->in_sample)
		return 0;
	err = jit_array__push(&stack->frames, reader->thread) ?:
	      jit_array__push(&stack->frames, reader->event) ?:
	      jit_flame_tree__add(reader->frames.tree, stack->frames.at, stack->frames.count);
	reader->unnamed += stack->unnamed_jit_leaf;
	*stack = (struct jit_flame_stack){ .frames = stack->frames };
	stack->frames.count = 0;
	reader->in_sample = false;
	if (++reader->samples % PROGRESS_EVERY == 0)
		jit_diag__progress(reader->frames.diag, "samples read", reader->samples, 0);
	return err;
}

static int take_head(struct reader *reader, const struct jit_script_head *head)
{
	struct jit_flame_tree *tree = reader->frames.tree;
	struct jit_script_frame frame;
	struct jit_script_mmap mmap;
	int err;

	if (!head->event.size)
		return jit_script_mmap__parse(&mmap, head->rest) ?
		       jit_flame_frames__map(&reader->frames, &mmap) : 0;
	if (head->rest.size && !jit_script_frame__parse(&frame, head->rest))
		return -EAGAIN;
	err = end_sample(reader) ?:
	      jit_flame_tree__frame(tree, head->comm, JIT_FLAME_OTHER, &reader->thread) ?:
	      jit_flame_tree__frame(tree, head->event, JIT_FLAME_OTHER, &reader->event);
	reader->in_sample = true;
	if (err || !head->rest.size)
		return err;
	return jit_flame_frames__expand(&reader->frames, head->rest, &frame, &reader->stack) ?:
	       end_sample(reader);
}

/* Returns -EAGAIN if @text is only the start of something. */
static int take_text(struct reader *reader, struct jit_str text)
{
	struct jit_script_frame frame;
	struct jit_script_head head;

	if (!text.size)
		return end_sample(reader);
	if (!reader->in_sample || text.data[0] != '\t')
		return jit_script_head__parse(&head, text) ? take_head(reader, &head) : -EAGAIN;
	if (!jit_script_frame__parse(&frame, text))
		return -EAGAIN;
	return jit_flame_frames__expand(&reader->frames, text, &frame, &reader->stack);
}

/* Whether @line starts a sample, so that what is pending before it was not the start of one. */
static bool starts_afresh(const struct reader *reader, struct jit_str line,
			  const struct jit_buf *pending)
{
	struct jit_str before = { (const char *)pending->data, pending->size };
	struct jit_script_head head;

	return before.size > JIT_SCRIPT_COMM_WIDTH &&
	       (!reader->in_sample || jit_str__ends(before, "\n\n")) &&
	       jit_script_head__parse(&head, line);
}

static int take_lines(struct reader *reader, FILE *in)
{
	struct jit_buf text = { 0 };
	unsigned int joined = 0;
	char *line = NULL;
	size_t room = 0;
	ssize_t size;
	int err = 0;

	while (!err && (size = getline(&line, &room, in)) > 0) {
		struct jit_str part = { line, size - (line[size - 1] == '\n') };

		line[part.size] = 0;
		if (joined == MAX_JOINED_LINES || starts_afresh(reader, part, &text)) {
			reader->not_understood++;
			text.size = joined = 0;
		}
		jit_buf__string(&text, part);
		err = text.failed ? -ENOMEM :
		      take_text(reader, (struct jit_str){ (char *)text.data, text.size - 1 });
		if (err == -EAGAIN) {
			text.data[text.size - 1] = '\n';
			joined++;
			err = 0;
		} else {
			text.size = joined = 0;
		}
	}
	reader->not_understood += joined > 0;
	free(line);
	jit_buf__free(&text);
	return err ?: end_sample(reader);
}

static int run_script(struct reader *reader, const struct jit_flame_source *source,
		      struct jit_diag *diag)
{
	/* perf's own inlining runs addr2line, which is slow, and only covers DWARF stacks. */
	const char *const argv[] = {
		jit_perf_program(), "script", "-i", source->path, "-F", JIT_SCRIPT_FIELDS,
		"--show-mmap-events", "--no-inline", "--max-stack=8192",
		source->force ? "--force" : NULL, NULL,
	};
	struct jit_child child;
	int err, status;

	err = jit_child__start(&child, argv, JIT_SPAWN_READ, diag);
	if (err)
		return err;
	err = take_lines(reader, child.out);
	if (err) {
		jit_child__stop(&child);
		return err;
	}
	status = jit_child__wait(&child);
	if (status)
		return jit_diag__error(diag, -EINVAL, "perf script could not read %s (status %d)",
				       source->path, status);
	return 0;
}

/* Without the list, images are still found by their paths; `perf script` reports any trouble. */
static void list_build_ids(const struct jit_flame_source *source, struct jit_buf *list)
{
	const char *const argv[] = {
		jit_perf_program(), "buildid-list", "--force", "-i", source->path, NULL,
	};
	struct jit_diag silent = { 0 };

	if (jit_run(argv, JIT_SPAWN_QUIET, list, &silent))
		jit_buf__free(list);
}

static void explain_gaps(const struct reader *reader, const char *path, struct jit_diag *diag)
{
	struct jit_buf room = { 0 };

	if (reader->not_understood)
		jit_diag__warn(diag, "%s: left out %" PRIu64 " part%s of perf script's output %s",
			       path, reader->not_understood, jit_plural(reader->not_understood),
			       "as not understood");
	if (reader->unnamed * 100 > reader->samples)
		jit_diag__warn(diag, "%" PRIu64 " of %" PRIu64 " sample%s %s -i %s' says why",
			       reader->unnamed, reader->samples, jit_plural(reader->samples),
			       "fell in JIT code that has no name; 'perf jit check",
			       strcmp(path, "-") ? jit_shell_word(&room, path) : "FILE");
	jit_buf__free(&room);
}

int jit_flame_tree__read(struct jit_flame_tree *tree, const struct jit_flame_source *source,
			 struct jit_diag *diag)
{
	struct reader reader = {
		.frames = { .tree = tree, .diag = diag, .inlines = source->inlines },
	};
	bool is_stdin = !strcmp(source->path, "-");
	struct jit_buf build_ids = { 0 };
	int err;

	if (!is_stdin && access(source->path, R_OK))
		return jit_diag__errno(diag, "cannot read %s", source->path);
	jit_diag__progress(diag, "samples read", 0, 0);
	if (!is_stdin && source->inlines)
		list_build_ids(source, &build_ids);
	reader.frames.build_ids = build_ids.size ? (const char *)build_ids.data : "";
	err = run_script(&reader, source, diag);
	if (!err)
		explain_gaps(&reader, source->path, diag);
	jit_flame_frames__free(&reader.frames);
	jit_array__free(&reader.stack.frames);
	jit_buf__free(&build_ids);
	return err ?: jit_flame_tree__order(tree);
}
