/* SPDX-License-Identifier: GPL-2.0 */
/* What inject tells the user when it is done. */
#ifndef JIT_INJECT_SUMMARY_H
#define JIT_INJECT_SUMMARY_H

#include "../analysis/analysis.h"
#include "usage.h"

/* Warns of samples that have no name, or a doubtful one, and prints the closing line. */
void jit_summary__print(const struct jit_analysis *analysis, const struct jit_usage *usage,
			uint32_t functions, uint32_t images, struct jit_diag *diag);

#endif /* JIT_INJECT_SUMMARY_H */
