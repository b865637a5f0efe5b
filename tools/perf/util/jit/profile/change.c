// SPDX-License-Identifier: GPL-2.0
#include "change.h"

#include <math.h>

/* 95% of a normal distribution is within this many standard deviations of its mean. */
#define NORMAL_95 1.96

/* The same for Student's distribution. Beyond the table, the formula is right to 1%. */
static double student_95(uint32_t freedom)
{
	static const double first[] = { 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306 };

	return freedom <= JIT_COUNT(first) ? first[freedom - 1] : NORMAL_95 + 2.6 / freedom;
}

void jit_series__add(struct jit_series *series, double amount, double period)
{
	series->sum += amount;
	series->squares += amount * amount;
	/* A count of random events has itself for a variance. */
	series->variance += amount * period;
}

static double squared_deviations(const struct jit_series *series, double runs)
{
	return fmax(series->squares - series->sum * series->sum / runs, 0);
}

struct jit_change jit_change(const struct jit_series *before, uint32_t runs_before,
			     const struct jit_series *after, uint32_t runs_after)
{
	double m = runs_before, n = runs_after, spread;
	uint32_t freedom = runs_before + runs_after - 2;
	struct jit_change change = {
		.before = before->sum / m, .after = after->sum / n,
		.margin = NORMAL_95 * sqrt(before->variance / (m * m) + after->variance / (n * n)),
	};

	if (!freedom)
		return change;
	/* The sides share one spread, so that a single run can be judged by those of the other. */
	spread = (squared_deviations(before, m) + squared_deviations(after, n)) / freedom;
	change.margin = fmax(change.margin, student_95(freedom) * sqrt(spread * (1 / m + 1 / n)));
	return change;
}

bool jit_change__is_noise(const struct jit_change *change)
{
	return fabs(change->after - change->before) <= change->margin;
}

double jit_change__percent(const struct jit_change *change)
{
	if (change->before > 0)
		return 100 * (change->after - change->before) / change->before;
	return change->after > 0 ? INFINITY : 0;
}
