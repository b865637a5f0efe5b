/* SPDX-License-Identifier: GPL-2.0 */
/* The pass over a recording's samples: which code they touch, and where its rounds are. */
#ifndef JIT_INJECT_SCAN_H
#define JIT_INJECT_SCAN_H

#include "annexes.h"
#include "usage.h"
#include "rounds.h"

/*
 * Touches in @usage every address that perf may look up for a sample: its ip, its callchain, its
 * branches, and the words of its registers and stack. Fills @rounds, which starts as all zeros.
 * Returns 0 or a negative errno; damage is reported to @diag.
 */
int jit_recording__scan(struct jit_recording *recording, const struct jit_processes *all,
			struct jit_usage *usage, struct jit_annexes *annexes,
			struct jit_rounds *rounds, struct jit_diag *diag);

#endif /* JIT_INJECT_SCAN_H */
