/* SPDX-License-Identifier: GPL-2.0 */
/* Injects a synthetic recording and checks the result against its truth. */
#ifndef JIT_TESTS_JUDGE_H
#define JIT_TESTS_JUDGE_H

#include "../../util/jit.h"
#include "harness.h"
#include "synth.h"

struct jit_trial {
	struct jit_synth synth;
	struct jit_inject_opts opts;	/* from "perf.data" to "out.data" in the test's folder */
	char *messages;			/* of the last run */
	unsigned int mmaps;		/* how many the output has for images */
	char image[4096];		/* the one that named the last sample */
	uint64_t image_offset;		/* and where in it */
};

void jit_trial__init(struct jit_trial *trial);
void jit_trial__free(struct jit_trial *trial);

/* Runs the engine on the files as they are, and returns its result. */
int jit_trial__inject(struct jit_trial *trial);
/* Replays the output as perf does, round by round, and checks each truth with libdw. */
void jit_trial__judge(struct jit_trial *trial);
/* Writes the recording, injects it, and judges the output. */
void jit_trial__run(struct jit_trial *trial);
/* Checks the name of each sample's ip with the perf in PATH too, or skips the test. */
void jit_trial__ask_perf(struct jit_trial *trial);

#define EXPECT_SAID(trial, text) \
	EXPECT_STR(strstr((trial)->messages, text) ? text : (trial)->messages, text)

#endif /* JIT_TESTS_JUDGE_H */
