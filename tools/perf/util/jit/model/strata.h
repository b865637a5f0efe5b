/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Address ranges laid over each other in time. Answers which was on top at an address at a time,
 * in any order of asking, so that samples need no sorting.
 *
 * It is a segment tree. The ends of the ranges cut the addresses into segments, which are the
 * leaves. Each range is listed, in time order, at the few nodes that make it up exactly, so the
 * ranges over an address are those on the way from its leaf to the root.
 */
#ifndef JIT_MODEL_STRATA_H
#define JIT_MODEL_STRATA_H

#include "../base/array.h"

/* The first member of whatever is laid. */
struct jit_layer {
	uint64_t start, end, time;
};

/* Addresses and times, ends excluded, for which an answer holds. */
struct jit_cell {
	uint64_t start, end, from, until;
};

#define JIT_EVERYWHERE ((struct jit_cell){ 0, UINT64_MAX, 0, JIT_NEVER })

struct jit_strata {
	const char *layers;
	size_t layer_size;
	JIT_ARRAY(uint64_t) bounds;
	uint32_t levels;
	size_t level_at[33];	/* the first node of each level; the segments are level 0 */
	uint32_t *list_at;	/* for each node, where its list begins */
	uint32_t *lists;
};

/* The @layers are in time order, are not empty, and must outlive @strata. Returns 0 or -ENOMEM. */
int jit_strata__build(struct jit_strata *strata, const void *layers, uint32_t count, size_t size);
void jit_strata__free(struct jit_strata *strata);

#define jit_strata__build_array(strata, array) \
	jit_strata__build(strata, (array)->at, (array)->count, sizeof(*(array)->at))

/* The top layer at @addr at @time, or NULL. Narrows @cell to where that holds. */
const void *jit_strata__top(const struct jit_strata *strata, uint64_t addr, uint64_t time,
			    struct jit_cell *cell);
/* The layer that @above was laid over at @addr, or NULL. */
const void *jit_strata__below(const struct jit_strata *strata, uint64_t addr, const void *above);

static inline bool jit_cell__holds(const struct jit_cell *cell, uint64_t addr, uint64_t time)
{
	return addr - cell->start < cell->end - cell->start &&
	       time - cell->from < cell->until - cell->from;
}

static inline void jit_cell__during(struct jit_cell *cell, uint64_t from, uint64_t until)
{
	cell->from = jit_max(cell->from, from);
	cell->until = jit_min(cell->until, until);
}

/* Narrows @cell to the side of @moment that @time is on. Returns whether that is the later. */
static inline bool jit_cell__split(struct jit_cell *cell, uint64_t time, uint64_t moment)
{
	if (time < moment)
		jit_cell__during(cell, 0, moment);
	else
		jit_cell__during(cell, moment, JIT_NEVER);
	return time >= moment;
}

#endif /* JIT_MODEL_STRATA_H */
