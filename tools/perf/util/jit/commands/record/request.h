/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of `perf jit record`: perf record's, and a few options of our own. */
#ifndef JIT_COMMANDS_RECORD_REQUEST_H
#define JIT_COMMANDS_RECORD_REQUEST_H

#include <sys/types.h>

#include "../../../jit.h"
#include "../args.h"
#include "../../model/process.h"
#include "loop-settings.h"

struct jit_request {
	struct jit_words for_perf;		/* passed on as they came */
	char **command;				/* ends with NULL; NULL if there is none */
	JIT_ARRAY(pid_t) targets;		/* from -p and -t */
	struct jit_inject_opts inject;
	struct jit_words search_dirs;
	unsigned int runtimes;			/* a bit for each that may be switched on */
	bool wall;
	struct jit_loop_settings loop;
	bool beyond_command;			/* -a, -C, -u or -G */

	/* What the user chose, and so we don't. */
	bool has_stacks, has_rate, has_buffer_size, has_build_ids, has_clock;
	bool has_event, has_compression, has_control, has_resolving, has_output;
	bool has_frame_pointers;		/* -g or --call-graph fp */
	bool has_copies;			/* --call-graph dwarf */
	bool writes_folder;			/* --threads or --kcore */
	bool has_threads;			/* -t: @targets are not whole processes */
	/* An event counts something other than time, or the user has left the kernel out. */
	bool has_other_events;
};

/* Whether @runtime, which may be NULL, is among those of --jit-runtimes. */
static inline bool jit_request__may_switch(const struct jit_request *request,
						  const struct jit_runtime *runtime)
{
	return request->runtimes & jit_runtime__bit(runtime);
}

/* Returns JIT_GO_ON or an exit status. Free @request in any case. */
int jit_request__parse(struct jit_request *request, int argc, char **argv,
			      struct jit_diag *diag);
void jit_request__free(struct jit_request *request);

#endif /* JIT_COMMANDS_RECORD_REQUEST_H */
