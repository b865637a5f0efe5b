/* SPDX-License-Identifier: GPL-2.0 */
/* What the library's tests share. The reader is strict, and owes nothing to the writer. */
#ifndef JIT_TESTS_LIBJITDUMP_SUPPORT_H
#define JIT_TESTS_LIBJITDUMP_SUPPORT_H

#include <errno.h>
#include <jitdump.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../jit/harness.h"

enum { LOAD, MOVE, LINES, CLOSE, UNWIND, INLINES = 0x31504d54 };
enum { UNLOAD = 0x4a440001, LATE_LINES, TIER };

struct record {
	uint32_t id, size;
	uint64_t time;
	const char *body;
};

struct contents {
	char *bytes;
	size_t size, end;	/* of the file, and of its last record */
	struct record *records;
	size_t count;
};

uint32_t u32_at(const char *bytes, size_t offset);
uint64_t u64_at(const char *bytes, size_t offset);

/* Reads a dump, checks its form, and checks every function that log_numbered() wrote. */
struct contents read_dump(const char *path);
size_t count_records(const struct contents *dump, uint32_t id);
void free_contents(struct contents *dump);

/* The whole of a file, with a NUL after it; aborts if it is missing. */
char *read_file(const char *path, size_t *size);

/* These use the running test's folder. The first aborts on failure. */
struct jitdump *open_dump(uint64_t max_size, uint64_t flags);
const char *dump_path(pid_t pid);

/* Function number @n: its address, name, size, bytes and lines all follow from the number. */
uint64_t numbered_address(uint32_t n);
int log_numbered(struct jitdump *dump, uint32_t n);

/* The exit status of a child, or 128 plus its signal. */
int wait_for(pid_t child);

#endif /* JIT_TESTS_LIBJITDUMP_SUPPORT_H */
