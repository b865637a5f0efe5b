/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_VIEWS_CHECK_ADVICE_H
#define JIT_VIEWS_CHECK_ADVICE_H

#include "report.h"

/* Turns the figures of an ordered report into its gaps, each with a fix. */
void jit_check_report__advise(struct jit_check_report *report);

#endif /* JIT_VIEWS_CHECK_ADVICE_H */
