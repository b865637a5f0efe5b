/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the timeline that samples touch. It grows with those parts, not with the samples. */
#ifndef JIT_INJECT_USAGE_H
#define JIT_INJECT_USAGE_H

#include "../model/timeline.h"

/* Code further apart than this goes into separate images. */
#define JIT_IMAGE_GAP (16 << 20)

#define JIT_USAGE_CACHE_SHIFT 8
#define JIT_USAGE_FILTER_BITS 16
#define JIT_USAGE_FILTER_SHIFT 16

/* A cell of the timeline that was touched. */
struct jit_use {
	const struct jit_process *process;
	uint64_t first;		/* the time of the earliest touch */
	uint64_t samples;	/* whose ip is here */
	struct jit_answer answer;
	uint32_t same_key;	/* the next use in its hash chain */
	uint32_t slot;		/* in the plan, or JIT_NONE */
};

#define JIT_USAGE_QUEUE_SIZE 64
#define JIT_USAGE_WIDE 8

enum jit_touch_kind {
	JIT_TOUCH_IP,		/* counts as a sample */
	JIT_TOUCH_FRAME,
	JIT_TOUCH_WORD,		/* may be a return address: unwinders look up the byte before too */
};

struct jit_touch {
	const struct jit_process *process;
	uint64_t addr, time;
	const uint32_t *cached;
	enum jit_touch_kind kind;
};

/* The ways from an address to its use. They exist only until jit_usage__finish(). */
struct jit_usage_index {
	struct jit_table by_cell;
	uint32_t (*cache)[2];	/* by process and address: the two uses that were last found there */
	uint64_t cache_mask;
	uint32_t wide[JIT_USAGE_WIDE];	/* the latest uses that are too wide to cache whole */
	uint32_t nr_wide;
	bool *filter;		/* by address: whether any process has code near it */
	struct jit_use spare;	/* stands in after a failed allocation */
	struct jit_touch queue[JIT_USAGE_QUEUE_SIZE];
	size_t queued;
	int err;
};

struct jit_usage {
	JIT_ARRAY(struct jit_use) uses;
	bool took_all;			/* by jit_usage__touch_all() */
	struct jit_usage_index index;	/* private to the functions below */
};

/* Starts with no uses, for the indexed timeline of @all. Returns 0 or -ENOMEM; free it either way. */
int jit_usage__init(struct jit_usage *usage, const struct jit_processes *all);
void jit_usage__free(struct jit_usage *usage);

/* Finds or makes the use, and caches it. */
struct jit_use *jit_usage__find(struct jit_usage *usage, const struct jit_process *process,
				uint64_t addr, uint64_t time);

static inline uint32_t *jit_usage__cached(const struct jit_usage *usage,
					  const struct jit_process *process, uint64_t addr)
{
	uint64_t line = (addr >> JIT_USAGE_CACHE_SHIFT) + process->number * 0x9e3779b1ULL;

	return usage->index.cache[line & usage->index.cache_mask];
}

static inline bool jit_use__holds(const struct jit_use *use, const struct jit_process *process,
				  uint64_t addr, uint64_t time)
{
	return use->process == process && jit_cell__holds(&use->answer.cell, addr, time);
}

/* Notes that @process was at @addr at @time. The result is valid until the next touch. */
static inline struct jit_use *jit_usage__touch(struct jit_usage *usage,
					       const struct jit_process *process, uint64_t addr,
					       uint64_t time)
{
	const uint32_t *cached = jit_usage__cached(usage, process, addr);
	struct jit_use *use = &usage->uses.at[cached[0]];

	if (__builtin_expect(!jit_use__holds(use, process, addr, time), 0)) {
		use = &usage->uses.at[cached[1]];
		if (!jit_use__holds(use, process, addr, time))
			use = jit_usage__find(usage, process, addr, time);
	}
	if (time < use->first)
		use->first = time;
	return use;
}

/* Does the touches that are queued. */
void jit_usage__flush(struct jit_usage *usage);

/* Queues a touch. A batch of them waits for memory only once. */
static inline void jit_usage__touch_soon(struct jit_usage *usage, const struct jit_process *process,
					 uint64_t addr, uint64_t time, enum jit_touch_kind kind)
{
	const uint32_t *cached = jit_usage__cached(usage, process, addr);

	__builtin_prefetch(cached);
	usage->index.queue[usage->index.queued++] =
		(struct jit_touch){ process, addr, time, cached, kind };
	if (usage->index.queued == JIT_USAGE_QUEUE_SIZE)
		jit_usage__flush(usage);
}

/* Hashed, or code at a round address would share its place with all small numbers. */
static inline size_t jit_usage__filter_index(uint64_t granule)
{
	return granule * 0x9e3779b97f4a7c15ULL >> (64 - JIT_USAGE_FILTER_BITS);
}

/* Whether a word of a stack or a register is worth touching. */
static inline bool jit_usage__may_be_code(const struct jit_usage *usage, uint64_t word)
{
	return usage->index.filter[jit_usage__filter_index(word >> JIT_USAGE_FILTER_SHIFT)];
}

/*
 * Touches all code for as long as it lives, in every process that has it. Returns false if forks,
 * overlaps and repeated mappings multiply that past a limit.
 */
bool jit_usage__touch_all(struct jit_usage *usage, const struct jit_processes *all);

/* Ends the touching and sorts the uses by process and address. Returns 0 or -ENOMEM. */
int jit_usage__finish(struct jit_usage *usage);

/* Samples by where their ip is. */
struct jit_tally {
	uint64_t in_jit_code, named, ambiguous, doubtful;
};

void jit_tally__add(struct jit_tally *tally, const struct jit_use *use);

#endif /* JIT_INJECT_USAGE_H */
