// SPDX-License-Identifier: GPL-2.0
#include "flamegraph.h"

#include "../views/folded.h"
#include "../views/page/page.h"
#include "export.h"
#include "output.h"
#include "selection.h"

static const char usage[] =
	"usage: perf jit flamegraph [OPTIONS]\n"
	"\n"
	"Draws a recording as one HTML page for a browser.\n"
	"\n"
	"  -o, --output FILE   where to write; - is standard output (default: flamegraph.html)\n"
	"      --title TEXT    the page's heading (default: the recording's name)\n"
	"      --source[=DIR:...]  put source text in the page, from these folders (default: .)\n"
	"      --base FILE...  colour and rank by the change from these recordings\n"
	"      --base-time FROM,TO  the span of the base, which by default is the input\n"
	"      --folded        print collapsed stacks instead of a page\n"
	"      --annotate      with --folded, mark each frame's kind\n"
	JIT_SELECTION_USAGE;

struct options {
	struct jit_selection selection;
	const char *output, *title, *source;
	bool folded, annotate;
};

/* Other flame graphs are SVG files, and no viewer opens a page that is named like a picture. */
static bool is_named_like_picture(const char *path)
{
	static const char *const endings[] = { ".svg", ".png", ".jpg", ".pdf" };
	const char *ending = strrchr(path, '.');

	for (size_t i = 0; ending && i < JIT_COUNT(endings); i++) {
		if (!strcasecmp(ending, endings[i]))
			return true;
	}
	return false;
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct options *options, int argc, char **argv, struct jit_diag *diag)
{
	struct jit_selection *selection = &options->selection;
	const struct jit_option table[] = {
		{ "output", 'o', .text = &options->output },
		{ "title", .text = &options->title },
		{ "source", .text = &options->source, .bare = JIT_SOURCE_FOLDERS },
		{ "base", .words = &selection->bases, .takes_more = true },
		{ "base-time", .text = &selection->base_times },
		{ "folded", .flag = &options->folded },
		{ "annotate", .flag = &options->annotate },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, table, NULL };
	int status = jit_selection__parse(selection, &syntax, argc, argv, diag);

	if (status != JIT_GO_ON)
		return status;
	if (!options->output)
		options->output = options->folded ? "-" : "flamegraph.html";
	if (!options->folded) {
		jit_selection__want_lines(selection);
		selection->profile.keep_samples = true;
		selection->profile.slice_times = true;
		selection->finish.plain_names = true;
	}
	if (options->folded && (options->source || selection->bases.list.count))
		return jit_args__refuse(diag, argv[0], "--folded has no place for %s",
					options->source ? "--source" : "--base");
	if (options->annotate && !options->folded)
		return jit_args__refuse(diag, argv[0], "--annotate goes with --folded");
	if (!options->folded && is_named_like_picture(options->output))
		return jit_args__refuse(diag, argv[0], "%s would hold an HTML page; %s",
					options->output,
					"name it .html, or pipe --folded to flamegraph.pl");
	if (jit_export__has_ending(options->output))
		return jit_args__refuse(diag, argv[0], "%s is named like an export; %s",
					options->output, "`perf jit export -o` writes that format");
	return JIT_GO_ON;
}

/* A recording that is a folder may be named with a slash at its end. */
static const char *default_title(const char *path)
{
	struct jit_str name = jit_path__name(jit_str(path));

	return name.size ? name.data : path;
}

static int write_graph(struct options *options, struct jit_source_finder *finder, FILE *out)
{
	struct jit_selection *selection = &options->selection;
	const struct jit_page_opts page = {
		.title = options->title ? options->title : default_title(selection->inputs.list.at[0]),
		.event = selection->event, .finder = finder,
	};
	struct jit_tree tree;
	int err;

	if (!options->folded)
		return jit_page__write(&selection->data, &page, out);
	err = jit_tree__build(&tree, &selection->data, selection->event);
	if (!err)
		err = jit_tree__write_folded(&tree, options->annotate, out);
	jit_tree__free(&tree);
	return err;
}

static int draw(struct options *options, struct jit_diag *diag)
{
	struct jit_source_finder finder;
	struct jit_output output;
	int err = jit_source_finder__init(&finder, options->source, diag);

	if (!err)
		err = jit_output__check(options->output, diag);
	if (!err)
		err = jit_selection__read(&options->selection, diag);
	if (!err)
		err = jit_output__open(&output, options->output, diag);
	if (!err)
		err = jit_output__close(&output, write_graph(options, &finder, output.file), diag);
	if (!err) {
		jit_source_finder__conclude(&finder);
		jit_selection__say_written(&options->selection, options->output, diag);
	}
	jit_source_finder__free(&finder);
	return err;
}

int jit_cmd__flamegraph(int argc, char **argv)
{
	struct options options = { 0 };
	struct jit_diag diag = { .out = stderr };
	int status = parse(&options, argc, argv, &diag);

	if (status == JIT_GO_ON)
		status = jit_diag__conclude(&diag, draw(&options, &diag)) ? EXIT_FAILURE :
									    EXIT_SUCCESS;
	jit_selection__free(&options.selection);
	return status;
}
