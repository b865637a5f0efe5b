/* SPDX-License-Identifier: GPL-2.0 */
/* Which code a process had at an address at a time. */
#ifndef JIT_MODEL_TIMELINE_H
#define JIT_MODEL_TIMELINE_H

#include "process.h"

/* A slack that makes every time possible. */
#define JIT_ANY_TIME (1ULL << 62)

enum jit_verdict {
	JIT_VERDICT_NOTHING,	/* no code is ever announced there */
	JIT_VERDICT_ABSENT,	/* some is, but not yet or no longer */
	JIT_VERDICT_AMBIGUOUS,	/* the clocks are too far apart to tell which */
	JIT_VERDICT_DOUBTFUL,	/* it is one of a few functions, and its name says so */
	JIT_VERDICT_NAMED,
};

struct jit_answer {
	struct jit_cell cell;			/* all of this holds throughout it */
	const struct jit_mapping *mapping;	/* or NULL */
	const struct jit_placement *placement;	/* only if named or doubtful */
	const struct jit_process *owner;	/* of the placement: the process or an ancestor */
	enum jit_verdict verdict;
	int err;				/* -ENOMEM if a name in doubt could not be made */
};

/* Call once all placements have been added. Returns 0 or -ENOMEM. */
int jit_timeline__index(struct jit_processes *all);

/*
 * Tells what @process had at @addr at @time, in the recording's clock. Its dumps answer first, then
 * those of its ancestors. Maps answer where no dump ever has code, and for the time after a cut
 * dump ends. Questions may come in any order. The answer lasts as long as the processes do.
 */
void jit_timeline__ask(const struct jit_process *process, uint64_t addr, uint64_t time,
		       struct jit_answer *answer);

#endif /* JIT_MODEL_TIMELINE_H */
