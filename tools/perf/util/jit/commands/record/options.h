/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of `perf jit record`: perf record's, and a few options of our own. */
#ifndef JIT_COMMANDS_RECORD_OPTIONS_H
#define JIT_COMMANDS_RECORD_OPTIONS_H

#include <sys/types.h>

#include "../../../jit.h"
#include "../args.h"
#include "runtimes.h"

struct jit_record_options {
	struct jit_words for_perf;		/* passed on as they came */
	char **command;				/* ends with NULL; NULL if there is none */
	JIT_ARRAY(pid_t) targets;		/* from -p and -t */
	struct jit_inject_opts inject;
	struct jit_words search_dirs;
	unsigned int runtimes;			/* a bit for each that may be switched on */
	bool beyond_command;			/* -a, -C, -u or -G */

	/* What the user chose, and so we don't. */
	bool has_stacks, has_rate, has_buffer_size, has_build_ids, has_clock;
	bool has_frame_pointers;		/* -g or --call-graph fp */
};

static inline bool jit_record_options__may_switch(const struct jit_record_options *options,
						  enum jit_runtime runtime)
{
	return options->runtimes & 1U << runtime;
}

/* Returns JIT_GO_ON or an exit status. Free @options in any case. */
int jit_record_options__parse(struct jit_record_options *options, int argc, char **argv,
			      struct jit_diag *diag);
void jit_record_options__free(struct jit_record_options *options);

#endif /* JIT_COMMANDS_RECORD_OPTIONS_H */
