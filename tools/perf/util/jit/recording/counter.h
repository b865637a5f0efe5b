/* SPDX-License-Identifier: GPL-2.0 */
/* Turns readings of the CPU's counter (the TSC, arm64's CNTVCT) into perf time. */
#ifndef JIT_RECORDING_COUNTER_H
#define JIT_RECORDING_COUNTER_H

#include "../base/cursor.h"

struct jit_counter {
	uint64_t shift, mult, zero;
	/*
	 * A counter of fewer than 64 bits: its bits, and a full reading from the recording's start.
	 */
	uint64_t mask, cycles;
};

/*
 * Reads the @body of a PERF_RECORD_TIME_CONV, in its short or its long form. Returns false, and
 * leaves @counter alone, if it gives no usable conversion.
 */
bool jit_counter__parse(struct jit_counter *counter, struct jit_cursor body);

/*
 * A short counter's reading is taken to follow the recording's start, unless it is within a
 * sixteenth of a turn before it: a process that perf attached to wrote some records earlier.
 */
uint64_t jit_counter__to_time(const struct jit_counter *counter, uint64_t cycles);

#endif /* JIT_RECORDING_COUNTER_H */
