/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The time for which threads were off their processors. One event takes a sample, with a stack, each
 * time that a thread is switched out. The kernel's SWITCH records tell when it came back. Each of
 * that event's samples then weighs as many nanoseconds as its wait took.
 *
 * A wait may have no sample: it began before the recording, or while `record` held that event back.
 * Such waits are added up, and samples without a stack are made up for them, so that no time is lost.
 */
#ifndef JIT_RECORDING_WAITS_H
#define JIT_RECORDING_WAITS_H

#include "sample.h"

/* The name of that event. In a recording that was made by hand it is the tracepoint's at first. */
#define JIT_WAITING_EVENT "waiting"
#define JIT_SWITCH_TRACEPOINT "sched:sched_switch"

enum jit_wait_kind {
	JIT_WAIT_NONE,
	JIT_WAIT_BLOCKED,	/* one of the next two; only the tracepoint tells which */
	JIT_WAIT_SLEEPING,
	JIT_WAIT_DISK,
	JIT_WAIT_CPU,
	JIT_WAIT_UNSAMPLED,
	JIT_WAIT_KINDS,
};

/* The innermost frame of such a wait's stack; NULL for JIT_WAIT_NONE. */
const char *jit_wait_kind__label(enum jit_wait_kind kind);

/*
 * Sets @recording->waits if it has such an event, and SWITCH records. Waits that are still open last
 * until its last record, or until @ended if that is later. Returns 0 or a negative errno.
 */
int jit_waits__find(struct jit_recording *recording, uint64_t ended, struct jit_diag *diag);
/* Accepts NULL. */
void jit_waits__delete(struct jit_waits *waits);

/* All of these accept a recording without waits. */
bool jit_waits__has_event(const struct jit_recording *recording, const struct jit_attr *attr);
/* If @sample is of a wait, sets its period and returns its kind. */
enum jit_wait_kind jit_waits__weigh(const struct jit_recording *recording, struct jit_sample *sample);

/* Use these through the next. Each leaves a made-up sample in @record, until the next call. */
void jit_waits__substitute(const struct jit_recording *recording, struct jit_record *record);
bool jit_waits__append(const struct jit_recording *recording, uint32_t index, struct jit_record *record);

/*
 * jit_reader__next(), with the made-up samples. One takes the place of a switch of its thread.
 * Those of threads that never ran come last, and @appended, which starts as 0, counts them.
 */
static inline bool jit_waits__next(struct jit_reader *reader, uint32_t *appended, struct jit_record *record)
{
	if (*appended || !jit_reader__next(reader, record))
		return reader->recording->waits && !reader->err &&
		       jit_waits__append(reader->recording, (*appended)++, record);
	if (reader->recording->waits)
		jit_waits__substitute(reader->recording, record);
	return true;
}

#endif /* JIT_RECORDING_WAITS_H */
