/* SPDX-License-Identifier: GPL-2.0 */
/* What record has to say about the command, once that has ended. */
#ifndef JIT_COMMANDS_RECORD_ADVICE_H
#define JIT_COMMANDS_RECORD_ADVICE_H

#include <time.h>

#include "descendants.h"
#include "outside.h"
#include "switches.h"

struct jit_outcome {
	const struct jit_descendants *descendants;
	const struct jit_switchboard *board;
	const struct jit_outside *outside;
	struct timespec began;
	bool failed;		/* by itself, not because it was told to stop */
	bool lacks_copies;	/* stacks were resolved, and we had chosen frame pointers for them */
};

/*
 * Explains switches that were taken back, logs that stayed empty, and which switch may have made
 * the command fail. Call it before the logs are removed.
 */
void jit_outcome__explain(const struct jit_outcome *outcome, struct jit_diag *diag);

/* Points out the processes that are still running. Returns whether there are any. */
bool jit_outcome__tell_survivors(const struct jit_outcome *outcome, struct jit_diag *diag);

/* Says what to record differently, after inject has given the warning @id. */
void jit_advice__after_warning(const char *id, const struct jit_request *request,
			       struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_ADVICE_H */
