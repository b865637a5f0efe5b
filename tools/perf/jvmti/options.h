/* SPDX-License-Identifier: GPL-2.0 */
/* The agent's options: see perf-jit-java(7). */
#ifndef JIT_JVMTI_OPTIONS_H
#define JIT_JVMTI_OPTIONS_H

#include "../util/jit/base/array.h"
#include "../util/jit/base/buf.h"

struct jit_agent_options {
	char *directory;		/* NULL: where stock's agent writes */
	char *lease;			/* a FIFO; NULL: log until told to stop */
	uint64_t max_size;		/* 0: no cap */
	JIT_ARRAY(char *) roots;	/* absolute folders that hold packages' sources */
	bool raw_names;
	bool stop;
};

/* @text may be NULL. Returns 0, -ENOMEM, or -EINVAL with the reason in @error. */
int jit_agent_options__parse(struct jit_agent_options *options, const char *text,
			     struct jit_buf *error);
/* Leaves @options all zeros. */
void jit_agent_options__free(struct jit_agent_options *options);

#endif /* JIT_JVMTI_OPTIONS_H */
