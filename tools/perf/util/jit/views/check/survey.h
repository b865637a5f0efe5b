/* SPDX-License-Identifier: GPL-2.0 */
/* The two halves of filling a report. Both return 0 or -ENOMEM. */
#ifndef JIT_VIEWS_CHECK_SURVEY_H
#define JIT_VIEWS_CHECK_SURVEY_H

#include "report.h"

/* Adds what needs no sample: an entry for each process of @profile, in the same order. */
int jit_check_report__describe(struct jit_check_report *report, struct jit_profile *profile);
/* Counts the samples of the @profile that was described. */
int jit_check_report__survey(struct jit_check_report *report, struct jit_profile *profile);

#endif /* JIT_VIEWS_CHECK_SURVEY_H */
