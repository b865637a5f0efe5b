/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Self and total time. Each stack is given a key, such as the function or the line of its last
 * frame. A key's self time is that of the samples that end in it. Its total time is that of the
 * samples that have it anywhere, each counted once however deep a recursion goes.
 */
#ifndef JIT_PROFILE_TALLY_H
#define JIT_PROFILE_TALLY_H

#include "dataset.h"

/* In the event's weight. */
struct jit_amount {
	double self, total;
};

struct jit_tally {
	const struct jit_dataset *data;
	struct jit_forest_order order;
	uint32_t *keys;		/* by stack, for the caller to fill; JIT_NONE counts for no key */
	/* Of the samples that were taken last. */
	struct jit_amount *stacks;
	double samples, weight, activities[JIT_ACTIVITIES];
};

/* Returns 0 or -ENOMEM; free @tally either way. */
int jit_tally__init(struct jit_tally *tally, const struct jit_dataset *data);
void jit_tally__free(struct jit_tally *tally);

/* Takes the samples of @event in the @count runs from @first_run on, in place of any before. */
void jit_tally__take(struct jit_tally *tally, uint32_t event, uint32_t first_run, uint32_t count);
/* The amounts of the keys below @count, in an array for the caller to free; or NULL. */
struct jit_amount *jit_tally__add_up(const struct jit_tally *tally, uint32_t count);

/* How a frame ran. The page is told their labels. */
enum jit_way {
	JIT_WAY_INTERPRETED,
	JIT_WAY_BASELINE,
	JIT_WAY_MIDDLE,
	JIT_WAY_OPTIMIZED,
	JIT_WAY_COMPILED,	/* at a tier that is not known */
	JIT_WAY_INLINED,
	JIT_WAY_NATIVE,
	JIT_WAY_KERNEL,
	JIT_WAY_UNKNOWN,
	JIT_WAYS,
};

extern const char *const jit_way_labels[JIT_WAYS];

enum jit_way jit_data_frame__way(const struct jit_data_frame *frame);

#endif /* JIT_PROFILE_TALLY_H */
