/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_VIEWS_CHECK_PRINT_H
#define JIT_VIEWS_CHECK_PRINT_H

#include "report.h"

/* Unless @all is set, small processes that run no JIT code are only counted. */
void jit_check_report__print(const struct jit_check_report *report, bool all, struct jit_buf *out);

void jit_check_report__json(const struct jit_check_report *report, struct jit_buf *out);

#endif /* JIT_VIEWS_CHECK_PRINT_H */
