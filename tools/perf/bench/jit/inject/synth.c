// SPDX-License-Identifier: GPL-2.0
/*
 * bench-synth FUNCTIONS SAMPLES PROCESSES flat|chains|dwarf|reuse
 *
 * Writes perf.data and a dump for each process to the current folder. The processes share the
 * functions and samples evenly, and take turns at compiling and running. A tenth of the functions
 * run, with Zipf weights. With "reuse", every function replaces the one before at one address.
 *
 * It also writes the right answers, a word on each line:
 *   names.txt    each sample's time and functions; of a stack dump, only the innermost
 *   lines.txt    the last samples' times, and all their functions, each with FILE:LINE
 *   touched.txt  how many bytes of code, names and line tables the samples' frames have
 */
#include "synth.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#define FIRST_PID 5000001	/* above the kernel's limit, so perf finds no such process */
#define PHASES 20
#define ONE_HOT_IN 10
#define SAMPLES_WITH_LINES 100
#define SECOND 1000000000

struct process {
	uint32_t pid, compiled, hot_count;
	uint64_t next_addr;
	char *dump_path;
	struct synth_function *hot;
	double *weight_sums;	/* of hot[0] to hot[i] */
};

static struct synth_recording recording;
static struct jit_buf text;
static FILE *names, *lines;
static uint64_t now = 1000ULL * SECOND, samples_left, touched_size;
static uint32_t last_serial, hot_per_process, *ranks;
static bool reuse;

FILE *synth_open(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(1, "%s", path);
	return file;
}

void synth_flush(struct jit_buf *bytes, FILE *file)
{
	if (bytes->failed || (bytes->size && fwrite(bytes->data, bytes->size, 1, file) != 1))
		err(1, "cannot write");
	bytes->size = 0;
}

void synth_close(FILE *file)
{
	if (fclose(file))
		err(1, "cannot write");
}

static void *allocate(size_t count, size_t size)
{
	void *items = calloc(count, size);

	if (!items)
		err(1, "out of memory");
	return items;
}

static void shuffle_ranks(void)
{
	ranks = allocate(hot_per_process, sizeof(*ranks));
	for (uint32_t i = 0; i < hot_per_process; i++) {
		uint32_t other = synth_random(i + 1);

		ranks[i] = ranks[other];
		ranks[other] = i + 1;
	}
}

static void spawn(struct process *process, uint32_t pid, const char *folder)
{
	FILE *dump;

	process->pid = pid;
	process->next_addr = SYNTH_CODE_BASE;
	process->hot = allocate(hot_per_process, sizeof(*process->hot));
	process->weight_sums = allocate(hot_per_process, sizeof(*process->weight_sums));
	if (asprintf(&process->dump_path, "%s/jit-%u.dump", folder, pid) < 0)
		err(1, "out of memory");
	synth_recording__spawn(&recording, pid, now += 1000, process->dump_path);
	dump = synth_open(process->dump_path, "w");
	synth_dump__header(&text, pid, now + 2);
	synth_flush(&text, dump);
	synth_close(dump);
}

static void compile(struct process *process, uint32_t count)
{
	FILE *dump = synth_open(process->dump_path, "a");

	while (count--) {
		struct synth_function function = synth_dump__compile(&text, process->pid,
				now += 1000, process->next_addr, ++last_serial);
		uint32_t at = reuse ? 0 : process->hot_count;

		synth_flush(&text, dump);
		if (!reuse)
			process->next_addr += jit_round_up(function.cells * 8, 16);
		if (++process->compiled % ONE_HOT_IN)
			continue;
		process->hot[at] = function;
		process->weight_sums[at] = (at ? process->weight_sums[at - 1] : 0) + 1.0 / ranks[at];
		process->hot_count = at + 1;
	}
	synth_close(dump);
}

static uint32_t pick_by_weight(const struct process *process)
{
	uint32_t low = 0, high = process->hot_count - 1;
	double point = process->weight_sums[high] * synth_random(UINT32_MAX) / UINT32_MAX;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (process->weight_sums[middle] > point)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void answer(const struct synth_sample *sample, uint32_t depth, FILE *file)
{
	jit_buf__printf(&text, "%" PRIu64 ".%09" PRIu64 "\n", sample->time / SECOND,
			sample->time % SECOND);
	for (uint32_t i = 0; i < depth; i++)
		synth_frame__describe(sample->frames[i], file == lines, &text);
	synth_flush(&text, file);
}

static void take_sample(struct process *process)
{
	struct synth_sample sample = { .time = now += SYNTH_PERIOD, .pid = process->pid, .depth = 1 };
	bool dumped = recording.stacks == SYNTH_STACK_DUMPS;

	if (recording.stacks != SYNTH_NO_STACKS)
		sample.depth += synth_random(dumped ? SYNTH_MAX_DEPTH : 5);
	for (uint32_t i = 0; i < sample.depth; i++) {
		struct synth_function *function =
			&process->hot[i ? synth_random(process->hot_count) : pick_by_weight(process)];

		sample.frames[i] = synth_frame__pick(function);
		touched_size += function->touched ? 0 : function->described_size;
		function->touched = true;
	}
	synth_recording__sample(&recording, &sample);
	if (dumped)
		synth_stack__leave_behind(synth_frame__addr(sample.frames[0]));
	answer(&sample, dumped ? 1 : sample.depth, names);
	if (samples_left-- <= SAMPLES_WITH_LINES)
		answer(&sample, sample.depth, lines);
}

static void simulate(uint32_t functions, uint32_t samples, uint32_t count, const char *folder)
{
	uint64_t turns = reuse ? functions / ONE_HOT_IN : (uint64_t)PHASES * count;
	struct process *processes;

	if (!turns || functions % (turns * ONE_HOT_IN) || samples % turns || turns % count)
		errx(2, "the functions and samples do not divide evenly into %" PRIu64 " turns", turns);
	processes = allocate(count, sizeof(*processes));
	hot_per_process = functions / count / ONE_HOT_IN;
	samples_left = samples;
	shuffle_ranks();
	for (uint32_t i = 0; i < count; i++)
		spawn(&processes[i], FIRST_PID + i, folder);
	for (uint64_t turn = 0; turn < turns; turn++) {
		compile(&processes[turn % count], functions / turns);
		for (uint32_t i = 0; i < samples / turns; i++)
			take_sample(&processes[turn % count]);
	}
	for (uint32_t i = 0; i < count; i++) {
		synth_recording__exit(&recording, processes[i].pid, now += 1000);
		free(processes[i].dump_path);
		free(processes[i].hot);
		free(processes[i].weight_sums);
	}
	free(processes);
}

static uint32_t parse_count(const char *word)
{
	char *end;
	unsigned long count = strtoul(word, &end, 10);

	if (*end || !count || count > INT32_MAX)
		errx(2, "%s is not a count", word);
	return count;
}

static enum synth_stacks parse_kind(const char *word)
{
	reuse = !strcmp(word, "reuse");
	if (!strcmp(word, "chains"))
		return SYNTH_CALLCHAINS;
	if (!strcmp(word, "dwarf"))
		return SYNTH_STACK_DUMPS;
	if (!reuse && strcmp(word, "flat"))
		errx(2, "%s is not a kind of recording", word);
	return SYNTH_NO_STACKS;
}

int main(int argc, char **argv)
{
	char *folder;
	FILE *touched;

	if (argc != 5)
		errx(2, "usage: bench-synth FUNCTIONS SAMPLES PROCESSES flat|chains|dwarf|reuse");
	folder = realpath(".", NULL);
	if (!folder)
		err(1, "the current folder");
	synth_recording__open(&recording, parse_kind(argv[4]));
	names = synth_open("names.txt", "w");
	lines = synth_open("lines.txt", "w");
	simulate(parse_count(argv[1]), parse_count(argv[2]), parse_count(argv[3]), folder);
	synth_recording__close(&recording);
	synth_close(names);
	synth_close(lines);
	touched = synth_open("touched.txt", "w");
	fprintf(touched, "%" PRIu64 "\n", touched_size);
	synth_close(touched);
	free(folder);
	return 0;
}
