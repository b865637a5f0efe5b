// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/array.h"
#include "second-pass.h"
#include "spawn.h"

enum { EXIT_USAGE = 2, GO_ON = -1 };

static const char usage[] =
	"usage: perf-jit inject [OPTIONS] -i INPUT -o OUTPUT\n"
	"\n"
	"Copy a recording, adding the names, lines and unwinding tables of its JIT code.\n"
	"\n"
	"  -i, --input FILE       the recording (default: -, standard input)\n"
	"  -o, --output FILE      the copy (default: -, standard output)\n"
	"      --jit-all          put all code in the images, sampled or not\n"
	"      --jit-images DIR   write the images to DIR instead of OUTPUT.jit\n"
	"      --jit-per-function write a jitted-PID-INDEX.so for each load, beside the dump\n"
	"      --jit-search DIR   look in DIR first for dumps and maps; may be repeated\n"
	"  -f, --force            use files whoever owns them\n"
	"  -v, --verbose          say more\n"
	"  -q, --quiet            print only warnings and errors\n"
	"  -j, --jit              accepted for perf inject's sake; always on\n"
	"  -h, --help             show this text\n"
	"\n"
	"With any other option of perf inject (-b, -s, --itrace...), perf inject then runs on the\n"
	"result. The variable PERF chooses that perf.\n";

enum {
	OPT_ALL = 256,
	OPT_IMAGES,
	OPT_PER_FUNCTION,
	OPT_SEARCH,
	OPT_IN_PLACE,
	OPT_OF_PERF,
};

static const struct option options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "jit", no_argument, NULL, 'j' },
	{ "jit-all", no_argument, NULL, OPT_ALL },
	{ "jit-images", required_argument, NULL, OPT_IMAGES },
	{ "jit-per-function", no_argument, NULL, OPT_PER_FUNCTION },
	{ "jit-search", required_argument, NULL, OPT_SEARCH },
	{ "force", no_argument, NULL, 'f' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{ "vm-time-correlation", optional_argument, NULL, OPT_IN_PLACE },

	{ "build-ids", no_argument, NULL, 'b' },
	{ "mmap2-buildids", no_argument, NULL, 'B' },
	{ "sched-stat", no_argument, NULL, 's' },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "buildid-all", no_argument, NULL, OPT_OF_PERF },
	{ "guest-data", optional_argument, NULL, OPT_OF_PERF },
	{ "guestmount", required_argument, NULL, OPT_OF_PERF },
	{ "ignore-vmlinux", no_argument, NULL, OPT_OF_PERF },
	{ "itrace", optional_argument, NULL, OPT_OF_PERF },
	{ "kallsyms", required_argument, NULL, OPT_OF_PERF },
	{ "known-build-ids", required_argument, NULL, OPT_OF_PERF },
	{ "mmap2-buildid-all", no_argument, NULL, OPT_OF_PERF },
	{ "strip", no_argument, NULL, OPT_OF_PERF },
	{ NULL, 0, NULL, 0 },
};

/* "-" has other words returned in order, as option 1; ":" tells a missing value apart. */
static const char letters[] = "-:i:o:jfvqhbBsk:";

struct command {
	struct jit_inject_opts opts;
	struct jit_diag diag;
	JIT_ARRAY(const char *) search_dirs;
	struct jit_buf perf_words;	/* for the second pass, each with its NUL */
	bool in_perf;
};

static int bad_usage(struct command *command, const char *problem, const char *word)
{
	jit_diag__error(&command->diag, -EINVAL, "%s%s; see `%s inject -h`", problem, word,
			command->in_perf ? "perf" : "perf-jit");
	return EXIT_USAGE;
}

static void forward_option(struct command *command, const struct option *option)
{
	struct jit_buf *words = &command->perf_words;
	bool valued = option->has_arg != no_argument && optarg;

	jit_buf__printf(words, "--%s%s%s", option->name, valued ? "=" : "", valued ? optarg : "");
	jit_buf__u8(words, 0);
}

static const struct option *option_with_letter(int letter)
{
	const struct option *option = options;

	while (option->val != letter)
		option++;
	return option;
}

static int take_unknown(struct command *command, const char *word)
{
	char letter[] = { '-', (char)optopt, 0 };

	if (optopt && strncmp(word, "--", 2) != 0)
		word = letter;
	if (!command->in_perf)
		return bad_usage(command, "unknown option ", word);
	jit_buf__string(&command->perf_words, jit_str(word));
	return GO_ON;
}

static int take_word(struct command *command, const char *word)
{
	if (!command->in_perf)
		return bad_usage(command, "unexpected argument ", word);
	jit_buf__string(&command->perf_words, jit_str(word));
	return GO_ON;
}

/* Returns GO_ON or an exit status. @word is the argument in which the option stands. */
static int take_option(struct command *command, int key, int index, const char *word)
{
	struct jit_inject_opts *opts = &command->opts;

	if (key == ':' || (optarg && !*optarg && key != 1 && key != OPT_OF_PERF))
		return bad_usage(command, "a value must follow ", word);

	switch (key) {
	case 'i':
		opts->input = optarg;
		break;
	case 'o':
		opts->output = optarg;
		break;
	case 'j':
		break;
	case OPT_ALL:
		opts->all = true;
		break;
	case OPT_IMAGES:
		opts->images_dir = optarg;
		break;
	case OPT_PER_FUNCTION:
		opts->per_function = true;
		break;
	case OPT_SEARCH:
		if (jit_array__push(&command->search_dirs, optarg) == 0)
			break;
		jit_diag__conclude(&command->diag, -ENOMEM);
		return EXIT_FAILURE;
	case 'f':
		opts->force = true;
		break;
	case 'v':
		command->diag.verbosity += command->diag.verbosity < 0 ? 2 : 1;
		break;
	case 'q':
		command->diag.verbosity = -1;
		break;
	case 'h':
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	case OPT_IN_PLACE:
		return bad_usage(command, "this changes the input, so run it on its own: ", word);
	case OPT_OF_PERF:
		forward_option(command, &options[index]);
		break;
	case '?':
		return take_unknown(command, word);
	case 1:
		return take_word(command, word);
	default:
		forward_option(command, option_with_letter(key));
	}
	return GO_ON;
}

static int parse(struct command *command, int argc, char **argv)
{
	int status = GO_ON;

	optind = 0;
	opterr = 0;
	while (status == GO_ON) {
		const char *word = argv[optind ?: 1];
		int index = 0, key = getopt_long(argc, argv, letters, options, &index);

		if (key == -1)
			break;
		status = take_option(command, key, index, word);
	}
	if (status != GO_ON)
		return status;
	if (optind < argc)
		return bad_usage(command, "unexpected argument ", argv[optind]);
	if (!strcmp(command->opts.input, "-") && isatty(STDIN_FILENO))
		return bad_usage(command, "name the recording with ", "-i");
	if (!strcmp(command->opts.output, "-") && isatty(STDOUT_FILENO))
		return bad_usage(command, "name the output with ", "-o");

	command->opts.search_dirs = command->search_dirs.at;
	command->opts.nr_search_dirs = command->search_dirs.count;
	return GO_ON;
}

static int inject(struct command *command, const char *perf)
{
	const struct jit_buf *words = &command->perf_words;

	for (size_t i = 0; i < command->opts.nr_search_dirs; i++) {
		if (access(command->opts.search_dirs[i], X_OK))
			jit_diag__warn(&command->diag, "cannot search %s: %s",
				       command->opts.search_dirs[i], strerror(errno));
	}
	if (words->failed)
		return jit_diag__conclude(&command->diag, -ENOMEM);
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
		.in_perf = in_perf,
	};
	int status = parse(&command, argc, argv);

	if (status == GO_ON)
		status = inject(&command, perf) ? EXIT_FAILURE : EXIT_SUCCESS;
	jit_array__free(&command.search_dirs);
	jit_buf__free(&command.perf_words);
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
