/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the CPU time of a recording's processes divided, when their time in the kernel could not be
 * sampled. `perf jit record` measures it, and the finished recording keeps it in one record.
 */
#ifndef JIT_RECORDING_CPU_TIME_H
#define JIT_RECORDING_CPU_TIME_H

#include "../base/buf.h"

struct jit_record;

/* In nanoseconds. Either may be 0. */
struct jit_cpu_time {
	uint64_t user, kernel;
};

/* Appends the record to @out. */
void jit_cpu_time__append(struct jit_buf *out, const struct jit_cpu_time *time);

/* If @record is that one, fills @time and returns true. */
bool jit_cpu_time__read(const struct jit_record *record, struct jit_cpu_time *time);

#endif /* JIT_RECORDING_CPU_TIME_H */
