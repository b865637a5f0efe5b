// SPDX-License-Identifier: GPL-2.0
/* perf-PID.map: its syntax, and when it is used. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE
#define STRANGER 54321

static const char *start(struct jit_trial *trial, const char *text)
{
	jit_trial__init(trial);
	jit_synth__exec(&trial->synth, PID);
	jit_synth__mmap(&trial->synth, PID, CODE, 4096, "/memfd:code (deleted)", MAP_SHARED);
	return jit_synth__file("perf-6000001.map", text, strlen(text));
}

JIT_TEST(map_spellings, "a map reads the same however it was saved")
{
	static const char *const texts[] = {
		"7f0000000000 a0 int f(a, b)\n7f00000000a0 10 g\n",
		"0x00007F0000000000 0XA0 int f(a, b)\r\n\r\n0x7f00000000A0 0x10 g\r\n",
		"\357\273\2777f0000000000\ta0\tint f(a, b)\n \t\n  7f00000000a0   10   g",
	};

	for (size_t i = 0; i < JIT_COUNT(texts); i++) {
		struct jit_trial trial;

		start(&trial, texts[i]);
		jit_synth__sample(&trial.synth, PID, CODE + 0x9f, "int f(a, b)");
		jit_synth__sample(&trial.synth, PID, CODE + 0xa0, "g");
		jit_synth__sample(&trial.synth, PID, CODE + 0xb0, NULL);
		jit_trial__run(&trial);
		EXPECT_STR(trial.messages,
			   "perf-jit: 3 samples in JIT code, 2 named, 2 functions, 1 image\n");
		jit_trial__ask_perf(&trial);
		jit_trial__free(&trial);
	}
}

JIT_TEST(map_faults, "bad lines of a map are counted, and of overlapping rows the later wins")
{
	struct jit_trial trial;

	start(&trial, "7f0000000000 100 block\n\nwhat\n7f0000000040 -1 minus\n7f0000000040 10\n"
		      "17f0000000000000000 10 long\n7f0000000080 10 stub\n");
	jit_synth__sample(&trial.synth, PID, CODE + 0x40, "block");
	jit_synth__sample(&trial.synth, PID, CODE + 0x80, "stub");
	jit_synth__sample(&trial.synth, PID, CODE + 0x90, "block");
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, ".map: line 3 does not start with two hexadecimal numbers; 4 bad lines");
	EXPECT_SAID(&trial, "rows overlap at 1 sample ");
	jit_trial__free(&trial);
}

JIT_TEST(map_beside_a_dump, "a map fills only what the dump does not cover")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	start(&trial, "7f0000000000 40 listed\n7f0000000040 40 only listed\n");
	dump = jit_synth__dump(&trial.synth, PID);
	jit_synth_dump__load(dump, CODE, 0x40, "loaded");
	jit_synth__sample(&trial.synth, PID, CODE, "loaded");
	jit_synth__sample(&trial.synth, PID, CODE + 0x40, "only listed");
	jit_synth_dump__unload(dump, CODE);
	jit_synth__sample(&trial.synth, PID, CODE, NULL);
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(stale_map, "a map that is older than its process is not used")
{
	const struct timespec day_before[2] = { { 1700000000 - 86400, 1 }, { 1700000000 - 86400, 1 } };
	struct jit_trial trial;
	struct jit_buf *clock = &trial.synth.features[JIT_FEATURE_CLOCK_DATA];

	EXPECT(!utimensat(AT_FDCWD, start(&trial, "7f0000000000 40 f\n"), day_before, 0));
	jit_buf__u32(clock, 1);
	jit_buf__u32(clock, 1);
	jit_buf__u64(clock, 1700000000 * 1000000000ULL);
	jit_buf__u64(clock, trial.synth.now);
	jit_synth__sample(&trial.synth, PID, CODE, NULL);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "perf-6000001.map is stale");
	jit_trial__free(&trial);
}

JIT_TEST(strangers_map, "a stranger's map is used only with -f, or if the dump is theirs too")
{
	enum { PLAIN, FORCED, THEIR_DUMP, CASES };

	for (int how = PLAIN; how < CASES; how++) {
		struct jit_trial trial;
		const char *dump = NULL;

		if (chown(start(&trial, "7f0000000000 40 f\n"), STRANGER, -1)) {
			jit_test__skip("only root can give a file away");
			jit_trial__free(&trial);
			return;
		}
		if (how == THEIR_DUMP)
			dump = jit_synth__dump(&trial.synth, PID)->path;
		trial.opts.force = how == FORCED;
		jit_synth__sample(&trial.synth, PID, CODE, how == PLAIN ? NULL : "f");
		jit_synth__write(&trial.synth);
		EXPECT(!dump || !chown(dump, STRANGER, -1));
		jit_trial__run(&trial);
		EXPECT_EQ(!!strstr(trial.messages, "(uid 54321) is not you"), how == PLAIN);
		jit_trial__free(&trial);
	}
}
