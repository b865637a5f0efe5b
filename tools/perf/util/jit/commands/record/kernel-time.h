/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a user may not sample the kernel, the samples that fall there are dropped without a trace.
 * This measures how the recorded processes' CPU time divides, so that views can show what is missing.
 */
#ifndef JIT_COMMANDS_RECORD_KERNEL_TIME_H
#define JIT_COMMANDS_RECORD_KERNEL_TIME_H

#include "../../recording/cpu-time.h"
#include "request.h"

struct jit_metered {
	pid_t pid;
	struct jit_cpu_time first, last;
};

/* All zeros is one that measures nothing. */
struct jit_kernel_meter {
	bool is_on;
	JIT_ARRAY(struct jit_metered) targets;
};

/* Begins to measure, if the recording of @request will lack that time. Returns 0 or -ENOMEM. */
int jit_kernel_meter__begin(struct jit_kernel_meter *meter, const struct jit_request *request);
/* Reads the clocks of the running processes, which may end at any time. */
void jit_kernel_meter__read(struct jit_kernel_meter *meter);
/* The result, when @perf has ended and has not been waited for; zeros if none was needed. */
struct jit_cpu_time jit_kernel_meter__result(const struct jit_kernel_meter *meter, pid_t perf);
void jit_kernel_meter__free(struct jit_kernel_meter *meter);

#endif /* JIT_COMMANDS_RECORD_KERNEL_TIME_H */
