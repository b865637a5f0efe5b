// SPDX-License-Identifier: GPL-2.0
/* What each call writes, field by field, and what it refuses. */
#include <elf.h>

#include "support.h"

static const struct jitdump_code plain = {
	.struct_size = sizeof(plain), .name = "f", .address = 0x1000, .size = 10,
};

static struct contents finish(struct jitdump *dump)
{
	EXPECT_EQ(jitdump_close(dump), 0);
	return read_dump(dump_path(getpid()));
}

JIT_TEST(header_and_life, "library: the header, a load, a move, an unload and the close")
{
	struct jitdump *dump = open_dump(0, 0);
	size_t size;
	Elf32_Ehdr *self = (void *)read_file("/proc/self/exe", &size);
	uint64_t before = jitdump_now(dump);
	struct jitdump_code code = plain;
	struct contents file;
	struct stat st;

	code.bytes = "0123456789";
	code.timestamp = 77;
	EXPECT_EQ(jitdump_load(dump, &code), 0);
	EXPECT_EQ(jitdump_move(dump, 0x1000, 0x2000), 0);
	EXPECT_EQ(jitdump_unload(dump, 0x1000), -ENOENT);
	EXPECT_EQ(jitdump_unload(dump, 0x2000), 0);
	EXPECT_EQ(jitdump_move(dump, 0x2000, 0x3000), -ENOENT);
	file = finish(dump);
	EXPECT(!stat(dump_path(getpid()), &st) && (st.st_mode & 0777) == 0600);
	EXPECT_EQ(u32_at(file.bytes, 4), 1);
	EXPECT_EQ(u32_at(file.bytes, 12), self->e_machine);
	EXPECT_EQ(u32_at(file.bytes, 16), 0x4a44554c);
	EXPECT_EQ(u32_at(file.bytes, 20), getpid());
	EXPECT_EQ(u64_at(file.bytes, 32), 0);
	if (EXPECT_EQ(file.count, 4) && EXPECT_EQ(file.end, file.size)) {
		const struct record *load = file.records, *move = load + 1, *unload = load + 2;

		EXPECT_EQ(load->time, 77);
		EXPECT_EQ(u32_at(load->body, 4), gettid());
		EXPECT(!memcmp(load->body + 42, code.bytes, 10));
		EXPECT(move->id == MOVE && move->time >= before && move->time <= jitdump_now(NULL));
		EXPECT(u64_at(move->body, 16) == 0x1000 && u64_at(move->body, 24) == 0x2000);
		EXPECT_EQ(u64_at(move->body, 32), 10);
		EXPECT_EQ(u64_at(move->body, 40), u64_at(load->body, 32));
		EXPECT(unload->id == UNLOAD && u64_at(unload->body, 8) == 0x2000);
		EXPECT_EQ(file.records[3].id, CLOSE);
	}
	free_contents(&file);
	free(self);
}

JIT_TEST(counter_clock, "library: JITDUMP_USE_ARCH_TIMESTAMP=1 selects the CPU's counter")
{
#if defined(__x86_64__) || defined(__aarch64__)
	struct contents file;
	struct jitdump *dump;
	uint64_t before, after;

	setenv("JITDUMP_USE_ARCH_TIMESTAMP", "1", 1);
	dump = open_dump(0, 0);
	unsetenv("JITDUMP_USE_ARCH_TIMESTAMP");
#ifdef __x86_64__
	before = __builtin_ia32_rdtsc();
#else
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(before));
#endif
	EXPECT_EQ(jitdump_load(dump, &plain), 0);
	after = jitdump_now(dump);
	file = finish(dump);
	EXPECT_EQ(u64_at(file.bytes, 32), 1);
	EXPECT(file.records[0].time >= before && file.records[0].time <= after);
	free_contents(&file);
#else
	jit_test__skip("no counter is read on this architecture");
#endif
}

JIT_TEST(inline_trees, "library: inlined calls are written with each string once")
{
	char same_name[] = "f";
	const struct jitdump_position positions[] = {
		{ "f", "f.x", JITDUMP_NO_CALLER, 3, 4, 1, 2 }, { same_name, NULL, 0, 7, 0, 0, 0 },
	};
	const struct jitdump_range ranges[] = { { 0, 1 }, { 6, JITDUMP_NO_POSITION } };
	const int32_t wanted[] = { 0, 1, 6, -1, -1, 0, 1, 1, 2, 3, 4, 0, 0, -1, 0, 0, 7, 0 };
	struct jitdump *dump = open_dump(0, 0);
	struct jitdump_code code = plain;
	struct contents file;

	code.positions = positions;
	code.nr_positions = 2;
	code.ranges = ranges;
	code.nr_ranges = 2;
	EXPECT_EQ(jitdump_load(dump, &code), 0);
	file = finish(dump);
	if (EXPECT_EQ(file.records[0].id, INLINES) &&
	    EXPECT_EQ(file.records[0].size, 48 + sizeof(wanted) + 6)) {
		const char *body = file.records[0].body;

		EXPECT(u64_at(body, 8) == 2 && u64_at(body, 16) == 2 && u64_at(body, 24) == 2);
		EXPECT(!memcmp(body + 32, wanted, sizeof(wanted)));
		EXPECT(!memcmp(body + 32 + sizeof(wanted), "f\0f.x", 6));
	}
	free_contents(&file);
}

JIT_TEST(late_lines, "library: late lines are followed by their own load")
{
	const struct jitdump_line line = { 2, 9, 0, "late.x" };
	const struct jitdump_line more[] = { { 0, 8, 0, "more.x" }, { 6, 10, 0, "more.x" } };
	struct jitdump *dump = open_dump(0, 0);
	struct contents file;

	EXPECT_EQ(jitdump_load(dump, &plain), 0);
	EXPECT_EQ(log_numbered(dump, 1), 0);
	EXPECT_EQ(jitdump_add_lines(dump, 0x1000, &line, 1), 0);
	EXPECT_EQ(jitdump_add_lines(dump, 0x1000, more, 2), 0);
	EXPECT_EQ(jitdump_add_lines(dump, 0x1001, &line, 1), -ENOENT);
	EXPECT_EQ(jitdump_move(dump, 0x1000, 0x2000), 0);
	EXPECT_EQ(jitdump_add_lines(dump, 0x2000, &line, 1), -EALREADY);
	file = finish(dump);
	if (EXPECT_EQ(file.count, 9)) {
		const char *table = file.records[3].body;

		EXPECT(u64_at(table, 8) == 2 && u64_at(table, 16) == 0x1002);
		EXPECT_EQ(u64_at(table, 16 + 16 + sizeof("late.x")), 0x100a);
		EXPECT_EQ(file.records[4].time, file.records[0].time + 1);
		EXPECT_STR(file.records[4].body + 40, "f");
		table = file.records[5].body;
		EXPECT_EQ(u64_at(table, 8), 4);
		for (size_t i = 0; i < 3; i++)
			EXPECT_EQ(u32_at(table, 24 + i * (16 + sizeof("late.x"))), 8 + i);
	}
	free_contents(&file);
}

/* A section at 0x9000 with a "zPLR" CIE, and FDEs for 0x1006, for 0x5000 and for 0x1000. */
static const struct {
	uint32_t cie_size, cie_id;
	uint8_t cie[24];
	struct {
		uint32_t size, cie_distance, start, range;
		uint8_t rest[8];
	} fdes[3];
} section = {
	28, 0, { 1, 'z', 'P', 'L', 'R', 0, 1, 0x78, 16, 7, 0x9b, 1, 2, 3, 4, 0x1b, 0x1b, 0x0c, 7, 8 },
	{
		{ 20, 36, 0x1006 - 0x9028, 100, { 4, 9, 9, 9, 9, 0x0e, 16 } },
		{ 20, 60, 0x5000 - 0x9040, 8, { 4, 9, 9, 9, 9, 0x0e, 24 } },
		{ 20, 84, 0x1000 - 0x9058, 6, { 4, 9, 9, 9, 9, 0x0e, 32 } },
	},
};

static struct jitdump_code with_unwinding(const void *eh_frame, size_t size)
{
	struct jitdump_code code = plain;

	code.eh_frame = eh_frame;
	code.eh_frame_size = size;
	code.eh_frame_address = 0x9000;
	return code;
}

/* Follows an entry of the search table, with the data at 0x1010, as an unwinder would. */
static void expect_fde(const char *data, uint32_t hdr, int entry, uint32_t start, uint32_t range,
		       char frame_size)
{
	uint32_t fde = hdr + u32_at(data, hdr + 16 + 8 * entry);

	EXPECT_EQ(0x1010 + hdr + u32_at(data, hdr + 12 + 8 * entry), start);
	EXPECT_EQ(0x1010 + fde + 8 + u32_at(data, fde + 8), start);
	EXPECT_EQ(u32_at(data, fde + 12), range);
	EXPECT(data[fde + 16] == 0 && data[fde + 17] == 0x0e && data[fde + 18] == frame_size);
	EXPECT(!memcmp(data + fde + 4 - u32_at(data, fde + 4) + 8,
		       "\1zR\0\1\x78\x10\1\x1b\x0c\7\x08", 12));
}

JIT_TEST(unwinding, "library: the code's own FDEs are rebased, sorted and indexed")
{
	struct jitdump_code code = with_unwinding(&section, sizeof(section));
	struct jitdump *dump = open_dump(0, 0);
	struct contents file;

	EXPECT_EQ(jitdump_load(dump, &code), 0);
	code.room_after = 4096;
	EXPECT_EQ(jitdump_load(dump, &code), 0);
	file = finish(dump);
	if (EXPECT_EQ(count_records(&file, UNWIND), 2)) {
		const char *body = file.records[0].body;
		uint32_t hdr = u64_at(body, 0) - u64_at(body, 8);

		EXPECT_EQ(u64_at(body, 16), 0);
		EXPECT_EQ(u64_at(file.records[2].body, 16), u64_at(body, 0));
		EXPECT_EQ(hdr + 4 + u32_at(body + 24, hdr + 4), 0);
		EXPECT_EQ(u32_at(body + 24, hdr + 8), 2);
		expect_fde(body + 24, hdr, 0, 0x1000, 6, 32);
		expect_fde(body + 24, hdr, 1, 0x1006, 4, 16);
	}
	free_contents(&file);
}

JIT_TEST(damaged_unwinding, "library: a damaged .eh_frame is refused or logged whole")
{
	struct jitdump *dump = open_dump(0, 0);
	size_t logged = 0, tries = 20000;
	struct contents file;
	uint64_t seed = 3;

	for (size_t i = 0; i < tries; i++) {
		size_t size = sizeof(section) - (i % 4 ? 0 : jit_test__random(&seed) % 100);
		char *copy = malloc(size);
		struct jitdump_code code = with_unwinding(copy, size);

		if (!copy)
			abort();
		memcpy(copy, &section, size);
		for (size_t flips = 0; flips <= i % 3; flips++)
			copy[jit_test__random(&seed) % size] = (char)jit_test__random(&seed);
		logged += !jitdump_load(dump, &code);
		free(copy);
	}
	file = finish(dump);
	EXPECT(logged > 0 && logged < tries);
	EXPECT_EQ(count_records(&file, LOAD), logged);
	free_contents(&file);
}

#define EXPECT_REFUSED(error, ...) do {					\
	struct jitdump_code bad = plain;				\
									\
	__VA_ARGS__;							\
	EXPECT_EQ(jitdump_load(dump, &bad), error);			\
} while (0)

JIT_TEST(bad_arguments, "library: bad arguments are refused and write nothing")
{
	const struct jitdump_line lines[] = { { 4, 1, 0, "a" }, { 2, 1, 0, "a" }, { 11, 1, 0, "a" } };
	const struct jitdump_position own_caller = { .function = "f", .caller = 0 };
	const struct jitdump_range range = { 0, 0 };
	struct jitdump *dump = open_dump(0, 0);
	struct contents file;
	char path[4];

	EXPECT_REFUSED(-EINVAL, bad.struct_size = 0);
	EXPECT_REFUSED(-EINVAL, bad.name = NULL);
	EXPECT_REFUSED(-EINVAL, bad.size = 0);
	EXPECT_REFUSED(-EINVAL, bad.address = UINT64_MAX - 3);
	EXPECT_REFUSED(-E2BIG, bad.size = 1ULL << 32);
	EXPECT_REFUSED(-EINVAL, bad.nr_lines = 1);
	EXPECT_REFUSED(-EINVAL, bad.lines = lines, bad.nr_lines = 2);
	EXPECT_REFUSED(-EINVAL, bad.lines = lines + 2, bad.nr_lines = 1);
	EXPECT_REFUSED(-EINVAL, bad.ranges = &range, bad.nr_ranges = 1);
	EXPECT_REFUSED(-EINVAL, bad.ranges = &range, bad.nr_ranges = 1, bad.positions = &own_caller,
		       bad.nr_positions = 1);
	EXPECT_EQ(jitdump_load(NULL, &plain), -EINVAL);
	EXPECT_EQ(jitdump_path(dump, path, sizeof(path)), -ERANGE);
	file = finish(dump);
	EXPECT_EQ(file.count, 1);
	free_contents(&file);
}

JIT_TEST(newer_caller, "library: a newer caller's structs work unless it uses what is new")
{
	struct { struct jitdump_code code; uint64_t added; } newer = { plain, 0 };
	const struct jitdump_options options = { .struct_size = sizeof(options), .flags = 1 << 20 };
	struct jitdump *dump = open_dump(0, 0), *other;

	newer.code.struct_size = sizeof(newer);
	EXPECT_EQ(jitdump_load(dump, &newer.code), 0);
	newer.added = 1;
	EXPECT_EQ(jitdump_load(dump, &newer.code), -ENOTSUP);
	EXPECT_EQ(jitdump_open(&other, &options), -ENOTSUP);
	jitdump_close(dump);
}

JIT_TEST(live_code, "library: random loads, moves and unloads agree with a model")
{
	struct jitdump *dump = open_dump(0, 0);
	bool live[3000] = { false };
	uint64_t seed = 1;

	for (int i = 0; i < 50000; i++) {
		uint32_t a = jit_test__random(&seed) % 3000, b = jit_test__random(&seed) % 3000;
		int wanted = live[a] ? 0 : -ENOENT, found;

		if (i % 3 == 0) {
			found = log_numbered(dump, a);
			wanted = 0;
		} else if (i % 3 == 1) {
			found = jitdump_unload(dump, numbered_address(a));
		} else {
			found = jitdump_move(dump, numbered_address(a), numbered_address(b));
		}
		live[a] = i % 3 == 0;
		live[b] |= i % 3 == 2 && !wanted;
		if (!EXPECT_EQ(found, wanted))
			break;
	}
	jitdump_close(dump);
}
