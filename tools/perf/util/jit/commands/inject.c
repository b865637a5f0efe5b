// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <unistd.h>

#include "../base/heap.h"
#include "../base/spawn.h"
#include "args.h"
#include "then-perf.h"

static const char usage[] =
	"usage: perf-jit inject [OPTIONS] -i INPUT -o OUTPUT\n"
	"\n"
	"Copy a recording, adding the names, lines and unwinding tables of its JIT code.\n"
	"\n"
	"  -i, --input FILE       the recording (default: -, standard input)\n"
	"  -o, --output FILE      the copy (default: -, standard output)\n"
	"      --jit-all          put all code in the images, sampled or not\n"
	"      --jit-images DIR   write the images to DIR instead of OUTPUT.jit\n"
	"      --jit-no-source-maps  keep the names and lines of generated JavaScript\n"
	"      --jit-per-function write a jitted-PID-INDEX.so for each load, beside the dump\n"
	"      --jit-search DIR   look in DIR first for dumps and maps; may be repeated\n"
	"      --jit-stacks       resolve each stack, with interpreted and inlined frames\n"
	"  -f, --force            use files whoever owns them\n"
	"  -v, --verbose          say more\n"
	"  -q, --quiet            print only warnings and errors\n"
	"  -j, --jit              accepted for perf inject's sake; always on\n"
	"  -h, --help             show this text\n"
	"\n"
	"With any other option of perf inject (-b, -s, --itrace...), perf inject then runs on the\n"
	"result. The variable PERF chooses that perf.\n";

struct command {
	struct jit_inject_opts opts;
	struct jit_diag diag;
	struct jit_words search_dirs;
	struct jit_forwarding to_perf;
};

/* Newer perfs have options that we don't list. Asking refuses a typing error before any work. */
static bool perf_has_option(struct jit_str name)
{
	const char *const argv[] = { jit_perf_program(), "inject", "--list-opts", NULL };
	struct jit_diag silent = { 0 };
	struct jit_buf list = { 0 };
	bool found;

	/* perf lists them with the status of a usage error. */
	jit_run(argv, JIT_SPAWN_QUIET, &list, &silent);
	found = list.data && memmem(list.data, list.size, name.data, name.size);
	jit_buf__free(&list);
	return found;
}

static bool changes_input(const struct jit_buf *words)
{
	static const char option[] = "--vm-time-correlation";

	return words->data && memmem(words->data, words->size, option, strlen(option));
}

static int parse(struct command *command, int argc, char **argv)
{
	struct jit_inject_opts *opts = &command->opts;
	struct jit_diag *diag = &command->diag;
	const struct jit_option options[] = {
		{ "input", 'i', .text = &opts->input },
		{ "output", 'o', .text = &opts->output },
		{ "jit", .letter = 'j' },
		{ "jit-all", .flag = &opts->all },
		{ "jit-images", .text = &opts->images_dir },
		{ "jit-no-source-maps", .flag = &opts->no_source_maps },
		{ "jit-per-function", .flag = &opts->per_function },
		{ "jit-search", .words = &command->search_dirs },
		{ "jit-stacks", .flag = &opts->stacks },
		{ "force", 'f', .flag = &opts->force },
		{ "verbose", 'v', .level = &diag->verbosity, .to = 1 },
		{ "quiet", 'q', .level = &diag->verbosity, .to = -1 },

		/* Those of perf 6.12, which need no asking. */
		{ "build-ids", 'b', .forward = JIT_FORWARD_FLAG },
		{ "mmap2-buildids", 'B', .forward = JIT_FORWARD_FLAG },
		{ "sched-stat", 's', .forward = JIT_FORWARD_FLAG },
		{ "vmlinux", 'k', .forward = JIT_FORWARD_VALUE },
		{ "buildid-all", .forward = JIT_FORWARD_FLAG },
		{ "guest-data", .forward = JIT_FORWARD_OPTIONAL_VALUE },
		{ "guestmount", .forward = JIT_FORWARD_VALUE },
		{ "ignore-vmlinux", .forward = JIT_FORWARD_FLAG },
		{ "itrace", .forward = JIT_FORWARD_OPTIONAL_VALUE },
		{ "kallsyms", .forward = JIT_FORWARD_VALUE },
		{ "known-build-ids", .forward = JIT_FORWARD_VALUE },
		{ "mmap2-buildid-all", .forward = JIT_FORWARD_FLAG },
		{ "strip", .forward = JIT_FORWARD_FLAG },
		{ "vm-time-correlation", .forward = JIT_FORWARD_OPTIONAL_VALUE },
		{ .name = NULL },
	};
	const struct jit_syntax syntax = { usage, options, NULL };
	int status = jit_args__parse_forwarding(&syntax, &command->to_perf, argc, argv, diag);

	if (status != JIT_GO_ON)
		return status;
	if (changes_input(&command->to_perf.words))
		return jit_args__refuse(diag, "inject",
					"--vm-time-correlation changes the input, so run it on its own");
	if (!strcmp(opts->input, "-") && isatty(STDIN_FILENO))
		return jit_args__refuse(diag, "inject", "name the recording with -i");
	if (!strcmp(opts->output, "-") && isatty(STDOUT_FILENO))
		return jit_args__refuse(diag, "inject", "name the output with -o");
	if (opts->stacks && opts->per_function)
		return jit_args__refuse(diag, "inject",
					"--jit-stacks makes one image, so --jit-per-function can't go with it");

	opts->search_dirs = command->search_dirs.list.at;
	opts->nr_search_dirs = command->search_dirs.list.count;
	return JIT_GO_ON;
}

static int inject(struct command *command, const char *perf)
{
	const struct jit_buf *words = &command->to_perf.words;

	for (size_t i = 0; i < command->opts.nr_search_dirs; i++) {
		if (access(command->opts.search_dirs[i], X_OK))
			jit_diag__warn(&command->diag, "search-folder",
				       "cannot search %s: %s",
				       command->opts.search_dirs[i], strerror(errno));
	}
	if (words->failed)
		return jit_diag__conclude(&command->diag, -ENOMEM);
	jit_heap__prepare();
	/* Past a limit on file sizes, fail with a message rather than die. */
	signal(SIGXFSZ, SIG_IGN);
	if (!words->size)
		return jit_inject(&command->opts, &command->diag);
	return jit_inject__then_perf(&command->opts, perf,
				     (struct jit_str){ (const char *)words->data, words->size },
				     &command->diag);
}

static int run(int argc, char **argv, const char *perf, bool in_perf)
{
	/* perf sets this for itself and its subcommands, from --buildid-dir or its settings. */
	const char *buildid_dir = getenv("PERF_BUILDID_DIR");
	struct command command = {
		.opts.input = "-",
		.opts.output = "-",
		.opts.buildid_dir = buildid_dir && *buildid_dir ? buildid_dir : NULL,
		.diag.out = stderr,
		.to_perf.has_option = in_perf ? NULL : perf_has_option,
	};
	int status = parse(&command, argc, argv);

	if (status == JIT_GO_ON)
		status = inject(&command, perf) ? EXIT_FAILURE : EXIT_SUCCESS;
	jit_array__free(&command.search_dirs.list);
	jit_buf__free(&command.to_perf.words);
	return status;
}

int jit_cmd__inject(int argc, char **argv)
{
	return run(argc, argv, jit_perf_program(), false);
}

int jit_cmd__inject_in_perf(int argc, char **argv, const char *perf)
{
	return run(argc, argv, perf, true);
}
