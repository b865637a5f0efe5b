// SPDX-License-Identifier: GPL-2.0
#include "check.h"

#include "advice.h"
#include "demangle.h"
#include "print.h"
#include "survey.h"
#include "../args.h"
#include "../scratch.h"

static const char usage[] =
	"usage: perf jit check [OPTIONS]\n"
	"\n"
	"Explains why samples lack names, lines or callers, and what to do about it.\n"
	"\n"
	"  -i, --input FILE       the recording (default: perf.data)\n"
	"      --json             print the report as JSON\n"
	"  -a, --all              also show small processes that run no JIT code\n"
	"      --jit-search DIR   look in DIR first for dumps and maps; may be repeated\n"
	"  -f, --force            use files whoever owns them\n"
	"  -h, --help             show this text\n";

struct command {
	struct jit_inject_opts opts;
	bool json, all;
	struct jit_diag diag;
	struct jit_check_report report;
};

/* What the engine says, kept back until we know whether it belongs in the report. */
struct transcript {
	struct jit_diag diag;
	char *text;
	size_t size;
};

static int begin_transcript(struct transcript *transcript)
{
	*transcript = (struct transcript){ .diag.verbosity = -1 };
	transcript->diag.out = open_memstream(&transcript->text, &transcript->size);
	return transcript->diag.out ? 0 : -ENOMEM;
}

/* After a failure all of it is shown. Otherwise, with @keep, its lines become warnings. */
static void end_transcript(struct command *command, struct transcript *transcript, int err,
			   bool keep)
{
	static const char prefix[] = "perf-jit: warning: ";
	struct jit_check_report *report = &command->report;
	char *rest, *line;

	if (transcript->diag.out)
		fclose(transcript->diag.out);
	if (err && transcript->text) {
		fputs(transcript->text, stderr);
		command->diag.errors += transcript->diag.errors;
	}
	rest = !err && keep ? transcript->text : NULL;
	while ((line = strsep(&rest, "\n"))) {
		if (jit_str__starts(jit_str(line), prefix) &&
		    jit_array__push(&report->warnings,
				    jit_check_report__text(report, jit_str(line + strlen(prefix)))))
			report->failed = true;
	}
	free(transcript->text);
}

static int survey_copy_in(struct command *command, const struct jit_scratch *scratch)
{
	struct jit_inject_opts opts = command->opts;
	char copy[PATH_MAX], cache[PATH_MAX];
	struct jit_analysis analysis = { 0 };
	struct transcript transcript;
	int err;

	if (!jit_path(copy, "%s/perf.data", scratch->path) ||
	    !jit_path(cache, "%s/cache", scratch->path))
		return jit_diag__errno(&command->diag, "cannot use %s", scratch->path);
	opts.output = copy;
	opts.buildid_dir = cache;
	err = begin_transcript(&transcript) ?: jit_inject(&opts, &transcript.diag);
	opts.input = copy;
	err = err ?: jit_analysis__load(&analysis, &opts, &transcript.diag);
	end_transcript(command, &transcript, err, false);
	err = err ?: jit_check_report__survey(&command->report, &analysis, &command->diag);
	jit_analysis__free(&analysis);
	return err;
}

/* Surveys an injected copy, so that the figures are those of the images that perf would get. */
static int survey_copy(struct command *command)
{
	struct jit_scratch scratch;
	int err = jit_scratch__create(&scratch, &command->diag);

	if (err)
		return err;
	err = survey_copy_in(command, &scratch);
	jit_scratch__remove(&scratch);
	return err;
}

static int fill_report(struct command *command)
{
	struct jit_check_report *report = &command->report;
	struct jit_analysis analysis = { 0 };
	struct transcript transcript;
	bool needs_copy;
	int err;

	jit_diag__progress(&command->diag, "reading", 0, 0);
	err = begin_transcript(&transcript) ?:
	      jit_analysis__load(&analysis, &command->opts, &transcript.diag) ?:
	      jit_check_report__describe(report, &analysis);
	/* Once there are images, the dumps are rightly gone. */
	end_transcript(command, &transcript, err, !report->injected);
	needs_copy =
		!report->injected && (analysis.sources.dumps.count || analysis.sources.maps.count);
	if (!err && !needs_copy)
		err = jit_check_report__survey(report, &analysis, &command->diag);
	jit_analysis__free(&analysis);
	if (!err && needs_copy) {
		jit_diag__progress(&command->diag, "injecting a copy", 0, 1);
		err = survey_copy(command);
	}
	return err;
}

static int check(struct command *command)
{
	struct jit_check_report *report = &command->report;
	struct jit_buf text = { 0 };
	struct stat input;
	int err;

	report->path = command->opts.input;
	if (!strcmp(report->path, "-") || (!stat(report->path, &input) && S_ISFIFO(input.st_mode)))
		return jit_diag__error(&command->diag, -ESPIPE, "%s can only be read once; %s",
				       report->path, "save it to a file first");
	err = jit_diag__conclude(&command->diag, fill_report(command));
	if (err)
		return err;
	jit_check_report__order(report);
	jit_check_report__demangle(report);
	jit_check_report__advise(report);
	if (command->json)
		jit_check_report__json(report, &text);
	else
		jit_check_report__print(report, command->all, &text);
	err = report->failed || text.failed ? -ENOMEM : 0;
	if (!err)
		fwrite(text.data, 1, text.size, stdout);
	jit_buf__free(&text);
	return err;
}

int jit_cmd__check(int argc, char **argv)
{
	struct command command = { .opts.input = "perf.data", .diag.out = stderr };
	struct jit_words search_dirs = { 0 };
	const struct jit_option options[] = {
		{ "input", 'i', .text = &command.opts.input },
		{ "json", .flag = &command.json },
		{ "all", 'a', .flag = &command.all },
		{ "jit-search", .words = &search_dirs },
		{ "force", 'f', .flag = &command.opts.force },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, options, NULL };
	int status = jit_args__parse(&syntax, argc, argv, &command.diag);

	command.opts.search_dirs = search_dirs.list.at;
	command.opts.nr_search_dirs = search_dirs.list.count;
	if (status == JIT_GO_ON)
		status = jit_diag__conclude(&command.diag, check(&command)) ? EXIT_FAILURE : 0;
	jit_check_report__free(&command.report);
	jit_array__free(&search_dirs.list);
	return status;
}
