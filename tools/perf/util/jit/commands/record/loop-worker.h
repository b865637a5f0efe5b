/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The child that finishes the intervals, one at a time, so that the recorder goes on draining perf's
 * pipe. If it is killed, that costs one interval, and the next gets a new child.
 */
#ifndef JIT_COMMANDS_RECORD_LOOP_WORKER_H
#define JIT_COMMANDS_RECORD_LOOP_WORKER_H

#include "../../base/spawn.h"
#include "loop-job.h"
#include "loop-stream.h"

struct jit_worker {
	struct jit_desk desk;		/* the recorder sets its folder and attachments, */
	struct jit_order order;		/* and the outcome in this */
	struct jit_child child;		/* its pid is 0 if there is none */
	int channel;			/* to it */
	bool is_busy;
};

int jit_worker__init(struct jit_worker *worker, struct jit_diag *diag);
/* Starts on the oldest interval of @stream, which @began at that time of day. */
int jit_worker__start(struct jit_worker *worker, struct jit_stream *stream, uint64_t began,
		      bool is_last, struct jit_diag *diag);
/* Whether it has been busy, and jit_worker__finish() would not wait. */
bool jit_worker__is_done(const struct jit_worker *worker);
/* Waits for it, and thins out the sideband of @stream. Returns whether the file was written. */
bool jit_worker__finish(struct jit_worker *worker, struct jit_stream *stream, struct jit_diag *diag);
/* Takes all zeros too. */
void jit_worker__free(struct jit_worker *worker);

#endif /* JIT_COMMANDS_RECORD_LOOP_WORKER_H */
