// SPDX-License-Identifier: GPL-2.0
/* What logging a function costs with libjitdump, and with the two usual loggers. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "../../libjitdump/jitdump.h"
#include "../../libjitdump/wire.h"

#define FUNCTIONS	50000
#define ROUNDS		9
#define CODE_SIZE	256
#define NR_LINES	8

static char folder[PATH_MAX / 2], path[PATH_MAX];
static const char bytes[CODE_SIZE] = { 1 };
static struct jitdump_line lines[NR_LINES];

static struct jitdump_code nth_code(size_t i)
{
	return (struct jitdump_code){
		.struct_size = sizeof(struct jitdump_code),
		.name = "example.Module::function",
		.address = 0x10000000 + i * CODE_SIZE,
		.size = CODE_SIZE,
		.bytes = bytes,
		.lines = lines,
		.nr_lines = NR_LINES,
	};
}

static void use_library(uint64_t flags)
{
	const struct jitdump_options options = { sizeof(options), folder, 0, flags };
	struct jitdump *dump;

	if (jitdump_open(&dump, &options) || jitdump_path(dump, path, sizeof(path)))
		errx(1, "cannot open a dump in %s", folder);
	for (size_t i = 0; i < FUNCTIONS; i++) {
		struct jitdump_code code = nth_code(i);

		if (jitdump_load(dump, &code))
			errx(1, "cannot write %s", path);
	}
	jitdump_close(dump);
}

static void library(void)
{
	use_library(0);
}

static void library_without_mmap(void)
{
	use_library(JITDUMP_NO_MMAP);
}

static void emit(FILE *file, bool buffered, const char *record, size_t size)
{
	if (buffered ? fwrite(record, 1, size, file) != size :
		       write(fileno(file), record, size) != (ssize_t)size)
		err(1, "%s", path);
}

/* A lean logger of the usual kind: a lock, a time stamp, and each record built in a buffer. */
static void log_by_hand(FILE *file, bool buffered, const struct jitdump_code *code, size_t index)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct wire_lines table = { .address = code->address, .nr_rows = code->nr_lines };
	struct wire_load load = { .address = code->address, .size = code->size, .index = index };
	char record[1024], *out = record + sizeof(table);
	uint64_t now;

	pthread_mutex_lock(&lock);
	now = jitdump_now(NULL);
	for (size_t i = 0; i < code->nr_lines; i++) {
		const struct jitdump_line *line = &code->lines[i];
		const struct wire_row row = { code->address + line->offset, line->line, 0 };

		out = stpcpy(wire_put(out, &row, sizeof(row)), line->file) + 1;
	}
	table.prefix = (struct wire_prefix){ JIT_WIRE_LINES, out - record, now };
	wire_put(record, &table, sizeof(table));
	emit(file, buffered, record, out - record);

	out = wire_put(stpcpy(record + sizeof(load), code->name) + 1, code->bytes, code->size);
	load.prefix = (struct wire_prefix){ JIT_WIRE_LOAD, out - record, now };
	wire_put(record, &load, sizeof(load));
	emit(file, buffered, record, out - record);
	pthread_mutex_unlock(&lock);
}

static void by_hand(bool buffered)
{
	FILE *file;

	snprintf(path, sizeof(path), "%s/by-hand.dump", folder);
	file = fopen(path, "wx");
	if (!file)
		err(1, "%s", path);
	for (size_t i = 0; i < FUNCTIONS; i++) {
		struct jitdump_code code = nth_code(i);

		log_by_hand(file, buffered, &code, i);
	}
	fclose(file);
}

static void system_calls(void)
{
	by_hand(false);
}

static void buffered_stdio(void)
{
	by_hand(true);
}

/* In the process and the kernel. No logger waits, and this leaves out other programs' turns. */
static double cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

int main(void)
{
	static struct {
		const char *title, *crash_safe;
		void (*run)(void);
		double cost[ROUNDS];
	} ways[] = {
		{ "write() per record", "yes", system_calls, { 0 } },
		{ "buffered stdio", "no", buffered_stdio, { 0 } },
		{ "libjitdump", "yes", library, { 0 } },
		{ "libjitdump, NO_MMAP", "yes", library_without_mmap, { 0 } },
	};
	const size_t nr_ways = sizeof(ways) / sizeof(ways[0]);
	const char *tmp = getenv("TMPDIR");

	snprintf(folder, sizeof(folder), "%s/perf-jit-bench.XXXXXX", tmp ? tmp : "/tmp");
	if (!mkdtemp(folder))
		err(1, "%s", folder);
	for (int i = 0; i < NR_LINES; i++)
		lines[i] = (struct jitdump_line){ i * CODE_SIZE / NR_LINES, 10 + i, 0, "src/module.x" };
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < nr_ways; i++) {
			double start = cpu_time();

			ways[i].run();
			ways[i].cost[round] = (cpu_time() - start) / FUNCTIONS;
			unlink(path);
		}
	}
	rmdir(folder);

	printf("Logging a %d-byte function with %d lines (median of %d runs of %d, open to close)\n",
	       CODE_SIZE, NR_LINES, ROUNDS, FUNCTIONS);
	printf("%-22s %12s %18s %17s\n", "", "CPU ns each", "speed / write()'s",
	       "survives kill -9");
	for (size_t i = 0; i < nr_ways; i++) {
		qsort(ways[i].cost, ROUNDS, sizeof(double), ascending);
		printf("%-22s %12.0f %17.2fx %17s\n", ways[i].title, ways[i].cost[ROUNDS / 2],
		       ways[0].cost[ROUNDS / 2] / ways[i].cost[ROUNDS / 2], ways[i].crash_safe);
	}
	return 0;
}
