// SPDX-License-Identifier: GPL-2.0
/* Random histories of processes and code, against a model that keeps a name for each address. */
#include <sys/mman.h>

#include "judge.h"

#define PROCESSES 4
#define CELLS 48
#define CELL_SIZE 16
#define STEPS 300
#define SEEDS 12

/* A load or a move. */
struct stay {
	uint32_t function, first, cells;
	const struct jit_synth_dump *dump;
	bool ended;
};

struct process {
	bool alive;
	struct jit_synth_dump *dump;
	uint32_t cells[CELLS];	/* the stay that is there, or 0 */
};

struct model {
	struct jit_trial trial;
	uint64_t random;
	struct process processes[PROCESSES];
	struct stay stays[STEPS + 1];
	uint32_t nr_stays;
};

static uint32_t pick(struct model *model, uint32_t count)
{
	return jit_test__random(&model->random) % count;
}

static uint32_t pid_of(const struct model *model, const struct process *process)
{
	return JIT_SYNTH_PID + (process - model->processes);
}

static uint64_t addr_of(uint32_t cell)
{
	return JIT_SYNTH_CODE + (uint64_t)cell * CELL_SIZE;
}

static const char *name_of(char name[16], uint32_t function)
{
	snprintf(name, 16, "f%u", function);
	return function ? name : NULL;
}

static void fill(struct process *process, uint32_t first, uint32_t cells, uint32_t stay)
{
	while (cells--)
		process->cells[first++] = stay;
}

static const struct stay *add_stay(struct model *model, struct process *process, uint32_t function,
				   uint32_t cells)
{
	struct stay *stay = &model->stays[++model->nr_stays];

	*stay = (struct stay){ function, pick(model, CELLS - cells + 1), cells, process->dump, false };
	fill(process, stay->first, cells, model->nr_stays);
	return stay;
}

static void load(struct model *model, struct process *process)
{
	const struct stay *stay;
	char name[16];

	process->dump = process->dump ?: jit_synth__dump(&model->trial.synth, pid_of(model, process));
	stay = add_stay(model, process, model->nr_stays + 1, 1 + pick(model, pick(model, 8) ? 3 : 20));
	jit_synth_dump__load(process->dump, addr_of(stay->first), stay->cells * CELL_SIZE,
			     name_of(name, stay->function));
}

static void move_or_unload(struct model *model, struct process *process)
{
	uint32_t first = model->stays[process->cells[pick(model, CELLS)]].first, index;
	struct stay *stay;

	for (index = model->nr_stays; index; index--) {
		if (model->stays[index].dump == process->dump && model->stays[index].first == first)
			break;
	}
	stay = &model->stays[index];
	if (!index || stay->ended)
		return;
	stay->ended = true;
	for (uint32_t cell = 0; cell < CELLS; cell++)
		process->cells[cell] = process->cells[cell] == index ? 0 : process->cells[cell];
	if (pick(model, 3))
		jit_synth_dump__move(process->dump, addr_of(first),
				     addr_of(add_stay(model, process, stay->function, stay->cells)->first),
				     stay->cells * CELL_SIZE);
	else
		jit_synth_dump__unload(process->dump, addr_of(first));
}

static void map_over(struct model *model, struct process *process, bool is_file)
{
	uint32_t first = pick(model, CELLS), cells = 1 + pick(model, CELLS - first);
	char name[32] = "//anon";

	if (is_file) {
		snprintf(name, sizeof(name), "/lib/file-%u", model->trial.synth.records);
		fill(process, first, cells, 0);
	}
	jit_synth__mmap(&model->trial.synth, pid_of(model, process), addr_of(first),
			(uint64_t)cells * CELL_SIZE, name, MAP_PRIVATE);
}

static void exec(struct model *model, struct process *process)
{
	*process = (struct process){ .alive = true };
	jit_synth__exec(&model->trial.synth, pid_of(model, process));
	jit_synth__mmap(&model->trial.synth, pid_of(model, process), JIT_SYNTH_CODE,
			JIT_SYNTH_CODE_SIZE, "//anon", MAP_PRIVATE);
}

static void start(struct model *model, struct process *process)
{
	const struct process *parent = &model->processes[pick(model, PROCESSES)];

	jit_synth__fork(&model->trial.synth, pid_of(model, process),
			parent->alive ? pid_of(model, parent) : JIT_SYNTH_PID - 1);
	if (!parent->alive) {
		exec(model, process);
		return;
	}
	*process = *parent;
	process->dump = NULL;
}

static void step(struct model *model)
{
	struct process *process = &model->processes[pick(model, PROCESSES)];
	uint32_t action = pick(model, 100), cell = pick(model, CELLS);
	struct jit_synth *synth = &model->trial.synth;
	char name[16];

	if (!process->alive) {
		start(model, process);
	} else if (action < 28) {
		load(model, process);
	} else if (action < 36) {
		move_or_unload(model, process);
	} else if (action < 42) {
		map_over(model, process, action < 38);
	} else if (action < 43) {
		exec(model, process);
	} else if (action < 46) {
		jit_synth__exit(synth, pid_of(model, process));
		process->alive = false;
	} else if (action < 52) {
		jit_synth__round(synth);
	} else {
		jit_synth__sample(synth, pid_of(model, process), addr_of(cell) + pick(model, CELL_SIZE),
				  name_of(name, model->stays[process->cells[cell]].function));
	}
}

static void try_histories(uint64_t first_seed, uint64_t sample_type, bool all, bool ask_perf)
{
	for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++) {
		struct model *model = calloc(1, sizeof(*model));

		if (!EXPECT(model))
			return;
		model->random = seed;
		jit_trial__init(&model->trial);
		model->trial.synth.sample_type |= sample_type;
		model->trial.opts.all = all;
		for (int i = 0; i < STEPS; i++)
			step(model);
		jit_trial__run(&model->trial);
		if (ask_perf)
			jit_trial__ask_perf(&model->trial);
		jit_trial__free(&model->trial);
		free(model);
	}
}

JIT_TEST(random_histories, "random loads, moves, unloads, mappings and forks match a naive model")
{
	try_histories(100, 0, false, false);
}

JIT_TEST(random_histories_in_perf, "perf itself names random histories as the naive model does")
{
	try_histories(200, 0, false, true);
}

JIT_TEST(random_histories_with_all_code, "random histories match the model when all code is taken")
{
	try_histories(400, 0, true, false);
}

JIT_TEST(random_histories_with_stacks, "random histories match the model when samples have stacks")
{
	try_histories(300, JIT_SAMPLE_STACK_USER, false, false);
}
