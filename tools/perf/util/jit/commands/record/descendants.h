/* SPDX-License-Identifier: GPL-2.0 */
/* The command and its descendants, as the finished recording shows them. */
#ifndef JIT_COMMANDS_RECORD_DESCENDANTS_H
#define JIT_COMMANDS_RECORD_DESCENDANTS_H

#include <sys/types.h>

#include "../../analysis/sideband.h"

struct jit_descendants {
	struct jit_sideband sideband;	/* which may hold other processes too */
	JIT_ARRAY(const struct jit_process *) members;
};

/* Returns 0 or a negative errno, and reports nothing. Free @descendants in any case. */
int jit_descendants__read(struct jit_descendants *descendants, const char *recording, pid_t command);
void jit_descendants__free(struct jit_descendants *descendants);

/* The path of the dump that @process announced, or NULL. */
const char *jit_process__dump_path(const struct jit_process *process);

#endif /* JIT_COMMANDS_RECORD_DESCENDANTS_H */
