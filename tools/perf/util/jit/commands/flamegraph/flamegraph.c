// SPDX-License-Identifier: GPL-2.0
#include "flamegraph.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../base/draft.h"
#include "../args.h"
#include "read.h"
#include "write.h"

static const char usage[] =
	"usage: perf jit flamegraph [OPTIONS]\n"
	"\n"
	"Draws a recording as one HTML page for a browser.\n"
	"\n"
	"  -i, --input FILE    the recording (default: perf.data)\n"
	"  -o, --output FILE   where to write; - is standard output (default: flamegraph.html)\n"
	"  -e, --event NAME    the event to draw (default: the one with the most samples)\n"
	"      --title TEXT    the page's heading (default: the recording's name)\n"
	"      --folded        print collapsed stacks instead of a page\n"
	"      --annotate      with --folded, mark each frame's kind\n"
	"      --no-inline     leave inlined frames out\n"
	"  -f, --force         read a recording that another user owns\n"
	"  -q, --quiet         show no summary or progress\n"
	"  -h, --help          show this text\n";

struct options {
	struct jit_flame_source source;
	const char *output, *event, *title;
	bool folded, annotate;
};

/* Other flame graphs are SVG files, and no viewer opens a page that is named like a picture. */
static bool is_named_like_picture(const char *path)
{
	static const char *const endings[] = { ".svg", ".png", ".jpg", ".pdf" };

	for (size_t i = 0; i < JIT_COUNT(endings); i++) {
		if (!strcasecmp(strrchr(path, '.') ?: "", endings[i]))
			return true;
	}
	return false;
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct options *options, int argc, char **argv, struct jit_diag *diag)
{
	bool no_inline = false;
	const struct jit_option table[] = {
		{ "input", 'i', .text = &options->source.path },
		{ "output", 'o', .text = &options->output },
		{ "event", 'e', .text = &options->event },
		{ "title", .text = &options->title },
		{ "folded", .flag = &options->folded },
		{ "annotate", .flag = &options->annotate },
		{ "no-inline", .flag = &no_inline },
		{ "force", 'f', .flag = &options->source.force },
		{ "quiet", 'q', .level = &diag->verbosity, .to = -1 },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, table, NULL };
	int status = jit_args__parse(&syntax, argc, argv, diag);

	options->source.inlines = !no_inline;
	options->output = options->output ?: options->folded ? "-" : "flamegraph.html";
	if (status != JIT_GO_ON)
		return status;
	if (options->annotate && !options->folded)
		return jit_args__refuse(diag, argv[0], "--annotate goes with --folded");
	if (!options->folded && is_named_like_picture(options->output))
		return jit_args__refuse(diag, argv[0], "%s would hold an HTML page; %s",
					options->output,
					"name it .html, or pipe --folded to flamegraph.pl");
	return JIT_GO_ON;
}

static const char *event_name(const struct jit_flame_tree *tree,
			      const struct jit_flame_event *event)
{
	return jit_intern__text(&tree->names, tree->nodes.at[event->node].name).data;
}

static uint64_t event_samples(const struct jit_flame_tree *tree,
			      const struct jit_flame_event *event)
{
	return jit_flame_node__total(&tree->nodes.at[event->node]);
}

/* "cycles" also finds "cycles:u" and "cycles/period=1000/". */
static bool is_named(const char *name, const char *wanted)
{
	return !strncmp(name, wanted, strlen(wanted)) && strchr(":/", name[strlen(wanted)]);
}

/* Samples of different events do not add up, so a graph shows one. NULL is a reported error. */
static const struct jit_flame_event *choose_event(const struct jit_flame_tree *tree,
						  const struct options *options,
						  struct jit_diag *diag)
{
	const struct jit_flame_event *best = NULL;

	jit_array__for_each(event, &tree->events) {
		if (options->event && !strcmp(event_name(tree, event), options->event))
			return event;
		if ((!options->event || is_named(event_name(tree, event), options->event)) &&
		    (!best || event_samples(tree, event) > event_samples(tree, best)))
			best = event;
	}
	if (!best)
		jit_diag__error(diag, -ENODATA, "%s has no samples%s%s", options->source.path,
				options->event ? " of " : "", options->event ?: "");
	jit_array__for_each(event, &tree->events) {
		uint64_t samples = event_samples(tree, event);

		if (!best || (!options->event && event != best))
			jit_diag__say(diag, "-e %s draws the %" PRIu64 " sample%s of that event",
				      event_name(tree, event), samples, jit_plural(samples));
	}
	return best;
}

/* A file appears whole or not at all; links, devices and pipes are written through. */
static FILE *open_output(const char *path, struct jit_draft *draft)
{
	char folder[PATH_MAX];
	struct stat st;

	if (!strcmp(path, "-"))
		return fdopen(dup(STDOUT_FILENO), "w");
	if (!lstat(path, &st) && !S_ISREG(st.st_mode))
		return fopen(path, "w");
	if (!jit_path__folder(folder, path) || jit_draft__open(draft, folder, 0666))
		return NULL;
	return fdopen(dup(draft->fd), "w");
}

/* A recording that is a folder may be named with a slash at its end. */
static const char *default_title(const char *path)
{
	struct jit_str name = jit_path__name(jit_str(path));

	return name.size ? name.data : path;
}

static int write_graph(const struct jit_flame_tree *tree, const struct jit_flame_event *event,
		       const struct options *options, struct jit_diag *diag)
{
	const char *title = options->title ?: default_title(options->source.path);
	bool is_stdout = !strcmp(options->output, "-"), failed = true;
	uint64_t samples = event_samples(tree, event);
	struct jit_draft draft = { .fd = -1 };
	FILE *out = open_output(options->output, &draft);
	int err = 0;

	if (out) {
		if (options->folded)
			err = jit_flame_tree__write_folded(tree, event, options->annotate, out);
		else
			err = jit_flame_tree__write_page(tree, event, title, out);
		failed = ferror(out);
		failed |= fclose(out) != 0;
	}
	if (failed || (!err && draft.fd >= 0 && jit_draft__replace(&draft, options->output)))
		err = jit_diag__errno(diag, "cannot write %s",
				      is_stdout ? "to standard output" : options->output);
	jit_draft__close(&draft);
	if (!err && !is_stdout)
		jit_diag__say(diag, "wrote %s: %" PRIu64 " sample%s of %s", options->output,
			      samples, jit_plural(samples), event_name(tree, event));
	return err;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static int draw(const struct options *options, struct jit_diag *diag)
{
	const struct jit_flame_event *event;
	struct jit_flame_tree tree = { 0 };
	int err;

	if (is_same_file(options->source.path, options->output))
		return jit_diag__error(diag, -EINVAL, "%s is the recording; choose another output",
				       options->output);
	err = jit_flame_tree__read(&tree, &options->source, diag);
	/* The progress line must be gone before anything is printed. */
	if (!jit_diag__conclude(diag, err)) {
		event = choose_event(&tree, options, diag);
		err = event ? write_graph(&tree, event, options, diag) : -ENODATA;
	}
	jit_flame_tree__free(&tree);
	return err;
}

int jit_cmd__flamegraph(int argc, char **argv)
{
	struct options options = { .source.path = "perf.data" };
	struct jit_diag diag = { .out = stderr };
	int status = parse(&options, argc, argv, &diag);

	if (status != JIT_GO_ON)
		return status;
	return jit_diag__conclude(&diag, draw(&options, &diag)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
