// SPDX-License-Identifier: GPL-2.0
/* Dumps whose header or stamps mislead, and memory that is not what it seems. */
#include <elf.h>
#include <sys/mman.h>

#include "../../util/jit/base/file.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE
#define SECOND 1000000000ULL
#define STAMP_AT 8

struct stamps {
	uint64_t times, divisor;	/* a stamp is the time * @times / @divisor */
	uint64_t flags;
	bool tell_when;
};

static void load(struct jit_synth_dump *dump, const struct stamps *stamps, uint64_t addr,
		 const char *name)
{
	size_t at = dump->bytes.size;

	dump->synth->now += SECOND;
	jit_synth_dump__load(dump, addr, 64, name);
	jit_buf__set_u64(&dump->bytes, at + STAMP_AT, dump->synth->now * stamps->times / stamps->divisor);
	dump->synth->now += SECOND;
}

JIT_TEST(odd_stamps, "stamps in any unit give each sample its own name or none")
{
	static const struct stamps kinds[] = {
		{ 1, 1000, 0, true },
		{ 1, 1000000, 0, true },
		{ 1, 1, JIT_WIRE_ARCH_TIMESTAMP, true },
		{ 5, 2, JIT_WIRE_ARCH_TIMESTAMP, false },
		{ 1, SECOND, 0, false },
		{ 0, 1, 0, false },
	};

	for (const struct stamps *kind = kinds; kind < kinds + JIT_COUNT(kinds); kind++) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;

		jit_trial__init(&trial);
		dump = jit_synth__spawn(&trial.synth, PID);
		jit_buf__set_u64(&dump->bytes, JIT_SYNTH_FLAGS_AT, kind->flags);
		load(dump, kind, CODE, "old");
		jit_synth__sample(&trial.synth, PID, CODE, kind->tell_when ? "old" : NULL);
		load(dump, kind, CODE + 64, "alone");
		jit_synth__sample(&trial.synth, PID, CODE + 64, "alone");
		load(dump, kind, CODE, "new");
		jit_synth__sample(&trial.synth, PID, CODE, kind->tell_when ? "new" : NULL);
		jit_synth__exit(&trial.synth, PID);
		jit_trial__run(&trial);
		EXPECT_EQ(!strstr(trial.messages, "warning"), kind->tell_when);
		/* The recording was made with it. */
		EXPECT(!strstr(trial.messages, "-k mono"));
		jit_trial__free(&trial);
	}
}

JIT_TEST(wrong_machine, "the recording's processor overrides the one in a dump's header")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	struct jit_buf *arch = &trial.synth.features[JIT_FEATURE_ARCH];
	struct jit_file image;

	jit_trial__init(&trial);
	jit_buf__u32(arch, sizeof("aarch64"));
	jit_buf__string(arch, jit_str("aarch64"));
	dump = jit_synth__spawn(&trial.synth, PID);
	jit_synth_dump__load(dump, CODE, 64, "f");
	jit_synth__sample(&trial.synth, PID, CODE, "f");
	jit_trial__run(&trial);
	if (EXPECT(!jit_file__open(&image, trial.image)))
		EXPECT_EQ(((const Elf64_Ehdr *)image.data)->e_machine, EM_AARCH64);
	jit_file__close(&image);
	jit_trial__free(&trial);
}

JIT_TEST(any_file_name, "a mapped file that starts as a dump does is one, and may have two headers")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	uint8_t header[JIT_WIRE_HEADER_SIZE];

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	dump->path = jit_test__path("code.log");
	jit_synth__mmap(&trial.synth, PID, 1 << 20, 4096, dump->path, MAP_PRIVATE);
	memcpy(header, dump->bytes.data, sizeof(header));
	jit_synth_dump__load(dump, CODE, 64, "f");
	jit_buf__bytes(&dump->bytes, header, sizeof(header));
	jit_synth_dump__load(dump, CODE + 64, 64, "g");
	jit_synth__sample(&trial.synth, PID, CODE, "f");
	jit_synth__sample(&trial.synth, PID, CODE + 64, "g");
	jit_trial__run(&trial);
	EXPECT(!strstr(trial.messages, "damaged"));
	jit_trial__free(&trial);
}

JIT_TEST(copied_to_large_pages, "memory over the program's code is its copy, but not over a library's")
{
	const uint64_t page = 2 << 20, library = 100 * page;
	struct jit_trial trial;

	jit_trial__init(&trial);
	jit_synth__exec(&trial.synth, PID);
	jit_synth__mmap(&trial.synth, PID, page, 4 * page, "/opt/program", MAP_PRIVATE);
	jit_synth__mmap(&trial.synth, PID, library, 4 * page, "/opt/unloaded", MAP_PRIVATE);
	jit_synth__mmap(&trial.synth, PID, 2 * page, page, "/anon_hugepage", MAP_PRIVATE);
	jit_synth__mmap(&trial.synth, PID, library + page, page, "//anon", MAP_PRIVATE);
	jit_synth__sample(&trial.synth, PID, 2 * page, NULL);
	jit_synth__sample(&trial.synth, PID, 2 * page + 8, NULL);
	jit_synth__sample(&trial.synth, PID, library + page, NULL);
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "1 sample in JIT code");
	jit_trial__free(&trial);
}
