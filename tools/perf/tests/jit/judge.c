// SPDX-License-Identifier: GPL-2.0
#include "judge.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../util/jit/recording/sample.h"

struct event {
	uint64_t time;
	struct jit_record record;
};

struct map {
	uint32_t pid;
	uint64_t start, size, pgoff;
	const char *name;
};

/* As little of perf as gives a sample its mapping. The last one that was made wins. */
struct replay {
	struct jit_trial *trial;
	JIT_ARRAY(struct event) queue;
	JIT_ARRAY(struct map) maps;
	JIT_ARRAY(void *) bodies;
	uint32_t samples;
};

void jit_trial__init(struct jit_trial *trial)
{
	memset(trial, 0, sizeof(*trial));
	jit_synth__init(&trial->synth);
	trial->opts.input = jit_test__path("perf.data");
	trial->opts.output = jit_test__path("out.data");
	trial->opts.buildid_dir = jit_test__path("cache");
}

void jit_trial__free(struct jit_trial *trial)
{
	jit_synth__free(&trial->synth);
	free(trial->messages);
}

int jit_trial__inject(struct jit_trial *trial)
{
	struct jit_diag diag = { 0 };
	size_t size;
	int err;

	free(trial->messages);
	diag.out = open_memstream(&trial->messages, &size);
	if (!diag.out)
		abort();
	err = jit_inject(&trial->opts, &diag);
	fclose(diag.out);
	return err;
}

static void check_image(const char *path, uint64_t offset, const struct jit_truth *truth)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	Dwfl *dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_elf(dwfl, path, path, -1, 0, true);
	GElf_Off inside;
	GElf_Sym symbol;
	int line = 0;

	dwfl_report_end(dwfl, NULL, NULL);
	EXPECT_STR(dwfl_module_addrinfo(module, offset, &inside, &symbol, NULL, NULL, NULL) ?: "",
		   truth->name);
	if (truth->file) {
		EXPECT_STR(dwfl_lineinfo(dwfl_module_getsrc(module, offset), NULL, &line, NULL, NULL,
					 NULL) ?: "", truth->file);
		EXPECT_EQ(line, truth->line);
	}
	dwfl_end(dwfl);
}

static void check_sample(struct replay *replay)
{
	struct jit_trial *trial = replay->trial;
	const struct jit_truth *truth;
	const struct map *found = NULL;

	if (!EXPECT(replay->samples < trial->synth.truths.count))
		return;
	truth = &trial->synth.truths.at[replay->samples++];
	jit_array__for_each(map, &replay->maps) {
		if (map->pid == truth->pid && truth->addr - map->start < map->size)
			found = map;
	}
	if (found && jit_str__ends(jit_str(found->name), ".so")) {
		jit_path(trial->image, "%s", found->name);
		trial->image_offset = truth->addr - found->start + found->pgoff;
		check_image(found->name, trial->image_offset, truth);
	} else {
		EXPECT_STR("", truth->name);
	}
}

static void inherit(struct replay *replay, uint32_t pid, uint32_t parent)
{
	for (uint32_t i = 0, count = replay->maps.count; i < count; i++) {
		struct map map = replay->maps.at[i];

		if (map.pid == pid)
			replay->maps.at[i].size = 0;
		if (map.pid == parent) {
			map.pid = pid;
			EXPECT(!jit_array__push(&replay->maps, map));
		}
	}
}

static void deliver(struct replay *replay, struct jit_record record)
{
	struct map map = { .pid = jit_cursor__u32(&record.body) };
	uint32_t second = jit_cursor__u32(&record.body);

	if (record.type == JIT_RECORD_SAMPLE) {
		check_sample(replay);
	} else if (record.type == JIT_RECORD_FORK) {
		inherit(replay, map.pid, second);
	} else if (record.type == JIT_RECORD_MMAP2) {
		map.start = jit_cursor__u64(&record.body);
		map.size = jit_cursor__u64(&record.body);
		map.pgoff = jit_cursor__u64(&record.body);
		jit_cursor__take(&record.body, 4 * sizeof(uint64_t));
		map.name = jit_cursor__string(&record.body).data;
		replay->trial->mmaps += jit_str__ends(jit_str(map.name), ".so");
		EXPECT(!jit_array__push(&replay->maps, map));
	}
}

static void flush(struct replay *replay, uint64_t up_to)
{
	uint32_t kept = 0;

	EXPECT(!jit_array__sort(&replay->queue, time));
	jit_array__for_each(event, &replay->queue) {
		if (event->time <= up_to)
			deliver(replay, event->record);
		else
			replay->queue.at[kept++] = *event;
	}
	replay->queue.count = kept;
}

/* The reader reuses the memory of a record that it has unpacked. */
static void keep_body(struct replay *replay, struct jit_cursor *body)
{
	size_t size = jit_cursor__left(body);
	void *copy = malloc(size + 1);

	if (!copy || jit_array__push(&replay->bodies, copy))
		abort();
	*body = jit_cursor(memcpy(copy, body->at, size), size, body->swap);
}

static void replay_all(struct replay *replay, struct jit_recording *recording, struct jit_diag *diag)
{
	uint64_t latest = 0, next_flush = 0, flushed = 0;
	struct jit_reader reader;
	struct jit_sample sample;
	struct event event;

	jit_reader__init(&reader, recording, diag);
	while (jit_reader__next(&reader, &event.record)) {
		if (event.record.type == JIT_RECORD_FINISHED_ROUND) {
			flush(replay, flushed = next_flush);
			next_flush = latest;
		} else if (event.record.type < JIT_RECORD_ATTR) {
			event.time = jit_record__time(&event.record, recording);
			if (event.record.type == JIT_RECORD_SAMPLE &&
			    EXPECT(jit_sample__read(&sample, recording, &event.record)))
				event.time = sample.time;
			EXPECT(event.time >= flushed);
			latest = jit_max(latest, event.time);
			keep_body(replay, &event.record.body);
			EXPECT(!jit_array__push(&replay->queue, event));
		}
	}
	flush(replay, UINT64_MAX);
	EXPECT(!jit_reader__finish(&reader, 0));
}

void jit_trial__judge(struct jit_trial *trial)
{
	struct jit_diag diag = { .out = stderr };
	struct replay replay = { .trial = trial };
	struct jit_recording recording;

	trial->mmaps = 0;
	if (EXPECT(!jit_recording__open(&recording, trial->opts.output, false, &diag)))
		replay_all(&replay, &recording, &diag);
	EXPECT_EQ(replay.samples, trial->synth.truths.count);
	EXPECT_EQ(diag.warnings, 0);
	jit_array__for_each(body, &replay.bodies)
		free(*body);
	jit_array__free(&replay.bodies);
	jit_array__free(&replay.queue);
	jit_array__free(&replay.maps);
	jit_recording__close(&recording);
}

void jit_trial__run(struct jit_trial *trial)
{
	jit_synth__write(&trial->synth);
	if (EXPECT_STR(jit_trial__inject(trial) ? trial->messages : "done", "done"))
		jit_trial__judge(trial);
}

void jit_trial__ask_perf(struct jit_trial *trial)
{
	const char *argv[] = {
		"perf", "--buildid-dir", trial->opts.buildid_dir, "script", "-G", "-F", "ip,sym",
		"--no-demangle", "-i", trial->opts.output, NULL,
	};
	const char *path = jit_test__path("script.txt");
	posix_spawn_file_actions_t actions;
	char name[64];
	int status = 0;
	FILE *lines;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC,
					 0600);
	if (posix_spawnp(&child, argv[0], &actions, NULL, (char **)argv, environ))
		child = 0;
	posix_spawn_file_actions_destroy(&actions);
	if (!child || (waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 127)) {
		jit_test__skip("perf is not installed");
		return;
	}
	lines = fopen(path, "re");
	if (!EXPECT_EQ(status, 0) || !EXPECT(lines)) {
		if (lines)
			fclose(lines);
		return;
	}
	jit_array__for_each(truth, &trial->synth.truths) {
		if (EXPECT_EQ(fscanf(lines, "%*x %63[^\n]", name), 1))
			EXPECT_STR(name, truth->name[0] ? truth->name : "[unknown]");
	}
	fclose(lines);
}
