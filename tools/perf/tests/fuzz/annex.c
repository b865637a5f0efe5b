// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the reader of interpreted methods and threads' names, with the input as a dump and as an
 * image's section. A frame must also get the same name from the section that inject writes as it
 * does from the dump.
 */
#include "../../util/jit/inject/annexes.h"
#include "../../util/jit/runtimes/hotspot.h"
#include "../../util/jit/stacks/annexes.h"

#include "target.h"

#define STACK_AT 0x7000
#define STACK_WORDS 32
#define FP_WORD 24
#define MOST_FRAMES 16

/* A sample in a frame of some method, at about the time when that was logged. */
struct trial {
	uint64_t stack[STACK_WORDS], time;
};

static void put_slot(struct trial *trial, int32_t slot, uint64_t value)
{
	int64_t word = FP_WORD + (int64_t)slot / 8;

	if (word >= 0 && word < STACK_WORDS)
		trial->stack[word] = value;
}

static struct trial make_trial(const struct jit_annex *annex, uint32_t number)
{
	uint32_t entry = number / 2 % annex->methods.entries.count;
	struct trial trial = { .time = annex->methods.entries.at[entry].since + number % 2 * 1000 };
	struct jit_wire_method method;

	jit_annex__read_method(annex, entry, &method);
	put_slot(&trial, annex->layout.method_slot, method.id);
	put_slot(&trial, annex->layout.bytecode_slot, method.bytecodes + number % 5);
	return trial;
}

static struct jit_running_method name_frame(const struct jit_annex *annex, const struct trial *trial)
{
	const struct jit_arch *arch = &jit_arch_x86_64;
	int fp = jit_arch__dwarf_number(arch, arch->fp);
	struct jit_unwind unwind = {
		.arch = arch, .stack = jit_cursor(trial->stack, sizeof(trial->stack), false),
		.stack_start = STACK_AT, .known = 1ULL << fp, .is_caller = true,
	};
	const struct jit_interpreter_frame frame = { .unwind = &unwind, .time = trial->time };
	struct jit_running_method running;

	unwind.registers[fp] = STACK_AT + FP_WORD * sizeof(uint64_t);
	return jit_hotspot__find_method(annex, &frame, &running) ? running :
								   (struct jit_running_method){ 0 };
}

static void ask_for_threads(const struct jit_annex *annex)
{
	const char comm[JIT_COMM_SIZE] = "a thread with a";
	struct jit_threads threads = { 0 };

	REQUIRE(!jit_threads__name(&threads, 1, comm, 1) && !jit_threads__index(&threads));
	jit_array__for_each(record, &annex->records) {
		const struct jit_thread_moment moments[] = {
			{ record->pid, record->tid, record->time, 0, &threads },
			{ record->pid, 1, record->time - 1, 0, &threads },
			{ record->pid + 1, 1, record->time, record->stack_start, &threads },
		};

		for (size_t i = 0; i < JIT_COUNT(moments); i++) {
			struct jit_str name = jit_annex__thread_name(annex, &moments[i]);

			REQUIRE(!memchr(name.data, 0, name.size));
		}
	}
	jit_threads__free(&threads);
}

static void read_as_section(const uint8_t *data, size_t size)
{
	struct jit_annex_index tiers = { 0 };
	struct jit_annex annex = { 0 };

	REQUIRE(!jit_annex__read_section(&annex, data, size) && !jit_annex__index_methods(&annex));
	REQUIRE(!jit_annex__index_tiers(&tiers, data, size));
	jit_array__for_each(entry, &tiers.entries)
		REQUIRE(jit_annex__tier(&tiers, data, size, entry->key).size < size);
	ask_for_threads(&annex);
	jit_array__free(&tiers.entries);
	jit_annex__free(&annex);
}

/* Has inject carry the annex of @process into a @section, for samples in all the trials. */
static void write_section(const struct jit_process *process, const struct jit_annex *annex,
			  struct jit_buf *section)
{
	struct jit_image image = { .owner = process };
	const struct jit_plan plan = { .images = { &image, 1, 1 } };
	struct jit_annexes all = { 0 };

	for (uint32_t i = 0; i < MOST_FRAMES; i++) {
		struct trial trial = make_trial(annex, i);
		const struct jit_sample sample = {
			.time = trial.time, .stack = jit_cursor(trial.stack, sizeof(trial.stack), false),
			.user_regs = jit_cursor(NULL, 0, false),
		};

		jit_annexes__touch(&all, process, &sample);
	}
	REQUIRE(!jit_annexes__place(&all, &plan) && !jit_annexes__write(&all, section, &image));
	jit_annexes__free(&all);
}

static void compare_with_section(const struct jit_process *process, const struct jit_annex *annex)
{
	struct jit_buf section = { 0 };
	struct jit_annex carried = { 0 };

	write_section(process, annex, &section);
	REQUIRE(!jit_annex__read_section(&carried, section.data, section.size));
	REQUIRE(!jit_annex__index_methods(&carried));
	for (uint32_t i = 0; i < MOST_FRAMES; i++) {
		struct trial trial = make_trial(annex, i);
		struct jit_running_method before = name_frame(annex, &trial);
		struct jit_running_method after = name_frame(&carried, &trial);

		REQUIRE(jit_str__equal(before.name, after.name) && before.line == after.line);
		REQUIRE(jit_str__equal(before.file, after.file) && before.origin.line == after.origin.line);
		REQUIRE(jit_str__equal(before.origin.function, after.origin.function));
	}
	jit_annex__free(&carried);
	jit_buf__free(&section);
}

static void read_as_dump(const uint8_t *data, size_t size)
{
	struct jit_dump *dump = calloc(1, sizeof(*dump));
	struct jit_diag diag = fuzz_diag();
	struct jit_process process = { 0 };
	struct jit_annex annex = { 0 };
	char path[] = "jit-1.dump";

	REQUIRE(dump);
	dump->source.file = (struct jit_file){ .path = path, .data = data, .size = size };
	REQUIRE(!jit_dump__read(dump, &diag));
	process.notes.at = dump->notes.at;
	process.notes.count = dump->notes.count;
	REQUIRE(!jit_annex__read_dumps(&annex, &process) && !jit_annex__index_methods(&annex));
	ask_for_threads(&annex);
	if (annex.methods.entries.count)
		compare_with_section(&process, &annex);
	jit_annex__free(&annex);

	/* Nothing was opened. */
	dump->source.file = (struct jit_file){ 0 };
	jit_dump__delete(dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_as_section(data, size);
	read_as_dump(data, size);
	return 0;
}
