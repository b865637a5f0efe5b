// SPDX-License-Identifier: GPL-2.0
#include "check.h"

#include "../views/check/advice.h"
#include "../views/check/print.h"
#include "../views/check/survey.h"
#include "args.h"

static const char usage[] =
	"usage: perf jit check [OPTIONS]\n"
	"\n"
	"Explains why samples lack names, lines or callers, and what to do about it.\n"
	"\n"
	"  -i, --input FILE       the recording (default: perf.data)\n"
	"      --json             print the report as JSON\n"
	"  -a, --all              also show small processes, and every warning\n"
	"      --jit-search DIR   look in DIR first for dumps, maps and programs; may be repeated\n"
	"  -f, --force            use files whoever owns them\n"
	"  -h, --help             show this text\n";

struct warning {
	const char *id;
	uint32_t text;
};

struct command {
	struct jit_profile_opts opts;
	bool json, all;
	struct jit_diag diag;
	struct jit_check_report report;
	JIT_ARRAY(struct warning) warnings;
};

/* Warnings belong in the report. Only a failure is said at once. */
static void take_message(struct jit_diag *from, enum jit_level level, const char *id,
			 const char *text)
{
	struct command *command = from->context;
	struct warning warning = { .id = id };

	if (level == JIT_LEVEL_ERROR)
		jit_diag__send(&command->diag, level, id, text);
	if (level != JIT_LEVEL_WARNING)
		return;
	warning.text = jit_check_report__text(&command->report, jit_str(text));
	if (jit_array__push(&command->warnings, warning))
		command->report.failed = true;
}

/* Once a recording has images, its dumps and maps may rightly be gone, or be a later run's. */
static void keep_warnings(struct command *command)
{
	struct jit_check_report *report = &command->report;

	jit_array__for_each(warning, &command->warnings) {
		struct jit_str id = jit_str(warning->id);
		bool is_of_log = jit_str__starts(id, "dump-") || jit_str__starts(id, "map-");

		if (!(report->injected && is_of_log) &&
		    jit_array__push(&report->warnings, warning->text))
			report->failed = true;
	}
}

static int print_report(struct command *command, const struct jit_profile *profile)
{
	struct jit_check_report *report = &command->report;
	struct jit_buf text = { 0 }, path = { 0 }, images = { 0 };
	int err;

	report->path = command->opts.input.input;
	report->path_word = jit_shell_word(&path, report->path);
	report->images_word = jit_shell_word(&images, profile->walker.locations.dsos.own_images);
	keep_warnings(command);
	jit_check_report__order(report);
	jit_check_report__advise(report);
	if (command->json)
		jit_check_report__json(report, &text);
	else
		jit_check_report__print(report, command->all, &text);
	err = report->failed || text.failed ? -ENOMEM : 0;
	if (!err)
		fwrite(text.data, 1, text.size, stdout);
	jit_buf__free(&text);
	jit_buf__free(&path);
	jit_buf__free(&images);
	return err;
}

static int check(struct command *command)
{
	struct jit_diag reading = { .out = stderr, .sink = take_message, .context = command };
	struct jit_profile profile;
	int err = jit_profile__read(&profile, &command->opts, &reading);

	/* The progress line must be gone before anything is printed. */
	jit_diag__conclude(&reading, 0);
	if (!err)
		err = jit_check_report__describe(&command->report, &profile);
	if (!err)
		err = jit_check_report__survey(&command->report, &profile);
	if (!err)
		err = print_report(command, &profile);
	jit_profile__free(&profile);
	return err;
}

int jit_cmd__check(int argc, char **argv)
{
	struct command command = {
		.opts.input.input = "perf.data",
		.opts.wanted.of_jit = JIT_WANT_LINES | JIT_WANT_INLINES,
		.opts.wanted.of_native = JIT_WANT_LINES,
		.diag.out = stderr,
	};
	struct jit_words search_dirs = { 0 };
	const struct jit_option options[] = {
		{ "input", 'i', .text = &command.opts.input.input },
		{ "json", .flag = &command.json },
		{ "all", 'a', .flag = &command.all },
		{ "jit-search", .words = &search_dirs },
		{ "force", 'f', .flag = &command.opts.input.force },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, options, NULL };
	int status = jit_args__parse(&syntax, argc, argv, &command.diag);

	command.opts.input.search_dirs = search_dirs.list.at;
	command.opts.input.nr_search_dirs = search_dirs.list.count;
	if (status == JIT_GO_ON)
		status = jit_diag__conclude(&command.diag, check(&command)) ? EXIT_FAILURE : 0;
	jit_check_report__free(&command.report);
	jit_array__free(&command.warnings);
	jit_array__free(&search_dirs.list);
	return status;
}
