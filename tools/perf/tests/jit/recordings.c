// SPDX-License-Identifier: GPL-2.0
/* Kinds of recording that the host's perf may be unable to make. */
#include <unistd.h>

#include "../../util/jit/recording/reader.h"
#include "../../util/jit/recording/writer.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE

static void reuse_an_address(struct jit_synth *synth)
{
	struct jit_synth_dump *dump = jit_synth__spawn(synth, PID);
	static const char *const names[] = { "one", "two", "three" };

	jit_synth_dump__load(dump, CODE + 4096, 64, "never sampled");
	for (size_t i = 0; i < JIT_COUNT(names); i++) {
		jit_synth_dump__load(dump, CODE, 64, names[i]);
		jit_synth__sample(synth, PID, CODE + 8, names[i]);
		jit_synth__round(synth);
	}
}

JIT_TEST(other_byte_order, "perf reads our output for a recording of the other byte order")
{
	struct jit_trial trial;

	jit_trial__init(&trial);
	trial.synth.swap = true;
	trial.synth.sample_type |= JIT_SAMPLE_CALLCHAIN | JIT_SAMPLE_ID;
	reuse_an_address(&trial.synth);
	jit_trial__run(&trial);
	EXPECT_STR(trial.messages, "perf-jit: 3 samples in JIT code, 3 named, 3 functions, 3 images\n");
	jit_trial__ask_perf(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(code_outside_the_ip, "callchains, branches, registers and stacks touch code, after group reads")
{
	static const uint64_t types[] = {
		JIT_SAMPLE_CALLCHAIN, JIT_SAMPLE_BRANCH_STACK, JIT_SAMPLE_REGS_USER,
		JIT_SAMPLE_REGS_USER | JIT_SAMPLE_STACK_USER,
	};

	for (size_t i = 0; i < 2 * JIT_COUNT(types); i++) {
		struct jit_trial trial;

		jit_trial__init(&trial);
		trial.synth.swap = i % 2;
		trial.synth.sample_type |= types[i / 2] | JIT_SAMPLE_READ | JIT_SAMPLE_ID;
		trial.synth.read_format = JIT_READ_GROUP | JIT_READ_ID;
		trial.synth.elsewhere = 0x400000;
		reuse_an_address(&trial.synth);
		jit_trial__run(&trial);
		EXPECT_SAID(&trial, " 3 functions");
		jit_trial__free(&trial);
	}
}

/* The payload looks like a record, so that a reader that does not skip it goes wrong. */
static void add_aux_trace(struct jit_synth *synth)
{
	struct jit_buf body = { 0 }, *index = &synth->features[JIT_FEATURE_AUXTRACE];
	size_t at;

	jit_buf__u64(&body, JIT_RECORD_HEADER_SIZE);
	jit_buf__zeros(&body, 32);
	at = jit_synth__record(synth, JIT_RECORD_AUXTRACE, &body);
	jit_record__end(&synth->data, jit_record__begin(&synth->data, JIT_RECORD_SAMPLE, 0));
	jit_buf__u64(index, 1);
	jit_buf__u64(index, JIT_SYNTH_DATA_AT + at);
	jit_buf__u64(index, JIT_RECORD_HEADER_SIZE + body.size);
	jit_buf__free(&body);
}

JIT_TEST(aux_trace, "an AUX trace takes all code, and its index still points at it")
{
	struct jit_diag diag = { 0 };
	struct jit_recording output;
	struct jit_trial trial;

	jit_trial__init(&trial);
	reuse_an_address(&trial.synth);
	add_aux_trace(&trial.synth);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "3 named, 4 functions");

	if (EXPECT(!jit_recording__open(&output, trial.opts.output, false, &diag))) {
		struct jit_cursor index = output.features[JIT_FEATURE_AUXTRACE];
		struct jit_cursor file = jit_cursor(output.parts->file.data, output.parts->end, false);

		EXPECT_EQ(jit_cursor__u64(&index), 1);
		jit_cursor__take(&file, jit_cursor__u64(&index));
		EXPECT_EQ(jit_cursor__u32(&file), JIT_RECORD_AUXTRACE);
	}
	jit_recording__close(&output);
	jit_trial__free(&trial);
}

JIT_TEST(compressed2, "samples are found in compressed records of the newer kind")
{
	struct jit_trial trial;

	jit_trial__init(&trial);
	reuse_an_address(&trial.synth);
	jit_synth__compress(&trial.synth, JIT_RECORD_COMPRESSED2, 50);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "3 samples in JIT code, 3 named, 3 functions");
	jit_trial__free(&trial);
}

JIT_TEST(without_the_monotonic_clock, "without -k mono, only what is certain is named")
{
	for (int timed = 0; timed < 2; timed++) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;
		struct jit_synth *synth = &trial.synth;

		jit_trial__init(&trial);
		synth->monotonic = false;
		synth->sample_type &= timed ? UINT64_MAX : ~(uint64_t)JIT_SAMPLE_TIME;
		dump = jit_synth__spawn(synth, PID);
		jit_synth_dump__load(dump, CODE + 64, 64, "alone");
		jit_synth_dump__load(dump, CODE, 64, "old");
		jit_synth__sample(synth, PID, CODE + 64, "alone");
		jit_synth__sample(synth, PID, CODE, timed ? "old" : NULL);
		synth->now += 1000000000;
		jit_synth__sample(synth, PID, CODE, NULL);
		jit_synth_dump__load(dump, CODE, 64, "new");
		jit_synth__sample(synth, PID, CODE, NULL);
		synth->now += 1000000000;
		jit_synth__sample(synth, PID, CODE, timed ? "new" : NULL);
		jit_trial__run(&trial);
		EXPECT_SAID(&trial, "-k mono");
		jit_trial__free(&trial);
	}
}

JIT_TEST(cut_anywhere, "a recording that is cut anywhere gives its whole records or a clear error")
{
	struct jit_trial trial;
	struct stat st;

	jit_trial__init(&trial);
	reuse_an_address(&trial.synth);
	EXPECT(!stat(jit_synth__write(&trial.synth), &st));
	for (off_t size = st.st_size - 1; size >= 0; size -= 7) {
		EXPECT(!truncate(trial.opts.input, size));
		EXPECT_EQ(!jit_trial__inject(&trial), size >= JIT_SYNTH_DATA_AT);
		EXPECT_SAID(&trial, "perf.data");
		if ((size_t)size >= JIT_SYNTH_DATA_AT + trial.synth.data.size)
			jit_trial__judge(&trial);
	}
	jit_trial__free(&trial);
}
