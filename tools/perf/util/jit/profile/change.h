/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether an amount differs between two sets of runs. Two things move it by chance: a sample is a
 * random event, and no two runs of a program take the same time. A change is noise unless it exceeds
 * what each of those would give 19 times in 20.
 */
#ifndef JIT_PROFILE_CHANGE_H
#define JIT_PROFILE_CHANGE_H

#include "../base/base.h"

/* One amount over the runs of one side. All zeros has none yet, and a run that lacks it adds 0. */
struct jit_series {
	double sum, squares;
	double variance;	/* of @sum, from sampling alone */
};

/* @period is what one sample of that run weighs. */
void jit_series__add(struct jit_series *series, double amount, double period);

struct jit_change {
	double before, after;	/* for one run, on average */
	double margin;		/* the largest difference that is noise */
};

/* Each side has at least one run. */
struct jit_change jit_change(const struct jit_series *before, uint32_t runs_before,
			     const struct jit_series *after, uint32_t runs_after);
bool jit_change__is_noise(const struct jit_change *change);
/* How much was added, in percent; infinite for what is new. */
double jit_change__percent(const struct jit_change *change);

#endif /* JIT_PROFILE_CHANGE_H */
