/* SPDX-License-Identifier: GPL-2.0 */
/* record --loop: one perf records without end, and each interval of its samples becomes a file. */
#ifndef JIT_COMMANDS_RECORD_LOOP_H
#define JIT_COMMANDS_RECORD_LOOP_H

#include "loop-hooks.h"
#include "loop-worker.h"

/* All zeros is one that is off. */
struct jit_loop {
	struct jit_loop_folder folder;
	char beside[PATH_MAX];	/* a name in that folder, for struct jit_raw */
	struct jit_stream stream;
	struct jit_worker worker;
	struct jit_hooks hooks;
	uint64_t epoch;		/* the time of day at which CLOCK_MONOTONIC was 0 */
	uint64_t pinged, heard;	/* when perf was last told to drain its buffers, and last wrote */
	uint64_t rounds;	/* those of the stream, when it was told */
	uint64_t written, lost;	/* intervals */
	bool has_ended;
};

/* Makes the folder. Call it before the environment is changed. Free @loop in any case. */
int jit_loop__prepare(struct jit_loop *loop, const struct jit_request *request, struct jit_diag *diag);
/* Begins the first interval. perf is then to write to the stream's pipe. */
int jit_loop__begin(struct jit_loop *loop, struct jit_raw *raw, uint64_t interval,
		    struct jit_diag *diag);
/* Call it when the stream can be read, and some times a second. It waits for nothing. */
void jit_loop__tick(struct jit_loop *loop, struct jit_diag *diag);
/* Once perf has ended, finishes the intervals that are left, and gives --exec some time. */
int jit_loop__end(struct jit_loop *loop, struct jit_diag *diag);
void jit_loop__free(struct jit_loop *loop, struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_LOOP_H */
