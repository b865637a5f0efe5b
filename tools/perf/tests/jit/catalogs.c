// SPDX-License-Identifier: GPL-2.0
/* A runtime that never stops compiling, whose logs are read interval by interval. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "../../util/jit/analysis/analysis.h"
#include "harness.h"
#include "synth.h"

#define PID JIT_SYNTH_PID
#define CELLS 1024
#define CELL_SIZE 256
#define MOST_CELLS 3
/* The functions in the first cells are never replaced. */
#define LASTING 16
#define INTERVALS 40
#define LOADS 300
#define SAMPLES 30
#define STDIO_BUFFER 65536
#define FUNCTIONS 0x100000

enum manner {
	UNLOADS,	/* a dump that tells when code is freed */
	MAP_ONLY,
	V8,		/* a dump that lags, a map, and a log of inlined calls */
	MOVES,		/* a dump that can't be read in part */
	FORKS,		/* its child runs the first code for ever */
};

struct log {
	const char *path;
	struct jit_buf text;
	size_t written;
};

struct function {
	uint32_t cell, cells;
	size_t logged_by;	/* the size of the dump with it */
};

struct runtime {
	enum manner manner;
	uint64_t seed;
	struct jit_synth synth;
	struct jit_synth_dump *dump;
	struct log dumped, map, times, v8;
	size_t sideband_size;
	JIT_ARRAY(struct function) functions;
	uint32_t tenants[CELLS];
	uint64_t lasting_at[LASTING];	/* their SharedFunctionInfos */
	struct jit_catalogs catalogs;
	char folder[PATH_MAX];
};

static uint32_t choose(struct runtime *runtime, uint32_t count)
{
	return jit_test__random(&runtime->seed) % count;
}

static uint64_t address_of(uint32_t cell)
{
	return JIT_SYNTH_CODE + (uint64_t)cell * CELL_SIZE;
}

static void flush(struct log *log, const struct jit_buf *text, size_t size)
{
	int fd = size > log->written ? open(log->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;

	if (fd < 0)
		return;
	EXPECT(!jit_write_all(fd, text->data + log->written, size - log->written));
	log->written = size;
	close(fd);
}

static void free_code(struct runtime *runtime, uint32_t number)
{
	const struct function *function = &runtime->functions.at[number];

	for (uint32_t i = 0; i < function->cells; i++)
		runtime->tenants[function->cell + i] = JIT_NONE;
	if (runtime->manner == UNLOADS)
		jit_synth_dump__unload(runtime->dump, address_of(function->cell));
}

/* All functions have one position and one of few sizes, so only their order tells them apart. */
static void log_as_v8(struct runtime *runtime, uint32_t number, uint64_t addr, uint32_t size)
{
	uint64_t at = FUNCTIONS + 8 * (uint64_t)number;
	struct jit_buf *text = &runtime->v8.text;
	uint32_t one = choose(runtime, LASTING), other = choose(runtime, LASTING);
	/* Some are in an early script, whose first code is long gone. */
	uint32_t script = number > CELLS && !(number % 20) ? LASTING + number / 20 : number;

	jit_buf__printf(text, "code-creation,JS,13,1,0x%" PRIx64 ",%u,f%u :1:2,0x%" PRIx64 ",*\n", addr,
			size, number, at);
	if (script == number)
		jit_buf__printf(text, "script-source,%u,<unknown>,%*s\n", number, 200, "text");
	jit_buf__printf(text, "code-source-info,0x%" PRIx64 ",%u,1,9,", addr, script);
	if (number < LASTING) {
		runtime->lasting_at[number] = at;
		jit_buf__printf(text, "C0O2,,\n");
		return;
	}
	jit_buf__printf(text, "C0O2I0,F0O3,S0x%" PRIx64 "\n", runtime->lasting_at[number % LASTING]);
	if (one == other || number % 8)
		return;
	jit_buf__printf(text, "sfi-move,0x%" PRIx64 ",0x8\nsfi-move,0x%" PRIx64 ",0x%" PRIx64 "\n",
			runtime->lasting_at[one], runtime->lasting_at[other], runtime->lasting_at[one]);
	jit_buf__printf(text, "sfi-move,0x8,0x%" PRIx64 "\n", runtime->lasting_at[other]);
	at = runtime->lasting_at[one];
	runtime->lasting_at[one] = runtime->lasting_at[other];
	runtime->lasting_at[other] = at;
}

static void list_in_map(struct runtime *runtime, uint64_t addr, uint32_t size, const char *name)
{
	struct jit_buf *map = &runtime->map.text, *times = &runtime->times.text;

	jit_buf__printf(times, "%" PRIu64 " %zu\n", ++runtime->synth.now, map->size);
	jit_buf__printf(map, "%" PRIx64 " %x %s%*s\n", addr, size, name, 100, "");
	/* V8's bytecode, which is never replaced. */
	jit_buf__printf(map, "%zx 8 %s\n", map->size, name);
	jit_buf__printf(times, "%" PRIu64 " %zu\n", ++runtime->synth.now, map->size);
}

static void name_of(const struct runtime *runtime, uint32_t number, char name[32])
{
	snprintf(name, 32, runtime->manner == V8 ? "JS:*f%u :1:2" : "f%u", number);
}

static void compile(struct runtime *runtime, uint32_t cell, uint32_t cells)
{
	uint32_t number = runtime->functions.count, size = cells * CELL_SIZE;
	uint64_t addr = address_of(cell), loaded_at = addr;
	char name[32];

	for (uint32_t i = cell; i < cell + cells; i++) {
		if (runtime->tenants[i] != JIT_NONE)
			free_code(runtime, runtime->tenants[i]);
	}
	for (uint32_t i = cell; i < cell + cells; i++)
		runtime->tenants[i] = number;
	name_of(runtime, number, name);
	if (runtime->manner == MOVES && number > INTERVALS * LOADS / 2)
		loaded_at = address_of(CELLS);
	if (runtime->manner == V8)
		log_as_v8(runtime, number, addr, size);
	if (runtime->manner == V8 || runtime->manner == MAP_ONLY)
		list_in_map(runtime, addr, size, name);
	jit_synth_dump__load(runtime->dump, loaded_at, size, name);
	if (loaded_at != addr)
		jit_synth_dump__move(runtime->dump, loaded_at, addr, size);
	EXPECT(!jit_array__push(&runtime->functions, ((struct function){ cell, cells, runtime->dump->bytes.size })));
}

static void sample(struct runtime *runtime)
{
	uint32_t cell = choose(runtime, choose(runtime, 4) ? CELLS : LASTING), number = runtime->tenants[cell];
	uint32_t pid = PID;
	char name[32];

	if (runtime->manner == FORKS && choose(runtime, 2)) {
		pid++;
		number = cell;
	}
	if (number == JIT_NONE)
		return;
	name_of(runtime, number, name);
	jit_synth__sample(&runtime->synth, pid, address_of(cell) + choose(runtime, CELL_SIZE), name)->line = number;
}

static void begin(struct runtime *runtime, enum manner manner)
{
	struct jit_synth *synth = &runtime->synth;

	*runtime = (struct runtime){ .manner = manner, .seed = 7 + manner };
	memset(runtime->tenants, 0xff, sizeof(runtime->tenants));
	jit_synth__init(synth);
	if (manner == MAP_ONLY) {
		jit_synth__exec(synth, PID);
		jit_synth__mmap(synth, PID, JIT_SYNTH_CODE, JIT_SYNTH_CODE_SIZE, "//anon", 0);
	}
	runtime->dump = manner == MAP_ONLY ? jit_synth__dump(synth, PID + 2) : jit_synth__spawn(synth, PID);
	runtime->dump->path = NULL;
	if (manner == V8)
		jit_buf__set_u32(&runtime->dump->bytes, JIT_SYNTH_SIGNATURE_AT, JIT_WIRE_SIGNED_V8);
	runtime->dumped.path = jit_test__path("jit-6000001.dump");
	runtime->map.path = jit_test__path("perf-6000001.map");
	runtime->times.path = jit_test__path("perf-6000001.times");
	runtime->v8.path = jit_test__path("isolate-0x1-6000001-v8.log");
	jit_path__folder(runtime->folder, runtime->map.path);
	for (uint32_t cell = 0; cell < CELLS; cell++)
		compile(runtime, cell, 1);
	if (manner == FORKS)
		jit_synth__fork(synth, PID + 1, PID);
	jit_synth__round(synth);
	runtime->sideband_size = synth->data.size;
}

static void run_interval(struct runtime *runtime)
{
	const struct jit_buf *dump = &runtime->dump->bytes;

	runtime->synth.data.size = runtime->sideband_size;
	for (int i = 0; i < LOADS; i++) {
		compile(runtime, LASTING + choose(runtime, CELLS - LASTING - MOST_CELLS + 1),
			1 + choose(runtime, MOST_CELLS));
		if (!(i % (LOADS / SAMPLES)))
			sample(runtime);
	}
	if (runtime->manner == V8)
		flush(&runtime->dumped, dump, dump->size / STDIO_BUFFER * STDIO_BUFFER);
	else if (runtime->manner != MAP_ONLY)
		flush(&runtime->dumped, dump, dump->size);
	flush(&runtime->map, &runtime->map.text, runtime->map.text.size);
	flush(&runtime->times, &runtime->times.text, runtime->times.text.size);
	flush(&runtime->v8, &runtime->v8.text, runtime->v8.text.size);
}

static bool is_called(struct jit_str name, uint32_t number)
{
	char wanted[32];

	snprintf(wanted, sizeof(wanted), "JS:f%u :1:2", number);
	return jit_str__equal(name, jit_str(wanted));
}

/* @is_whole asks for the inlined call too, wherever the logs have it. */
static void check_inlines(const struct runtime *runtime, const struct jit_code *code, uint32_t number,
			  bool is_whole)
{
	struct jit_tables tables = { 0 };

	EXPECT(!jit_code__tables(code, &tables, NULL));
	if (is_whole && number >= LASTING && runtime->functions.at[number].logged_by <= runtime->dumped.written)
		EXPECT(tables.positions.count);
	jit_array__for_each(position, &tables.positions)
		EXPECT(is_called(position->function, position->depth ? number % LASTING : number));
	jit_tables__free(&tables);
}

/* Returns how many of the samples from @first on have a name. None may have a wrong one. */
static uint32_t check_names(const struct runtime *runtime, const struct jit_analysis *analysis,
			    uint32_t first, bool is_whole)
{
	uint32_t named = 0;

	for (uint32_t i = first; i < runtime->synth.truths.count; i++) {
		const struct jit_truth *truth = &runtime->synth.truths.at[i];
		struct jit_answer answer;

		jit_timeline__ask(jit_processes__find(&analysis->sideband.processes, truth->pid, truth->time),
				  truth->addr, truth->time, &answer);
		if (answer.verdict != JIT_VERDICT_NAMED)
			continue;
		named++;
		EXPECT(jit_str__equal(jit_code__name(answer.placement->code), jit_str(truth->name)));
		if (runtime->manner == V8)
			check_inlines(runtime, answer.placement->code, truth->line, is_whole);
	}
	return named;
}

static bool load(struct runtime *runtime, struct jit_catalogs *catalogs, struct jit_analysis *analysis)
{
	const char *const folders[] = { runtime->folder };
	struct jit_input_opts opts = {
		.input = jit_synth__write(&runtime->synth), .search_dirs = folders, .nr_search_dirs = 1,
		.catalogs = catalogs,
	};
	struct jit_diag silent = { 0 };
	bool is_loaded;

	runtime->catalogs.own_folders = folders;
	runtime->catalogs.nr_own_folders = 1;
	is_loaded = EXPECT(!jit_analysis__load(analysis, &opts, &silent));
	runtime->catalogs.own_folders = NULL;
	return is_loaded;
}

/* Returns how many loads and rows it read. */
static uint32_t check_interval(struct runtime *runtime, bool is_whole)
{
	uint32_t first = runtime->synth.truths.count, read = 0;
	struct jit_analysis analysis;

	runtime->catalogs.horizon = runtime->synth.now;
	run_interval(runtime);
	if (load(runtime, &runtime->catalogs, &analysis))
		EXPECT_EQ(check_names(runtime, &analysis, first, is_whole), runtime->synth.truths.count - first);
	jit_array__for_each(dump, &analysis.sources.dumps)
		read += (*dump)->codes.count;
	jit_array__for_each(map, &analysis.sources.maps)
		read += (*map)->codes.count;
	jit_catalogs__finish(&runtime->catalogs, runtime->synth.now);
	jit_analysis__free(&analysis);
	return read;
}

static bool can_make_holes(void)
{
	int fd = open(jit_test__path("probe"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	bool can = fd >= 0 && !fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 1);

	if (fd >= 0)
		close(fd);
	return can;
}

static void expect_reclaimed(const struct log *log)
{
	struct stat st;

	if (log->written && can_make_holes() && EXPECT(!stat(log->path, &st)))
		EXPECT((uint64_t)st.st_blocks * S_BLKSIZE < log->written / 2);
}

static void try_manner(enum manner manner)
{
	struct runtime *runtime = malloc(sizeof(*runtime));
	struct jit_analysis analysis;
	uint32_t read = 0;

	if (!runtime)
		abort();
	begin(runtime, manner);
	for (int i = 0; i < INTERVALS; i++)
		read = check_interval(runtime, true);
	if (manner != MOVES)
		EXPECT(read < (manner == V8 ? 6 : 4) * LOADS);
	if (manner != MOVES && manner != FORKS) {
		jit_array__for_each(catalog, &runtime->catalogs.list)
			EXPECT((*catalog)->entries.count < INTERVALS * LOADS / 2);
		expect_reclaimed(&runtime->dumped);
		expect_reclaimed(&runtime->map);
		expect_reclaimed(&runtime->times);
		expect_reclaimed(&runtime->v8);
	}
	/* Another recording of the process reads the same logs, for samples of any age. */
	if (load(runtime, NULL, &analysis))
		EXPECT(check_names(runtime, &analysis, 0, false) > SAMPLES);
	jit_analysis__free(&analysis);
	/* So does the successor of a worker that was killed. */
	jit_catalogs__free(&runtime->catalogs);
	for (int i = 0; i < 4; i++)
		check_interval(runtime, false);

	jit_catalogs__free(&runtime->catalogs);
	jit_buf__free(&runtime->map.text);
	jit_buf__free(&runtime->times.text);
	jit_buf__free(&runtime->v8.text);
	jit_array__free(&runtime->functions);
	jit_synth__free(&runtime->synth);
	free(runtime);
}

JIT_TEST(catalog_of_dump, "an interval reads a small part of a dump, and replaced code leaves the disk")
{
	try_manner(UNLOADS);
}

JIT_TEST(catalog_of_map, "so it is for a map and its times")
{
	try_manner(MAP_ONLY);
}

JIT_TEST(catalog_of_v8, "and for V8's three logs, where code of any age keeps its own inlined calls")
{
	try_manner(V8);
}

JIT_TEST(catalog_with_moves, "a dump that begins to move its code is read whole from then on")
{
	try_manner(MOVES);
}

JIT_TEST(catalog_with_child, "code that a child has inherited outlasts its replacement in the parent")
{
	try_manner(FORKS);
}
