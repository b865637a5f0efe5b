// SPDX-License-Identifier: GPL-2.0
#include "export.h"

#include <unistd.h>

#include "../base/gzip.h"
#include "../views/firefox.h"
#include "../views/jsonl.h"
#include "../views/pprof.h"
#include "output.h"
#include "selection.h"

static const char usage[] =
	"usage: perf jit export -o FILE [OPTIONS]\n"
	"\n"
	"Writes a recording, with all its names, in another tool's format.\n"
	"\n"
	"  -o, --output FILE   where to write; - is standard output\n"
	"      --format NAME   pprof (.pb.gz, .pprof), speedscope (.speedscope.pb.gz), firefox\n"
	"                      (.json, .json.gz) or jsonl (.jsonl); by default, the ending says\n"
	"      --label KEY=VALUE  label every sample, except for firefox; may be repeated\n"
	JIT_SELECTION_USAGE;

static const struct format {
	const char *name;
	const char *endings[2];
	int (*write)(const struct jit_dataset *data, uint32_t event, struct jit_buf *out);
	bool is_packed;		/* always; otherwise if its file ends in .gz */
	bool has_timeline;	/* and no labels */
	bool has_rows;
} formats[] = {
	{ "speedscope", { ".speedscope.pb.gz", ".speedscope.pprof" }, jit_pprof__write_flat,
	  .is_packed = true },
	{ "pprof", { ".pb.gz", ".pprof" }, jit_pprof__write, .is_packed = true },
	{ "firefox", { ".json", ".json.gz" }, jit_firefox__write, .has_timeline = true },
	{ "jsonl", { ".jsonl", ".jsonl.gz" }, jit_jsonl__write, .has_rows = true },
};

struct options {
	struct jit_selection selection;
	const char *output, *format_name;
	struct jit_words labels;
	const struct format *format;
};

/* By its @name or, if that is NULL, by the ending of @path. */
static const struct format *find_format(const char *name, const char *path)
{
	for (const struct format *it = formats; it < formats + JIT_COUNT(formats); it++) {
		if (name ? !strcmp(name, it->name) : jit_str__ends(jit_str(path), it->endings[0]) ||
						     jit_str__ends(jit_str(path), it->endings[1]))
			return it;
	}
	return NULL;
}

bool jit_export__has_ending(const char *path)
{
	return find_format(NULL, path);
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct options *options, int argc, char **argv, struct jit_diag *diag)
{
	struct jit_selection *selection = &options->selection;
	const struct jit_option table[] = {
		{ "output", 'o', .text = &options->output },
		{ "format", .text = &options->format_name },
		{ "label", .words = &options->labels },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, table, NULL };
	int status = jit_selection__parse(selection, &syntax, argc, argv, diag);

	if (status != JIT_GO_ON)
		return status;
	if (!options->output)
		return jit_args__refuse(diag, argv[0], "name a file with -o, such as cpu.pb.gz");
	options->format = find_format(options->format_name, options->output);
	if (!options->format && options->format_name)
		return jit_args__refuse(diag, argv[0], "no format is called '%s'", options->format_name);
	if (!options->format)
		return jit_args__refuse(diag, argv[0], "%s has no ending that names a format; %s",
					options->output, "end it in .pb.gz or .json, or give --format");
	if (options->format->is_packed && !strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return jit_args__refuse(diag, argv[0], "%s is not for a terminal", options->format->name);
	if (options->labels.list.count && options->format->has_timeline)
		return jit_args__refuse(diag, argv[0], "%s has no place for --label",
					options->format->name);
	jit_array__for_each(label, &options->labels.list) {
		if (jit_label__check(*label))
			return jit_args__refuse(diag, argv[0], "'%s' cannot be a label: %s", *label,
						jit_label__check(*label));
	}
	selection->keep_labels = !options->format->has_timeline;
	selection->as_rows = options->format->has_rows;
	jit_selection__want_lines(selection);
	selection->profile.keep_samples = true;
	selection->profile.slice_times = !options->format->has_timeline;
	return JIT_GO_ON;
}

static int add_labels(struct jit_dataset *data, const struct jit_words *labels)
{
	int err = labels->failed ? -ENOMEM : 0;

	jit_array__for_each(label, &labels->list) {
		struct jit_str key = { *label, strcspn(*label, "=") };

		for (uint32_t run = 0; run < data->runs.count && !err; run++)
			err = jit_dataset__add_label(data, run, key, jit_str(*label + key.size + 1));
	}
	return err;
}

static int write_export(const struct options *options, FILE *out, struct jit_diag *diag)
{
	struct jit_buf bytes = { 0 };
	int err = options->format->write(&options->selection.data, options->selection.event, &bytes);

	if (!err && (options->format->is_packed || jit_str__ends(jit_str(options->output), ".gz")))
		err = jit_gzip__write(&bytes, out, diag);
	else if (!err && bytes.size)
		fwrite(bytes.data, 1, bytes.size, out);
	jit_buf__free(&bytes);
	return err;
}

static int run(struct options *options, struct jit_diag *diag)
{
	struct jit_output output;
	int err = jit_output__check(options->output, diag);

	if (!err)
		err = jit_selection__read(&options->selection, diag);
	if (!err)
		err = add_labels(&options->selection.data, &options->labels);
	if (!err)
		err = jit_output__open(&output, options->output, diag);
	if (!err)
		err = jit_output__close(&output, write_export(options, output.file, diag), diag);
	if (!err)
		jit_selection__say_written(&options->selection, options->output, diag);
	return err;
}

int jit_cmd__export(int argc, char **argv)
{
	struct options options = { 0 };
	struct jit_diag diag = { .out = stderr };
	int status = parse(&options, argc, argv, &diag);

	if (status == JIT_GO_ON)
		status = jit_diag__conclude(&diag, run(&options, &diag)) ? EXIT_FAILURE : EXIT_SUCCESS;
	jit_selection__free(&options.selection);
	jit_array__free(&options.labels.list);
	return status;
}
