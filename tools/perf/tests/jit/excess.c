// SPDX-License-Identifier: GPL-2.0
/* Small inputs that ask for too much, and damage that could mislead. */
#include <sys/mman.h>
#include <zstd.h>

#include "../../util/jit/logs/dump.h"
#include "../../util/jit/model/process.h"
#include "../../util/jit/inject/rounds.h"
#include "../../util/jit/recording/writer.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE

/* How many rows the reader gives to the function of this @index in @written. */
static uint32_t count_rows(const struct jit_synth_dump *written, uint32_t index)
{
	const char *path = jit_synth__file("dump", written->bytes.data, written->bytes.size);
	struct jit_dump *dump = calloc(1, sizeof(*dump));
	struct jit_tables tables = { 0 };
	struct jit_diag diag = { 0 };
	uint32_t count = JIT_NONE;

	if (dump && !jit_file__open(&dump->source.file, path) && !jit_dump__read(dump, &diag) &&
	    index < dump->codes.count && !jit_code__tables(&dump->codes.at[index], &tables, &diag))
		count = tables.rows.count;
	jit_tables__free(&tables);
	jit_dump__delete(dump);
	return count;
}

/* Rows take turns between the innermost of @depth calls and the one at depth @other. */
static uint32_t rows_of_seesaw(uint32_t count, uint32_t depth, uint32_t other, uint32_t name_size)
{
	uint32_t (*rows)[2] = calloc(count, sizeof(*rows));
	uint32_t (*positions)[7] = calloc(depth + 1, sizeof(*positions));
	char *name = calloc(name_size + 1, 1);
	struct jit_synth_dump *dump;
	struct jit_synth synth;

	if (!rows || !positions || !name)
		abort();
	for (uint32_t i = 0; i < count; i++) {
		rows[i][0] = i;
		rows[i][1] = i % 2 ? other : depth;
	}
	for (uint32_t i = 0; i <= depth; i++)
		positions[i][0] = i - 1;
	memset(name, 'f', name_size);

	jit_synth__init(&synth);
	dump = jit_synth__dump(&synth, PID);
	jit_synth_dump__inlines(dump, CODE, &(struct jit_synth_inlines){
		rows, positions, count, depth + 1, { name, name_size + 1 },
	});
	jit_synth_dump__load(dump, CODE, count, "seesaw");
	count = count_rows(dump, 0);
	jit_synth__free(&synth);
	free(name);
	free(positions);
	free(rows);
	return count;
}

JIT_TEST(seesaw, "inlined calls that would swell an image are left out")
{
	EXPECT_EQ(rows_of_seesaw(20000, 1000, 990, 100), 20000);
	EXPECT_EQ(rows_of_seesaw(20000, 100, 0, 100), 20000);
	EXPECT_EQ(rows_of_seesaw(20000, 1000, 0, 100), 0);
	EXPECT_EQ(rows_of_seesaw(20000, 2, 0, 1 << 20), 20000);
	EXPECT_EQ(rows_of_seesaw(20000, 1000, 990, 1 << 20), 0);
}

JIT_TEST(orphan, "a table whose load is lost goes to no other code at its address")
{
	const struct jit_wire_row row = { .line = 7, .file = jit_str("toy.c") };
	struct jit_synth_dump *dump;
	struct jit_synth synth;

	jit_synth__init(&synth);
	dump = jit_synth__dump(&synth, PID);
	jit_synth_dump__load(dump, CODE, 16, "earlier");
	jit_synth_dump__lines(dump, CODE + 16, &row, 1);
	jit_synth_dump__load(dump, CODE + 16, 16, "neighbour");
	jit_synth_dump__lines(dump, CODE, &row, 1);
	EXPECT_EQ(count_rows(dump, 0), 0);

	jit_buf__printf(&dump->bytes, "what is left of its load");
	jit_synth_dump__load(dump, CODE + 32, 16, "bystander");
	jit_synth_dump__load(dump, CODE, 16, "later");
	EXPECT_EQ(count_rows(dump, 0), 0);
	EXPECT_EQ(count_rows(dump, 1), 1);
	EXPECT_EQ(count_rows(dump, 3), 0);
	jit_synth__free(&synth);
}

/* Injects a recording in which half a million forks are packed into a few KB. */
static int inject_forks(struct jit_trial *trial)
{
	struct jit_buf forks = { 0 }, *data = &trial->synth.data;
	uint8_t packed[1024];
	size_t size;

	jit_synth__fork(&trial->synth, PID, PID + 1);
	for (int i = 0; i < 1 << 13; i++)
		jit_buf__bytes(&forks, trial->synth.cpus[0].data, trial->synth.cpus[0].size);
	size = ZSTD_compress(packed, sizeof(packed), forks.data, forks.size, 1);
	for (int i = 0; i < 1 << 6 && EXPECT(!ZSTD_isError(size)); i++) {
		size_t at = jit_record__begin(data, JIT_RECORD_COMPRESSED, 0);

		jit_buf__bytes(data, packed, size);
		jit_record__end(data, at);
	}
	jit_buf__free(&forks);
	jit_synth__write(&trial->synth);
	return jit_trial__inject(trial);
}

JIT_TEST(fork_bomb, "a recording that unpacks to endless processes is refused")
{
	struct jit_trial trial;

	jit_trial__init(&trial);
	EXPECT_EQ(inject_forks(&trial), -E2BIG);
	EXPECT(strstr(trial.messages, "more mappings and processes than it has bytes"));
	jit_trial__free(&trial);
}

JIT_TEST(packed_rounds, "rounds inside one compressed record take no memory")
{
	const struct jit_record packed = { .start = 256 }, next = { .start = 512 };
	struct jit_rounds rounds = { 0 };

	for (uint64_t time = 1; time <= 101; time++) {
		jit_rounds__note(&rounds, time <= 100 ? &packed : &next, time);
		EXPECT(!jit_rounds__close(&rounds));
	}
	if (EXPECT_EQ(rounds.list.count, 2)) {
		EXPECT_EQ(rounds.list.at[0].latest, 100);
		EXPECT_EQ(rounds.list.at[1].start, next.start);
	}
	jit_array__free(&rounds.list);
}

JIT_TEST(huge_event, "a piped event that is larger than a page is refused")
{
	struct jit_buf out = { 0 };
	struct jit_trial trial;
	size_t at;

	jit_trial__init(&trial);
	jit_buf__u64(&out, JIT_PERF_MAGIC);
	jit_buf__u64(&out, JIT_PERF_PIPE_HEADER_SIZE);
	at = jit_record__begin(&out, JIT_RECORD_ATTR, 0);
	jit_buf__u32(&out, 0);
	jit_buf__u32(&out, 60000);
	jit_buf__zeros(&out, 60000);
	jit_record__end(&out, at);
	jit_synth__file("perf.data", out.data, out.size);
	EXPECT_EQ(jit_trial__inject(&trial), -EINVAL);
	EXPECT(strstr(trial.messages, "the event at byte 16 is damaged"));
	jit_buf__free(&out);
	jit_trial__free(&trial);
}

JIT_TEST(one_pid, "each of many processes with one pid is found by its time")
{
	struct jit_processes all = { 0 };

	for (uint64_t time = 10; time <= 3000; time += 10)
		EXPECT(!jit_processes__fork(&all, PID, 1, time));
	EXPECT(!jit_processes__find(&all, PID, 9));
	for (uint64_t time = 10; time < 3010; time++)
		EXPECT(jit_processes__find(&all, PID, time) == all.list.at[time / 10 - 1]);
	jit_processes__free(&all);
}

JIT_TEST(dead_tables, "the unwinding tables of dead code are not mapped again")
{
	const int count = 50;
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	trial.synth.sample_type |= JIT_SAMPLE_REGS_USER | JIT_SAMPLE_STACK_USER;
	dump = jit_synth__spawn(&trial.synth, PID);
	for (int i = 0; i < count; i++) {
		const char name[] = { 'A' + i, 0 };

		jit_synth__mmap(&trial.synth, PID, CODE, JIT_SYNTH_CODE_SIZE, "//anon", MAP_PRIVATE);
		jit_synth_dump__load(dump, CODE, 16, name);
		jit_synth__sample(&trial.synth, PID, CODE, name);
	}
	jit_trial__run(&trial);
	EXPECT_EQ(trial.mmaps, 2 * count);
	jit_trial__free(&trial);
}
