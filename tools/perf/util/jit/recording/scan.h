/* SPDX-License-Identifier: GPL-2.0 */
/* The second pass over a recording: which code its samples touch, and where its rounds are. */
#ifndef JIT_RECORDING_SCAN_H
#define JIT_RECORDING_SCAN_H

#include "../model/usage.h"
#include "rounds.h"

int jit_recording__scan(struct jit_recording *recording, const struct jit_processes *all,
			struct jit_usage *usage, struct jit_rounds *rounds, struct jit_diag *diag);

#endif /* JIT_RECORDING_SCAN_H */
