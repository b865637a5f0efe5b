// SPDX-License-Identifier: GPL-2.0
/* Threads, several users, several copies of the library, fork and kill. */
#include <dlfcn.h>
#include <opagent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "support.h"

#define THREADS		8
#define PER_THREAD	1500

static void expect_loads(pid_t pid, size_t loads, size_t closes)
{
	struct contents file = read_dump(dump_path(pid));

	EXPECT_EQ(u32_at(file.bytes, 20), pid);
	EXPECT_EQ(count_records(&file, LOAD), loads);
	EXPECT_EQ(count_records(&file, CLOSE), closes);
	free_contents(&file);
}

struct worker {
	pthread_t thread;
	const struct jitdump_options *options;
	uint32_t first, failures;
};

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct jitdump *dump = NULL;

	for (uint32_t n = worker->first; n < worker->first + PER_THREAD; n++) {
		if (n % 100 == 0)
			worker->failures += jitdump_close(dump) || jitdump_open(&dump, worker->options);
		worker->failures += !!log_numbered(dump, n);
		if (n % 2)
			worker->failures += jitdump_move(dump, numbered_address(n), n) ||
					    jitdump_unload(dump, n);
	}
	worker->failures += !!jitdump_close(dump);
	return NULL;
}

JIT_TEST(threads, "library: 8 threads open, log, move, unload and close at once")
{
	const struct jitdump_options options[] = {
		{ sizeof(options[0]), jit_test__path("dumps"), 0, 0 },
		{ sizeof(options[0]), jit_test__path("dumps"), 0, JITDUMP_NO_MMAP },
	};
	struct worker workers[THREADS];
	struct contents file;

	for (int i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .options = &options[!i], .first = i * PER_THREAD };
		EXPECT_EQ(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(workers[i].thread, NULL);
		EXPECT_EQ(workers[i].failures, 0);
	}
	expect_loads(getpid(), (size_t)THREADS * PER_THREAD, 1);
	file = read_dump(dump_path(getpid()));
	EXPECT_EQ(count_records(&file, UNLOAD), THREADS * PER_THREAD / 2);
	for (size_t i = 1; i < file.count; i++)
		if (!EXPECT(file.records[i].time >= file.records[i - 1].time))
			break;
	free_contents(&file);
}

/* How many mappings of our dump there are that perf takes for a marker. */
static int count_markers(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	const char *name = strrchr(dump_path(getpid()), '/');
	char line[2 * PATH_MAX];
	int count = 0;

	while (maps && fgets(line, sizeof(line), maps))
		count += strstr(line, " r-xp ") && strstr(line, name);
	return maps && !fclose(maps) ? count : -1;
}

JIT_TEST(two_users, "library: users share one dump, at the same time or one after another")
{
	const struct jitdump_options elsewhere = { sizeof(elsewhere), jit_test__path("other"), 0, 0 };
	struct jitdump *first = open_dump(0, 0), *second;

	EXPECT_EQ(jitdump_open(&second, &elsewhere), 0);
	EXPECT_EQ(log_numbered(first, 1), 0);
	EXPECT_EQ(jitdump_close(first), 0);
	EXPECT_EQ(log_numbered(second, 2), 0);
	expect_loads(getpid(), 2, 0);
	EXPECT_EQ(jitdump_close(second), 0);
	EXPECT_EQ(count_markers(), 0);
	first = open_dump(0, 0);
	EXPECT_EQ(count_markers(), 1);
	EXPECT_EQ(log_numbered(first, 3), 0);
	EXPECT_EQ(jitdump_close(first), 0);
	expect_loads(getpid(), 3, 1);
}

#define LOOK_UP(library, function) ((__typeof__(function) *)dlsym(library, #function))

static void *load_beside_us(const char *name)
{
	char self[PATH_MAX] = "", path[2 * PATH_MAX];

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		return NULL;
	snprintf(path, sizeof(path), "%.*s/%s", (int)(strrchr(self, '/') - self), self, name);
	return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

JIT_TEST(three_copies, "library: a static copy, the shared one and libopagent share one dump")
{
	void *shared = load_beside_us("libjitdump.so.1"), *op = load_beside_us("libopagent.so.1");
	struct jitdump *ours, *theirs;
	op_agent_t agent;

	if (!EXPECT(shared && op) || !EXPECT(LOOK_UP(shared, jitdump_open) != jitdump_open))
		return;
	setenv("JITDUMPDIR", jit_test__path("dumps"), 1);
	EXPECT_EQ(LOOK_UP(shared, jitdump_open)(&theirs, NULL), 0);
	unsetenv("JITDUMPDIR");
	ours = open_dump(0, 0);
	agent = LOOK_UP(op, op_open_agent)();
	EXPECT_EQ(log_numbered(ours, 1), 0);
	EXPECT_EQ(LOOK_UP(op, op_write_native_code)(agent, "op", 0x1000, NULL, 8), 0);
	EXPECT_EQ(LOOK_UP(shared, jitdump_unload)(theirs, numbered_address(1)), 0);
	EXPECT_EQ(LOOK_UP(shared, jitdump_close)(theirs), 0);
	EXPECT_EQ(jitdump_close(ours), 0);
	expect_loads(getpid(), 2, 0);
	EXPECT_EQ(LOOK_UP(op, op_close_agent)(agent), 0);
	expect_loads(getpid(), 2, 1);
}

JIT_TEST(forks, "library: a forked child has its own dump, and only if it logs")
{
	struct jitdump *dump = open_dump(0, 0);
	pid_t idle, busy;

	EXPECT_EQ(log_numbered(dump, 1), 0);
	idle = fork();
	if (!idle)
		_exit(-jitdump_close(dump));
	busy = fork();
	if (!busy)
		_exit(log_numbered(dump, 2) || jitdump_move(dump, numbered_address(1), 0x1000) ||
		      log_numbered(dump, 3) || log_numbered(dump, 4) || jitdump_close(dump));
	EXPECT_EQ(wait_for(idle), 0);
	EXPECT_EQ(wait_for(busy), 0);
	EXPECT_EQ(log_numbered(dump, 5), 0);
	EXPECT_EQ(jitdump_close(dump), 0);
	expect_loads(getpid(), 2, 1);
	expect_loads(busy, 4, 1);
	EXPECT(access(dump_path(idle), F_OK));
}

JIT_TEST(inherited_code, "library: a grandchild's dump has the code that it moves or unloads")
{
	const struct jitdump_line line = { 2, 9, 0, "a.x" };
	const struct jitdump_code code = {
		.struct_size = sizeof(code), .name = "f", .address = 0x1000, .size = 8,
		.lines = &line, .nr_lines = 1,
	};
	struct jitdump *dump = open_dump(0, 0);
	struct contents file;
	pid_t child;

	EXPECT(!jitdump_load(dump, &code) && !jitdump_move(dump, 0x1000, 0x2000));
	child = fork();
	if (!child) {
		child = log_numbered(dump, 1) ? -1 : fork();
		if (child)
			_exit(wait_for(child));
		_exit(jitdump_move(dump, 0x2000, 0x3000) || jitdump_unload(dump, numbered_address(1)) ||
		      link(dump_path(getpid()), jit_test__path("kept")));
	}
	EXPECT_EQ(wait_for(child), 0);
	jitdump_close(dump);
	file = read_dump(jit_test__path("kept"));
	if (EXPECT_EQ(file.count, 6)) {
		const struct record *table = file.records, *load = table + 1, *move = table + 2;

		EXPECT(u64_at(table->body, 0) == 0x2000 && u64_at(table->body, 16) == 0x2002);
		EXPECT_EQ(u64_at(table->body, 32 + sizeof("a.x")), 0x2008);
		EXPECT_EQ(u32_at(load->body, 0), u32_at(file.bytes, 20));
		EXPECT_EQ(u64_at(load->body, 16), 0x2000);
		EXPECT_EQ(u64_at(move->body, 40), u64_at(load->body, 32));
		EXPECT_STR(file.records[4].body + 40, "numbered1");
	}
	free_contents(&file);
}

static void *log_a_lot(void *dump)
{
	for (uint32_t n = 0; n < 60000; n++)
		log_numbered(dump, n % 40);
	return NULL;
}

JIT_TEST(forks_under_load, "library: a fork while another thread logs does not hang the child")
{
	struct jitdump *dump = open_dump(0, 0);
	pthread_t thread;

	/* Enough that the table never grows: a sanitizer's malloc() does not survive a fork. */
	for (uint32_t n = 0; n < 40; n++)
		log_numbered(dump, n);
	EXPECT_EQ(pthread_create(&thread, NULL, log_a_lot, dump), 0);
	for (int i = 0; i < 30; i++) {
		pid_t child = fork();

		if (!child) {
			alarm(60);
			_exit(-log_numbered(dump, 7));
		}
		if (!EXPECT_EQ(wait_for(child), 0))
			break;
		expect_loads(child, 1, 0);
	}
	pthread_join(thread, NULL);
	EXPECT_EQ(jitdump_close(dump), 0);
	expect_loads(getpid(), 60040, 1);
}

static void log_until_killed(uint32_t *returned, uint64_t flags)
{
	struct jitdump *dump = open_dump(64 << 20, flags);

	alarm(60);
	for (uint32_t n = 0; !log_numbered(dump, n); n++)
		__atomic_store_n(returned, n + 1, __ATOMIC_RELEASE);
	for (;;)
		pause();
}

JIT_TEST(kills, "library: kill -9 at random moments loses no record whose call returned")
{
	uint32_t *returned = mmap(NULL, sizeof(*returned), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t seed = 9;

	jit_test__path("dumps");
	for (int round = 0; round < 100; round++) {
		uint32_t goal = 1 + jit_test__random(&seed) % 2000;
		struct contents file;
		size_t loads;
		pid_t child;

		*returned = 0;
		child = fork();
		if (!child)
			log_until_killed(returned, round % 4 ? 0 : JITDUMP_NO_MMAP);
		if (!EXPECT(child > 0))
			break;
		for (int i = 0; i < 200000 && __atomic_load_n(returned, __ATOMIC_ACQUIRE) < goal; i++)
			usleep(50);
		kill(child, SIGKILL);
		EXPECT_EQ(wait_for(child), 128 + SIGKILL);
		file = read_dump(dump_path(child));
		loads = count_records(&file, LOAD);
		EXPECT(*returned >= goal && (loads == *returned || loads == *returned + 1));
		free_contents(&file);
		unlink(dump_path(child));
	}
	munmap(returned, sizeof(*returned));
}
