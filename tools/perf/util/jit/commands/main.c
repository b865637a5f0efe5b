// SPDX-License-Identifier: GPL-2.0
#include "main.h"

#include <errno.h>
#include <stdlib.h>

#include "archive.h"
#include "args.h"
#include "check.h"
#include "dump/dump.h"
#include "export.h"
#include "flamegraph.h"
#include "inject.h"
#include "record/record.h"
#include "report.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);	/* returns the exit status */
	const char *summary;
} commands[] = {
	{ "record", jit_cmd__record, "record a program, and name its JIT code" },
	{ "report", jit_cmd__report, "say where the time went, or compare runs" },
	{ "flamegraph", jit_cmd__flamegraph, "draw a recording as a page for a browser" },
	{ "export", jit_cmd__export, "write a recording for pprof or the Firefox Profiler" },
	{ "check", jit_cmd__check, "explain why samples lack names, lines or callers" },
	{ "inject", jit_cmd__inject, "name the JIT code in a recording that perf record made" },
	{ "archive", jit_cmd__archive, "pack what another machine needs to read a recording" },
	{ "dump", jit_cmd__dump, "list and check a jitdump file or a perf map" },
};

static void print_usage(FILE *out)
{
	fputs("usage: perf jit COMMAND [OPTIONS]\n\n"
	      "Profiles Java, node, Python, .NET, Julia, Erlang, PHP and other JIT code.\n\n", out);
	for (size_t i = 0; i < JIT_COUNT(commands); i++)
		fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
	fputs("\n"
	      "  -h, --help  show this text; after a command, its options\n"
	      "  --version   show the version\n"
	      "\n"
	      "To start: perf jit record -- java Main; perf jit report\n", out);
}

static int run(int argc, char **argv, struct jit_diag *diag)
{
	for (size_t i = 0; i < JIT_COUNT(commands); i++) {
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	}
	if (!strcmp(argv[0], "-h") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		puts("perf-jit version " JIT_VERSION);
		return EXIT_SUCCESS;
	}
	jit_diag__error(diag, -EINVAL, "'%s' is not a command; see `perf jit -h`", argv[0]);
	return JIT_EXIT_USAGE;
}

int jit_main(int argc, char **argv)
{
	struct jit_diag diag = { .out = stderr };
	int status;

	if (argc < 2) {
		print_usage(stderr);
		return JIT_EXIT_USAGE;
	}
	status = run(argc - 1, argv + 1, &diag);
	if (status == EXIT_SUCCESS && (fflush(stdout) || ferror(stdout))) {
		jit_diag__errno(&diag, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	return status;
}
