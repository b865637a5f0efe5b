/* SPDX-License-Identifier: GPL-2.0 */
/* The options by which flamegraph, report and export choose their samples, and the reading of those. */
#ifndef JIT_COMMANDS_SELECTION_H
#define JIT_COMMANDS_SELECTION_H

#include "../profile/dataset.h"
#include "../profile/profile.h"
#include "args.h"

/* All zeros, before the options are parsed. */
struct jit_selection {
	struct jit_words inputs, bases, search_dirs, pids, tids;
	const char *event_name, *times, *base_times, *frames;
	bool no_inline;
	struct jit_filter base_filter;	/* it shares its sets with that of @profile */
	/* A command sets what its view needs of these, after jit_selection__parse(). */
	struct jit_profile_opts profile;
	struct jit_finish_opts finish;
	bool keep_labels;	/* of the samples in pprof files */
	bool as_rows;		/* keep their dates too; and with no samples, @event is JIT_NONE */

	/* What jit_selection__read() gives. */
	struct jit_dataset data;
	uint32_t event;
};

/* The help for the shared options, which comes after a command's own. */
#define JIT_SELECTION_USAGE								\
	"  -i, --input FILE... recordings, pprof files or folders of those (default: perf.data)\n" \
	"  -e, --event NAME    the event (default: the one with the most samples)\n"	\
	"      --pid PID,...   only these processes\n"					\
	"      --tid TID,...   only these threads\n"					\
	"      --thread NAME   only the threads of this name\n"				\
	"      --time FROM,TO  only this span: seconds from the first sample, or dates\n"	\
	"      --frames WHICH  user: give the runtime's time to the functions it served; or all\n" \
	"      --no-inline     leave inlined frames out\n"				\
	"      --jit-search DIR  look in DIR for dumps, maps and programs; may be repeated\n"	\
	"      --jit-no-source-maps  as for inject, if the recording is not injected\n"	\
	"  -f, --force         read a recording that another user owns\n"		\
	"  -q, --quiet         show no summary or progress\n"				\
	"  -h, --help          show this text\n"

/* Parses those options beside the ones of @syntax. Returns JIT_GO_ON or an exit status. */
int jit_selection__parse(struct jit_selection *selection, const struct jit_syntax *syntax, int argc,
			 char **argv, struct jit_diag *diag);
void jit_selection__want_lines(struct jit_selection *selection);
/* Reads the recordings and chooses an event, which has samples in the inputs and in any bases. */
int jit_selection__read(struct jit_selection *selection, struct jit_diag *diag);
/* Says that the samples have been written to @path, unless that is standard output. */
void jit_selection__say_written(const struct jit_selection *selection, const char *path,
				struct jit_diag *diag);
void jit_selection__free(struct jit_selection *selection);

#endif /* JIT_COMMANDS_SELECTION_H */
