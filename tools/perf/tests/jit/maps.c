// SPDX-License-Identifier: GPL-2.0
/* perf-PID.map: its syntax, and when it is used. */
#include <fcntl.h>
#include <inttypes.h>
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
		"7f0000000000 a0 int f(a, b)\r\r7f00000000a0 10 g\r",
		"7f0000000000 60 int f(a, b)\r7f00000000a0 10 g\n7f000000005b 45 int f(a, b)\r\n",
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

JIT_TEST(map_faults, "bad lines of a map are counted, and overlapping rows give a name in doubt")
{
	struct jit_trial trial;

	start(&trial, "7f0000000000 100 block\n\nwhat\n7f0000000040 -1 minus\n7f0000000040 10\n"
		      "17f0000000000000000 10 long\n7f0000000080 10 stub\n");
	jit_synth__sample(&trial.synth, PID, CODE + 0x40, "block");
	jit_synth__sample(&trial.synth, PID, CODE + 0x80, "stub [or block]");
	jit_synth__sample(&trial.synth, PID, CODE + 0x90, "block");
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, ".map: line 3 does not start with two hexadecimal numbers; 4 bad lines");
	EXPECT_SAID(&trial, "3 samples in JIT code, 2 named");
	jit_trial__free(&trial);
}

JIT_TEST(map_doubts, "a name in doubt gives each function once, and a block of stubs is none")
{
	struct jit_trial trial;

	start(&trial, "7f0000000000 10 a\n7f0000000000 10 b\n7f0000000000 20 a\n7f0000000000 8 c\n"
		      "7f0000000000 4 d\n7f0000000000 4 e\n"
		      "7f0000000100 100 stub ReportStubBlock<X>\n7f0000000140 10 stub<1> thunk\n");
	jit_synth__sample(&trial.synth, PID, CODE, "e [or d or c or a or others]");
	jit_synth__sample(&trial.synth, PID, CODE + 0x4, "c [or a or b]");
	jit_synth__sample(&trial.synth, PID, CODE + 0x8, "a [or b]");
	jit_synth__sample(&trial.synth, PID, CODE + 0x10, "a");
	jit_synth__sample(&trial.synth, PID, CODE + 0x140, "stub<1> thunk");
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "3 samples of toy (pid 6000001) may be in any of several functions");
	jit_trial__ask_perf(&trial);
	jit_trial__free(&trial);
}

static void note_size(struct jit_buf *times, struct jit_synth *synth, size_t size)
{
	jit_buf__printf(times, "%" PRIu64 " %zu\n", ++synth->now, size);
}

JIT_TEST(map_times, "the times of a map's rows leave only the samples near a change in doubt")
{
	const size_t row = strlen("7f0000000000 10 f\n");
	struct jit_buf times = { 0 };
	struct jit_trial trial;
	struct jit_synth *synth = &trial.synth;

	start(&trial, "7f0000000000 10 f\n7f0000000000 10 g\n7f0000000040 10 h\n7f0000000000 10 i\n");
	jit_synth__mmap(synth, PID, CODE, 4096, "//anon", MAP_PRIVATE);
	note_size(&times, synth, row);
	jit_synth__sample(synth, PID, CODE, "f");
	jit_synth__fork(synth, PID + 1, PID);
	jit_synth__sample(synth, PID, CODE + 0x40, "h");
	note_size(&times, synth, row);
	jit_synth__sample(synth, PID, CODE, "g [or f]");
	note_size(&times, synth, 3 * row);
	jit_synth__sample(synth, PID, CODE, "g");
	jit_synth__sample(synth, PID + 1, CODE, "f");
	note_size(&times, synth, 3 * row);
	jit_synth__sample(synth, PID, CODE, "i [or g]");
	jit_synth__file("perf-6000001.times", times.data, times.size);
	jit_trial__run(&trial);
	jit_trial__ask_perf(&trial);
	jit_buf__free(&times);
	jit_trial__free(&trial);
}

JIT_TEST(map_after_a_cut, "where a dump is cut, the rows that it lost count against its older code")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	struct jit_synth *synth = &trial.synth;
	size_t cut;

	start(&trial, "7f0000000000 40 old\n7f0000000040 40 dead\n7f0000000040 40 lives\n"
		      "7f0000000080 40 gone\n7f0000000080 40 torn\n7f0000000000 40 new\n");
	dump = jit_synth__dump(synth, PID);
	jit_synth_dump__load(dump, CODE, 0x40, "old");
	jit_synth_dump__load(dump, CODE + 0x40, 0x40, "dead");
	jit_synth__sample(synth, PID, CODE, "old");
	jit_synth__sample(synth, PID, CODE + 0x40, "dead");
	jit_synth_dump__load(dump, CODE + 0x40, 0x40, "lives");
	jit_synth_dump__load(dump, CODE + 0x80, 0x40, "gone");
	jit_synth_dump__load(dump, CODE + 0x80, 0x40, "torn");
	cut = dump->bytes.size - 10;
	jit_synth__sample(synth, PID, CODE, "new [or old]");
	jit_synth__sample(synth, PID, CODE + 0x40, "lives");
	jit_synth__sample(synth, PID, CODE + 0x80, "torn");
	dump->bytes.size = cut;
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "5 samples in JIT code, 4 named");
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
