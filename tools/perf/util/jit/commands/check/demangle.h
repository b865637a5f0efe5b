/* SPDX-License-Identifier: GPL-2.0 */
#ifndef JIT_COMMANDS_CHECK_DEMANGLE_H
#define JIT_COMMANDS_CHECK_DEMANGLE_H

#include "report.h"

/* Gives the C++ functions that an ordered report shows their names in the source. */
void jit_check_report__demangle(struct jit_check_report *report);

#endif /* JIT_COMMANDS_CHECK_DEMANGLE_H */
