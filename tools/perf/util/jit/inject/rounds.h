/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a new record belongs. perf sorts records by time, but only holds back one round, so a
 * record that comes too late in the file misses its samples, and one that comes too early makes
 * perf release others before their turn.
 */
#ifndef JIT_INJECT_ROUNDS_H
#define JIT_INJECT_ROUNDS_H

#include "../recording/reader.h"

struct jit_round {
	uint64_t latest;	/* the latest time in this round and all before it */
	uint64_t start;		/* the seq of its first record with a time */
};

struct jit_rounds {
	JIT_ARRAY(struct jit_round) list;
	struct jit_round open;
};

/* Call for each record with a time, in file order. */
static inline void jit_rounds__note(struct jit_rounds *rounds, const struct jit_record *record,
				    uint64_t time)
{
	if (time && !rounds->open.start)
		rounds->open.start = record->start;
	rounds->open.latest = jit_max(rounds->open.latest, time);
}

/* Call for each FINISHED_ROUND record, and at the end. Returns 0 or -ENOMEM. */
static inline int jit_rounds__close(struct jit_rounds *rounds)
{
	uint32_t count = rounds->list.count;
	int err = 0;

	/* Rounds inside one compressed record share their seq. */
	if (count && rounds->list.at[count - 1].start == rounds->open.start)
		rounds->list.at[count - 1] = rounds->open;
	else if (rounds->open.start)
		err = jit_array__push(&rounds->list, rounds->open);
	rounds->open.start = 0;
	return err;
}

/* The seq for a record at @time: before every record of that time or later. */
static inline uint64_t jit_rounds__seq(const struct jit_rounds *rounds,
					    const struct jit_recording *recording, uint64_t time)
{
	size_t earlier = time ? jit_array__count_up_to(&rounds->list, latest, time - 1) : 0;

	return earlier < rounds->list.count ? rounds->list.at[earlier].start :
					      jit_recording__size(recording);
}

#endif /* JIT_INJECT_ROUNDS_H */
