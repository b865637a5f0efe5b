/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of `perf jit report`, which its text and its JSON both print. */
#ifndef JIT_VIEWS_REPORT_REPORT_H
#define JIT_VIEWS_REPORT_REPORT_H

#include "../../profile/change.h"
#include "../../profile/tally.h"
#include "../source.h"

struct jit_report_opts {
	uint32_t event;
	uint32_t top;		/* the most rows in a list */
	const char *function;	/* the name of the one to go into, or NULL */
	bool has_limit;
	double limit;		/* by how many percent it, or the whole, may get slower */
};

/* A function, a line of one, or a way in which one ran. */
struct jit_report_row {
	uint32_t key;		/* the function or the way */
	uint32_t file, line;	/* for a function its hottest; JIT_NONE and 0 if there is none */
	struct jit_amount amount;
	struct jit_change self, total;	/* for a function, in a comparison */
};

struct jit_report_rows {
	JIT_ARRAY(struct jit_report_row) list;
};

/* Amounts are the sums over the runs that are not of the base. A change is for one run. */
struct jit_report {
	const struct jit_dataset *data;
	struct jit_report_opts opts;
	uint32_t runs, base_runs;
	double samples, weight, activities[JIT_ACTIVITIES];
	struct jit_report_rows by_self;
	struct jit_report_rows by_total;	/* only the user's functions */

	/* With a base. */
	struct jit_change change, activity_changes[JIT_ACTIVITIES];
	struct jit_report_rows by_change;	/* of self time */
	uint32_t culprit;	/* the function whose self time grew most, or JIT_NONE */
	bool is_over_limit;

	/* With a function. A caller's or a callee's total is the time in those calls. */
	struct jit_report_row chosen;
	struct jit_report_rows lines, ways, callers, callees;
};

/* Free @report even if this fails. */
int jit_report__build(struct jit_report *report, const struct jit_dataset *data,
		      const struct jit_report_opts *opts, struct jit_diag *diag);
void jit_report__free(struct jit_report *report);

/* What the limit applies to. */
static inline const struct jit_change *jit_report__judged(const struct jit_report *report)
{
	return report->opts.function ? &report->chosen.total : &report->change;
}

/* These append to @out, and return 0 or -ENOMEM. */
int jit_report__write_text(const struct jit_report *report, struct jit_source_finder *finder,
			   struct jit_buf *out);
int jit_report__write_json(const struct jit_report *report, struct jit_source_finder *finder,
			   struct jit_buf *out);

#endif /* JIT_VIEWS_REPORT_REPORT_H */
