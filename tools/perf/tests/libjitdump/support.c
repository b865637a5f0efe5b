// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "support.h"

#define FIRST_ADDRESS	0x40000000ULL
#define SPACING		0x10000

uint32_t u32_at(const char *bytes, size_t offset)
{
	uint32_t value;

	memcpy(&value, bytes + offset, sizeof(value));
	return value;
}

uint64_t u64_at(const char *bytes, size_t offset)
{
	uint64_t value;

	memcpy(&value, bytes + offset, sizeof(value));
	return value;
}

uint64_t numbered_address(uint32_t n)
{
	return FIRST_ADDRESS + (uint64_t)n * SPACING;
}

static size_t numbered_size(uint32_t n)
{
	return n % 97 == 96 ? 20000 : 8 + n * 37 % 500;
}

int log_numbered(struct jitdump *dump, uint32_t n)
{
	const struct jitdump_line lines[] = { { 0, n, 0, "a.x" }, { 4, n + 1, 0, "b.x" } };
	char name[32], bytes[20000];
	const struct jitdump_code code = {
		.struct_size = sizeof(code),
		.name = name,
		.address = numbered_address(n),
		.size = numbered_size(n),
		.bytes = bytes,
		.lines = lines,
		.nr_lines = 2,
	};

	snprintf(name, sizeof(name), "numbered%u", n);
	memset(bytes, n % 255 + 1, code.size);
	return jitdump_load(dump, &code);
}

static bool check_numbered(const struct record *load, const struct record *before)
{
	const char *name = load->body + 40, *code = name + strlen(name) + 1;
	uint32_t n = strtoul(name + strlen("numbered"), NULL, 10);
	size_t size = numbered_size(n);

	return EXPECT_EQ(u64_at(load->body, 16), numbered_address(n)) &&
	       EXPECT_EQ(u64_at(load->body, 24), size) &&
	       EXPECT_EQ((uint8_t)code[0], n % 255 + 1) && EXPECT(!memcmp(code, code + 1, size - 1)) &&
	       EXPECT(before && before->id == LINES) &&
	       EXPECT_EQ(u64_at(before->body, 0), numbered_address(n)) &&
	       EXPECT_EQ(u32_at(before->body, 24), n);
}

static bool check_load(const struct record *load, const struct record *before, uint64_t *index)
{
	const char *name = load->body + 40;
	uint64_t previous = *index;

	*index = u64_at(load->body, 32);
	return EXPECT_EQ(load->size, 56 + strlen(name) + 1 + u64_at(load->body, 24)) &&
	       EXPECT_EQ(u64_at(load->body, 8), u64_at(load->body, 16)) &&
	       EXPECT(!previous || *index == previous + 1) &&
	       (strncmp(name, "numbered", 8) != 0 || check_numbered(load, before));
}

char *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "r");
	struct stat st;
	char *bytes;

	if (!file || fstat(fileno(file), &st))
		err(1, "%s", path);
	bytes = calloc(1, st.st_size + 1);
	if (!bytes)
		abort();
	*size = fread(bytes, 1, st.st_size, file);
	fclose(file);
	return bytes;
}

struct contents read_dump(const char *path)
{
	struct contents dump = { .end = 40 };
	const struct record *last = NULL;
	uint64_t index = 0;

	dump.bytes = read_file(path, &dump.size);
	dump.records = calloc(dump.size / 16 + 1, sizeof(*dump.records));
	if (!dump.records)
		abort();
	if (!EXPECT(dump.size >= 40) || !EXPECT_EQ(u32_at(dump.bytes, 0), 0x4a695444))
		return dump;
	while (dump.end + 16 <= dump.size && u32_at(dump.bytes, dump.end + 4)) {
		struct record *record = &dump.records[dump.count];
		const char *at = dump.bytes + dump.end;

		*record = (struct record){ u32_at(at, 0), u32_at(at, 4), u64_at(at, 8), at + 16 };
		if (!EXPECT(record->size >= 16 && record->size <= dump.size - dump.end) ||
		    !EXPECT(!last || last->id != CLOSE) ||
		    (record->id == LOAD && !check_load(record, last, &index)))
			break;
		dump.end += record->size;
		dump.count++;
		last = record;
	}
	EXPECT(!last || (last->id != LINES && last->id != UNWIND && last->id != INLINES));
	return dump;
}

size_t count_records(const struct contents *dump, uint32_t id)
{
	size_t count = 0;

	for (size_t i = 0; i < dump->count; i++)
		count += dump->records[i].id == id;
	return count;
}

void free_contents(struct contents *dump)
{
	free(dump->bytes);
	free(dump->records);
}

struct jitdump *open_dump(uint64_t max_size, uint64_t flags)
{
	const struct jitdump_options options = {
		sizeof(options), jit_test__path("dumps"), max_size, flags,
	};
	struct jitdump *dump;
	int error = jitdump_open(&dump, &options);

	if (error)
		errx(1, "%s: %s", options.directory, strerror(-error));
	return dump;
}

const char *dump_path(pid_t pid)
{
	char name[64];

	snprintf(name, sizeof(name), "dumps/jit-%d.dump", pid);
	return jit_test__path(name);
}

int wait_for(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
