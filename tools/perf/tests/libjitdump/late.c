// SPDX-License-Identifier: GPL-2.0
/* Lines that come one call at a time: what they cost, and that stock perf ends up with them all. */
#include "support.h"

#define ADDRESS 0x100000
#define CODE_SIZE 16384
#define FILE_NAME "a/long/path/to/the/source.x"

enum ending { BY_CLOSE, BY_EXIT, BY_UNLOAD, BY_MOVE, BY_LOAD, BY_CHILD, ENDINGS };

static const struct jitdump_code code = {
	.struct_size = sizeof(code), .name = "f", .address = ADDRESS, .size = CODE_SIZE,
};

/* Gives each of the first @count offsets the line one past it, in a scattered order. */
static struct jitdump *add_rows(uint32_t count)
{
	struct jitdump *dump = open_dump(0, 0);

	EXPECT_EQ(jitdump_load(dump, &code), 0);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t offset = i * 7919 % count;
		const struct jitdump_line row = { offset, offset + 1, 0, FILE_NAME };

		EXPECT_EQ(jitdump_add_lines(dump, ADDRESS, &row, 1), 0);
	}
	return dump;
}

/* Ends the process, which only BY_EXIT does in a way that runs the library's destructor. */
static _Noreturn void write_and_end(uint32_t count, enum ending ending)
{
	/* A leak checker has to find the handle that is still open at the exit. */
	static struct jitdump *volatile dump;
	int err = 0;

	dump = add_rows(count);
	if (ending == BY_EXIT)
		exit(0);
	if (ending == BY_CLOSE)
		err = jitdump_close(dump);
	else if (ending == BY_UNLOAD)
		err = jitdump_unload(dump, ADDRESS);
	else if (ending == BY_MOVE)
		err = jitdump_move(dump, ADDRESS, 2 * ADDRESS);
	else
		err = jitdump_load(dump, &code);
	_exit(err != 0);
}

/* Returns the size of the dump's records. */
static size_t expect_whole_table(uint32_t count, enum ending ending)
{
	struct jitdump *parents = ending == BY_CHILD ? add_rows(count) : NULL;
	const struct record *table = NULL;
	struct contents file;
	pid_t child;
	size_t size;

	/* The test's folder is made on first use, which must not be in the child. */
	jit_test__path("dumps");
	fflush(NULL);
	child = fork();
	if (!child && parents)
		_exit(jitdump_move(parents, ADDRESS, 2 * ADDRESS) != 0);
	if (!child)
		write_and_end(count, ending);
	EXPECT_EQ(wait_for(child), 0);
	jitdump_close(parents);
	file = read_dump(dump_path(child));
	for (size_t i = 0; i + 1 < file.count; i++) {
		if (file.records[i].id == LINES && EXPECT_EQ(file.records[i + 1].id, LOAD))
			table = &file.records[i];
	}
	if (EXPECT(table) && EXPECT_EQ(u64_at(table->body, 8), count + 1)) {
		for (size_t i = 0, at = 16; i < count; i++, at += 16 + sizeof(FILE_NAME)) {
			if (!EXPECT_EQ(u64_at(table->body, at), ADDRESS + i) ||
			    !EXPECT_EQ(u32_at(table->body, at + 8), i + 1))
				break;
		}
	}
	size = file.end;
	free_contents(&file);
	return size;
}

JIT_TEST(late_lines_all_arrive, "library: the last table has all late lines, however the code ends")
{
	for (int ending = 0; ending < ENDINGS; ending++)
		expect_whole_table(100, ending);
}

JIT_TEST(late_lines_are_linear, "library: late lines cost disk in proportion to their number")
{
	for (uint32_t count = 100; count <= 10000; count *= 10) {
		size_t rows = count * (16 + sizeof(FILE_NAME));

		EXPECT(expect_whole_table(count, BY_CLOSE) < 3 * CODE_SIZE + 8 * rows);
	}
}

JIT_TEST(tier_precedes_load, "library: a tier comes before its load, unless the caller is older")
{
	struct jitdump *dump = open_dump(0, 0);
	struct jitdump_code tiered = code;
	struct contents file;

	tiered.tier = "baseline";
	EXPECT_EQ(jitdump_load(dump, &tiered), 0);
	tiered.struct_size = offsetof(struct jitdump_code, tier);
	EXPECT_EQ(jitdump_load(dump, &tiered), 0);
	EXPECT_EQ(jitdump_close(dump), 0);
	file = read_dump(dump_path(getpid()));
	if (EXPECT_EQ(file.count, 4) && EXPECT_EQ(file.records[0].id, TIER)) {
		EXPECT_EQ(u64_at(file.records[0].body, 0), ADDRESS);
		EXPECT_STR(file.records[0].body + 8, "baseline");
		EXPECT(file.records[1].id == LOAD && file.records[2].id == LOAD);
	}
	free_contents(&file);
}
