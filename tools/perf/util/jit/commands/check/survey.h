/* SPDX-License-Identifier: GPL-2.0 */
/* The two halves of filling a report. Both return 0 or a negative errno. */
#ifndef JIT_COMMANDS_CHECK_SURVEY_H
#define JIT_COMMANDS_CHECK_SURVEY_H

#include "../../analysis.h"
#include "report.h"

/* Adds what needs no sample: an entry for each process of @analysis, in the same order. */
int jit_check_report__describe(struct jit_check_report *report,
			       const struct jit_analysis *analysis);

/* Counts the samples of @analysis: the recording that was described, or an injected copy. */
int jit_check_report__survey(struct jit_check_report *report, struct jit_analysis *analysis,
			     struct jit_diag *diag);

#endif /* JIT_COMMANDS_CHECK_SURVEY_H */
