/* SPDX-License-Identifier: GPL-2.0 */
/* How often stacks are copied, and into what, so that the copies fit the machine. */
#ifndef JIT_COMMANDS_RECORD_SAMPLING_H
#define JIT_COMMANDS_RECORD_SAMPLING_H

#include "../../base/base.h"

#define JIT_STACK_COPY_SIZE 32768
#define JIT_DWARF_STACKS "dwarf,32768"

struct jit_sampling {
	unsigned int rate;	/* samples a second, on each processor */
	unsigned int buffer_kb;	/* for each processor; 0 for perf's own choice */
	bool compress;
};

/* For a recording that goes to a disk with @free_bytes, @resolves its stacks, and @has_waits. */
struct jit_sampling jit_sampling__choose(uint64_t free_bytes, bool resolves, bool has_waits);

#endif /* JIT_COMMANDS_RECORD_SAMPLING_H */
