/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The symbols of a resolved recording's functions. perf diff matches the functions of two
 * recordings by symbol, so a symbol has no tier, and a position only where it needs one.
 */
#ifndef JIT_INJECT_SYMBOL_NAMES_H
#define JIT_INJECT_SYMBOL_NAMES_H

#include "../analysis/finder.h"
#include "../stacks/frames.h"

/* Set the first two; the rest starts as zeros. */
struct jit_symbol_names {
	const struct jit_sources *sources;
	const struct jit_frames *frames;
	bool is_indexed;
	struct jit_intern short_names;		/* the names that have a position, without it */
	/* For each: its one position, or empty for several. */
	JIT_ARRAY(struct jit_str) positions;
	struct jit_table namesakes;		/* by text: how many functions have that name */
	struct jit_buf text;
};

/* These give a @symbol that is valid until the next call. They return 0 or -ENOMEM. */
int jit_symbol_names__of_function(struct jit_symbol_names *names,
				  const struct jit_function *function, struct jit_str *symbol);
/* For code that a log calls @spelling, and that need not be among the frames. */
int jit_symbol_names__of_code(struct jit_symbol_names *names, struct jit_str spelling,
			      struct jit_str *symbol);
void jit_symbol_names__free(struct jit_symbol_names *names);

#endif /* JIT_INJECT_SYMBOL_NAMES_H */
