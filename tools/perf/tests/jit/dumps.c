// SPDX-License-Identifier: GPL-2.0
/* Finding dumps, and making the most of damaged ones. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../util/jit/model/code.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE

static void work(struct jit_synth_dump *dump, uint32_t pid, uint64_t addr, const char *name,
		 bool is_named)
{
	jit_synth_dump__load(dump, addr, 64, name);
	jit_synth__sample(dump->synth, pid, addr, is_named ? name : NULL);
}

JIT_TEST(damage_in_the_middle, "damage in a dump costs only the functions that it hits, and misnames none")
{
	static const struct { size_t at; uint32_t value; } faults[] = {
		{ 4, 0 }, { 4, 8 }, { 4, 0xfffffff0 }, { 40, 1 << 28 },
	};

	for (size_t i = 0; i < JIT_COUNT(faults); i++) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;
		char where[64];
		size_t at;

		jit_trial__init(&trial);
		dump = jit_synth__spawn(&trial.synth, PID);
		work(dump, PID, CODE, "before", true);
		work(dump, PID, CODE + 64, "replaced by the one that is hit", true);
		at = dump->bytes.size;
		work(dump, PID, CODE + 64, "hit", false);
		work(dump, PID, CODE + 128, "after", true);
		jit_buf__set_u32(&dump->bytes, at + faults[i].at, faults[i].value);
		jit_trial__run(&trial);
		snprintf(where, sizeof(where), "jit-%u.dump is damaged at byte %zu", PID, at);
		EXPECT(strstr(trial.messages, where));
		jit_trial__free(&trial);
	}
}

JIT_TEST(buffer_written_twice, "a dump goes on after the bytes that a forked Python repeats")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	uint8_t repeated[200];

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	work(dump, PID, CODE, "one", true);
	work(dump, PID, CODE + 64, "two", true);
	memcpy(repeated, dump->bytes.data + dump->bytes.size - sizeof(repeated), sizeof(repeated));
	jit_buf__bytes(&dump->bytes, repeated, sizeof(repeated));
	work(dump, PID, CODE + 64, "three", true);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "reading goes on");
	jit_trial__free(&trial);
}

JIT_TEST(children_write_to_the_parents_dump, "a child's code in its parent's dump is shared only if the memory is")
{
	for (int shared = 0; shared < 2; shared++) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;

		jit_trial__init(&trial);
		dump = jit_synth__spawn(&trial.synth, PID);
		if (shared)
			jit_synth__mmap(&trial.synth, PID, CODE, 4096, "/dev/zero (deleted)", MAP_SHARED);
		jit_synth__fork(&trial.synth, PID + 1, PID);
		work(dump, PID, CODE, "of the parent", true);
		jit_synth__sample(&trial.synth, PID + 1, CODE, shared ? "of the parent" : NULL);
		dump->pid = PID + 1;
		work(dump, PID + 1, CODE + 64, "of the child", true);
		jit_synth__sample(&trial.synth, PID, CODE + 64, shared ? "of the child" : NULL);
		jit_trial__run(&trial);
		jit_trial__free(&trial);
	}
}

JIT_TEST(search_folders, "a dump that was moved is missed by name, and found with --jit-search")
{
	const char *folder = jit_test__path("moved");
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	work(dump, PID, CODE, "f", true);
	EXPECT(!mkdir(folder, 0700));
	dump->path = jit_test__path("moved/jit-6000001.dump");
	jit_synth__write(&trial.synth);
	EXPECT(!jit_trial__inject(&trial));
	EXPECT_SAID(&trial, "jit-6000001.dump, the dump of toy (pid 6000001), is missing");

	trial.opts.search_dirs = &folder;
	trial.opts.nr_search_dirs = 1;
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(dump_of_a_later_process, "a dump that a later process overwrote names nothing in the first")
{
	struct jit_synth_dump *first, *second;
	struct jit_trial trial;

	jit_trial__init(&trial);
	first = jit_synth__spawn(&trial.synth, PID);
	work(first, PID, CODE, "first", false);
	jit_synth__exit(&trial.synth, PID);
	second = jit_synth__spawn(&trial.synth, PID);
	work(second, PID, CODE, "second", true);
	first->path = NULL;
	second->path = jit_test__path("jit-6000001.dump");
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "was written by another process");
	jit_trial__free(&trial);
}

JIT_TEST(only_regular_files, "a FIFO in the place of a dump is not opened")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	work(dump, PID, CODE, "f", false);
	EXPECT(!mkfifo(dump->path, 0600));
	dump->path = NULL;
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "is not a regular file");
	jit_trial__free(&trial);
}

JIT_TEST(name_past_the_limit, "a name past the limit is refused, and no older name shows through")
{
	char *name = calloc(1, JIT_MAX_NAME + 2);
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	if (!EXPECT(name))
		return;
	memset(name, 'x', JIT_MAX_NAME + 1);
	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	work(dump, PID, CODE, "older", true);
	work(dump, PID, CODE, name, false);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "past the limit of 1 MiB for a name");
	jit_trial__free(&trial);
	free(name);
}

JIT_TEST(truncated_while_mapped, "a file that is truncated under us reads as zeros, and says so")
{
	uint8_t ones[1 << 17];
	struct jit_file file;
	const char *path;

	memset(ones, 1, sizeof(ones));
	path = jit_synth__file("shrinks", ones, sizeof(ones));
	if (!EXPECT(!jit_file__open(&file, path)))
		return;
	EXPECT(!truncate(path, 0));
	EXPECT_EQ(file.data[sizeof(ones) - 1], 0);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	EXPECT(file.shrank);
	jit_file__close(&file);
}
