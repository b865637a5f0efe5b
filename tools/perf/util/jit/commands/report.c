// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <ctype.h>
#include <math.h>

#include "../views/report/report.h"
#include "selection.h"

#define EXIT_SLOWER 3
#define DEFAULT_TOP 8

static const char usage[] =
	"usage: perf jit report [OPTIONS]\n"
	"\n"
	"Says where the time went: by activity, by function, and by line.\n"
	"\n"
	"      --function NAME  show this function's lines, callers and callees\n"
	"      --source[=DIR:...]  with the text of its lines, from these folders (default: .)\n"
	"      --top N         list N functions; 0 lists all (default: 8)\n"
	"      --json          print JSON\n"
	"      --base FILE...  compare the time for one run with that in these recordings\n"
	"      --base-time FROM,TO  the span of the base, which by default is the input\n"
	"      --fail-above PERCENT  exit with 3 if the whole, or the function, got slower by more\n"
	JIT_SELECTION_USAGE;

struct options {
	struct jit_selection selection;
	struct jit_report_opts report;
	const char *source, *top, *limit;
	bool json;
};

/* strtod() would follow the locale that perf has set. */
static bool parse_percent(const char *text, double *percent)
{
	double unit = 1;

	if (!isdigit((unsigned char)*text))
		return false;
	for (*percent = 0; isdigit((unsigned char)*text); text++)
		*percent = *percent * 10 + (*text - '0');
	for (text += *text == '.'; isdigit((unsigned char)*text); text++) {
		unit /= 10;
		*percent += (*text - '0') * unit;
	}
	return !*text || !strcmp(text, "%");
}

static bool parse_top(const char *text, uint32_t *top)
{
	char *end;
	unsigned long long count = strtoull(text, &end, 10);

	*top = count && count < UINT32_MAX ? count : UINT32_MAX;
	return isdigit((unsigned char)*text) && !*end;
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct options *options, int argc, char **argv, struct jit_diag *diag)
{
	struct jit_selection *selection = &options->selection;
	const struct jit_option table[] = {
		{ "function", .text = &options->report.function },
		{ "source", .text = &options->source, .bare = JIT_SOURCE_FOLDERS },
		{ "top", .text = &options->top },
		{ "json", .flag = &options->json },
		{ "base", .words = &selection->bases, .takes_more = true },
		{ "base-time", .text = &selection->base_times },
		{ "fail-above", .text = &options->limit },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, table, NULL };
	int status = jit_selection__parse(selection, &syntax, argc, argv, diag);

	if (status != JIT_GO_ON)
		return status;
	jit_selection__want_lines(selection);
	selection->finish.plain_names = true;
	options->report.has_limit = options->limit;
	if (options->top && !parse_top(options->top, &options->report.top))
		return jit_args__refuse(diag, argv[0], "'%s' is not a count", options->top);
	if (options->limit && !parse_percent(options->limit, &options->report.limit))
		return jit_args__refuse(diag, argv[0], "'%s' is not a percentage", options->limit);
	if (options->limit && !selection->bases.list.count)
		return jit_args__refuse(diag, argv[0], "--fail-above goes with --base");
	if (options->source && !options->report.function)
		return jit_args__refuse(diag, argv[0], "--source goes with --function");
	if (options->report.function && !*options->report.function)
		return jit_args__refuse(diag, argv[0], "a value must follow --function");
	return JIT_GO_ON;
}

static void say_verdict(const struct jit_report *report, struct jit_diag *diag)
{
	const struct jit_change *judged = jit_report__judged(report);
	const char *subject = report->opts.function ?
			      jit_dataset__label(report->data, report->chosen.key).data : "the whole";
	double percent = jit_change__percent(judged);

	if (!report->is_over_limit && percent > report->opts.limit)
		jit_diag__warn(diag, "too-noisy",
			       "%s got slower by more than %g%%, but within the noise; "
			       "record more runs, or longer ones", subject, report->opts.limit);
	else if (!report->is_over_limit)
		jit_diag__say(diag, "%s did not get slower by more than %g%%", subject,
			      report->opts.limit);
	else if (!isfinite(percent))
		jit_diag__error(diag, 0, "%s has no time in the base", subject);
	else if (report->opts.function || report->culprit == JIT_NONE)
		jit_diag__error(diag, 0, "%s got %.1f%% slower, which is above %g%%", subject, percent,
				report->opts.limit);
	else
		jit_diag__error(diag, 0, "%s got %.1f%% slower, which is above %g%%; %s grew most",
				subject, percent, report->opts.limit,
				jit_dataset__label(report->data, report->culprit).data);
}

static int print(const struct jit_report *report, bool json, struct jit_source_finder *finder,
		 struct jit_diag *diag)
{
	struct jit_buf text = { 0 };
	int err = json ? jit_report__write_json(report, finder, &text) :
			 jit_report__write_text(report, finder, &text);

	if (!err && (fwrite(text.data, 1, text.size, stdout) != text.size || fflush(stdout)))
		err = jit_diag__errno(diag, "cannot write to standard output");
	jit_buf__free(&text);
	if (err)
		return err;
	jit_source_finder__conclude(finder);
	if (report->opts.has_limit)
		say_verdict(report, diag);
	return 0;
}

static int run(struct options *options, struct jit_diag *diag)
{
	struct jit_source_finder finder;
	struct jit_report report = { 0 };
	int err = jit_source_finder__init(&finder, options->source, diag);
	int status;

	if (!err)
		err = jit_selection__read(&options->selection, diag);
	options->report.event = options->selection.event;
	if (!err)
		err = jit_report__build(&report, &options->selection.data, &options->report, diag);
	if (!err)
		err = print(&report, options->json, &finder, diag);
	status = report.is_over_limit ? EXIT_SLOWER : EXIT_SUCCESS;
	jit_report__free(&report);
	jit_source_finder__free(&finder);
	return jit_diag__conclude(diag, err) ? EXIT_FAILURE : status;
}

int jit_cmd__report(int argc, char **argv)
{
	struct options options = { .report.top = DEFAULT_TOP };
	struct jit_diag diag = { .out = stderr };
	int status = parse(&options, argc, argv, &diag);

	if (status == JIT_GO_ON)
		status = run(&options, &diag);
	jit_selection__free(&options.selection);
	return status;
}
