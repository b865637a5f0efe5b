/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps some words for each sample in scratch files, from one pass over a recording to the next, so
 * that the heap does not grow with the samples.
 */
#ifndef JIT_INJECT_SPOOL_H
#define JIT_INJECT_SPOOL_H

#include "../base/buf.h"
#include "../base/draft.h"

struct jit_spool_file {
	struct jit_draft draft;
	struct jit_buf pending;		/* follows the @written bytes */
	uint64_t written;
	struct jit_file mapped;
};

struct jit_spool {
	struct jit_spool_file words;
	struct jit_spool_file index;	/* for each sample, where its words are; 0 for none */
};

/* All of these return 0 or a negative errno. Free @spool even if opening it fails. */
int jit_spool__open(struct jit_spool *spool, const char *folder);
/* Keeps @count @words for the sample @number. Samples may come in any order. */
int jit_spool__put(struct jit_spool *spool, uint64_t number, const uint64_t *words, size_t count);
/* Call it after the last of those, and before the first of the next. */
int jit_spool__finish(struct jit_spool *spool);
/* The words of the sample @number, or NULL. Gives their @count. */
const uint64_t *jit_spool__get(const struct jit_spool *spool, uint64_t number, size_t *count);
/* One more than the highest number that has words. */
uint64_t jit_spool__count(const struct jit_spool *spool);
void jit_spool__free(struct jit_spool *spool);

#endif /* JIT_INJECT_SPOOL_H */
