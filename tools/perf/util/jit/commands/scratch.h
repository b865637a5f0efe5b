/* SPDX-License-Identifier: GPL-2.0 */
/* A temporary folder that goes when we do, even if we are killed: a child waits to remove it. */
#ifndef JIT_COMMANDS_SCRATCH_H
#define JIT_COMMANDS_SCRATCH_H

#include <limits.h>
#include <sys/types.h>

#include "../base/diag.h"

struct jit_scratch {
	char path[PATH_MAX];
	pid_t remover;
	int lifeline;	/* the remover starts when this is closed */
};

int jit_scratch__create(struct jit_scratch *scratch, struct jit_diag *diag);
void jit_scratch__remove(struct jit_scratch *scratch);

#endif /* JIT_COMMANDS_SCRATCH_H */
