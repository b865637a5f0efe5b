// SPDX-License-Identifier: GPL-2.0
#include "survey.h"

#include <sys/mman.h>
#include <sys/utsname.h>

#include "files.h"
#include "../frame-names.h"

/* The largest copy of a stack cannot hold more. */
#define MAX_FRAMES 8192
/* By default the kernel stops following frame pointers here. */
#define KERNEL_MAX_STACK 127

struct surveyor {
	struct jit_check_report *report;
	const struct jit_analysis *analysis;
	struct jit_check_files files;
	struct jit_table strangers;	/* the entries of pids that only samples mention */
	char arch[32];

	struct jit_sample sample;
	const struct jit_process *process;	/* or NULL */
	struct jit_check_process *entry;
};

static const struct jit_mapping *find_code(const struct surveyor *surveyor, uint64_t addr)
{
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct jit_mapping *mapping;

	if (!surveyor->process)
		return NULL;
	mapping = jit_process__mapping(surveyor->process, addr, surveyor->sample.time, &cell);
	return mapping && (mapping->prot & PROT_EXEC) ? mapping : NULL;
}

static uint64_t offset_in(const struct jit_mapping *mapping, uint64_t addr)
{
	return addr - jit_mapping__base(mapping);
}

/* In memory that no image covers, perf still reads the process's map if that is in /tmp. */
static bool is_in_map(const struct surveyor *surveyor)
{
	const struct jit_source *map = surveyor->process->map;
	struct jit_answer answer;

	if (!map || !jit_str__starts(jit_str(map->file.path), "/tmp/perf-"))
		return false;
	jit_timeline__ask(surveyor->process, surveyor->sample.ip, surveyor->sample.time, &answer);
	return answer.verdict == JIT_VERDICT_NAMED && answer.placement->code->source == map;
}

static void count_unnamed(struct surveyor *surveyor, enum jit_check_unnamed why, const char *file)
{
	struct jit_check_report *report = surveyor->report;

	jit_check_report__count(report, &surveyor->entry->unnamed, JIT_NONE,
				file ? jit_check_report__text(report, jit_str(file)) : JIT_NONE,
				why);
}

static void survey_in_file(struct surveyor *surveyor, const struct jit_mapping *mapping)
{
	const struct jit_check_file *file = jit_check_files__get(&surveyor->files, mapping);
	bool is_image = mapping->backing == JIT_BACKING_IMAGE;
	struct jit_check_tally *tally = is_image ? &surveyor->entry->jit : &surveyor->entry->native;
	uint64_t offset = offset_in(mapping, surveyor->sample.ip);
	const char *name = jit_check_file__name(file, offset);
	char folder[PATH_MAX];

	tally->samples++;
	if (name) {
		tally->named++;
		if (jit_check_file__has_line(file, offset))
			tally->with_line++;
		else if (is_image && jit_name__is_interpreter(jit_str(name)))
			surveyor->entry->interpreted++;
		else if (is_image && jit_name__is_stub(jit_str(name)))
			surveyor->entry->in_stubs++;
	} else if (!is_image) {
		count_unnamed(surveyor, file->elf ? JIT_UNNAMED_STRIPPED : JIT_UNNAMED_FILE_GONE,
			      mapping->name);
	} else if (file->has_moved) {
		count_unnamed(surveyor, JIT_UNNAMED_IMAGE_MOVED, surveyor->files.own_images);
	} else if (!file->elf && jit_path__folder(folder, mapping->name)) {
		count_unnamed(surveyor, JIT_UNNAMED_IMAGE_GONE, folder);
	} else {
		count_unnamed(surveyor, JIT_UNNAMED_UNDESCRIBED, NULL);
	}
}

static void survey_ip(struct surveyor *surveyor)
{
	const struct jit_mapping *mapping = find_code(surveyor, surveyor->sample.ip);
	struct jit_check_process *entry = surveyor->entry;

	if (!mapping) {
		entry->native.samples++;
		count_unnamed(surveyor, JIT_UNNAMED_UNMAPPED, NULL);
	} else if (mapping->backing != JIT_BACKING_MEMORY) {
		survey_in_file(surveyor, mapping);
	} else {
		entry->jit.samples++;
		if (is_in_map(surveyor))
			entry->jit.named++;
		else
			count_unnamed(surveyor, JIT_UNNAMED_UNDESCRIBED, NULL);
	}
}

static void count_end(struct surveyor *surveyor, const struct jit_mapping *mapping, uint64_t pc,
		      enum jit_stack_end end)
{
	struct jit_check_report *report = surveyor->report;
	const char *name = NULL, *file = mapping ? mapping->name : "[unknown]";

	if (mapping && mapping->backing != JIT_BACKING_MEMORY)
		name = jit_check_file__name(jit_check_files__get(&surveyor->files, mapping),
					    offset_in(mapping, pc));
	/* The dynamic linker's entry point has no rules to say that it is the end. */
	if (name && !strcmp(name, "_start"))
		end = JIT_STACK_WHOLE;
	surveyor->entry->unwound++;
	surveyor->entry->ends[end]++;
	if (end == JIT_STACK_WHOLE)
		return;
	/* Which image holds the code is of no interest, and a temporary one will be gone. */
	if (mapping && mapping->backing != JIT_BACKING_FILE)
		file = "[JIT]";
	jit_check_report__count(report, &surveyor->entry->stops,
				name ? jit_check_report__text(report, jit_str(name)) : JIT_NONE,
				jit_check_report__text(report, jit_str(file)), end);
}

static void survey_dwarf_stack(struct surveyor *surveyor)
{
	const struct jit_arch *arch = jit_arch__by_name(surveyor->arch, surveyor->sample.user_abi);
	const struct jit_mapping *mapping, *caller;
	struct jit_unwind unwind;
	uint64_t pc;

	if (!jit_unwind__start(&unwind, arch, &surveyor->sample))
		return;
	unwind.end = JIT_STACK_NO_RULES;
	pc = unwind.pc;
	mapping = find_code(surveyor, pc);
	for (int depth = 0; mapping && depth < MAX_FRAMES; depth++) {
		Dwarf_Frame *rules = NULL;

		surveyor->entry->has_jit_frames |= mapping->backing != JIT_BACKING_FILE;
		if (mapping->backing != JIT_BACKING_MEMORY)
			rules = jit_check_files__rules(&surveyor->files, mapping,
						       offset_in(mapping, pc));
		caller = jit_unwind__step(&unwind, rules) ? find_code(surveyor, unwind.pc) : NULL;
		if (!caller)
			break;
		mapping = caller;
		pc = unwind.pc;
	}
	count_end(surveyor, mapping, pc, unwind.end);
}

static void survey_chain(struct surveyor *surveyor)
{
	struct jit_check_process *entry = surveyor->entry;
	struct jit_cursor in = surveyor->sample.callchain;
	bool ends_in_jit_code = false;
	unsigned int depth = 0;

	while (jit_cursor__left(&in)) {
		uint64_t addr = jit_cursor__u64(&in);
		const struct jit_mapping *mapping = find_code(surveyor, addr);

		depth += addr < JIT_CONTEXT_FIRST;
		if (mapping)
			ends_in_jit_code = mapping->backing != JIT_BACKING_FILE;
		entry->has_jit_frames |= ends_in_jit_code;
	}
	/* A thread starts in native code, but Erlang's processes have stacks of their own. */
	if (depth == KERNEL_MAX_STACK)
		entry->full_chains++;
	else if (ends_in_jit_code && entry->runtime != JIT_RUNTIME_ERLANG)
		entry->broken_chains++;
}

static struct jit_check_process *find_entry(struct surveyor *surveyor)
{
	struct jit_check_report *report = surveyor->report;
	const struct jit_process *process = surveyor->process;
	uint32_t pid = surveyor->sample.pid, index;

	if (process && process->number < report->processes.count &&
	    report->processes.at[process->number].pid == pid) {
		index = report->processes.at[process->number].counted_in;
		return &report->processes.at[index == JIT_NONE ? process->number : index];
	}
	index = jit_table__get(&surveyor->strangers, pid);
	if (index == JIT_NONE) {
		struct jit_check_process entry =
			jit_check_report__process(report, pid, pid ? "[unknown]" : "swapper");

		index = report->processes.count;
		if (jit_table__set(&surveyor->strangers, pid, index) ||
		    jit_array__push(&report->processes, entry))
			return NULL;
	}
	return &report->processes.at[index];
}

static int survey_sample(struct surveyor *surveyor, const struct jit_record *record)
{
	struct jit_sample *sample = &surveyor->sample;

	if (!jit_sample__read(sample, &surveyor->analysis->recording, record))
		return 0;
	surveyor->process = jit_processes__find(&surveyor->analysis->sideband.processes,
						sample->pid, sample->time);
	surveyor->entry = find_entry(surveyor);
	if (!surveyor->entry)
		return -ENOMEM;
	surveyor->entry->samples++;
	if ((record->misc & JIT_MISC_CPUMODE) == JIT_MISC_USER)
		survey_ip(surveyor);
	else
		surveyor->entry->kernel++;
	if (sample->attr->sample_type & JIT_SAMPLE_STACK_USER)
		survey_dwarf_stack(surveyor);
	else
		survey_chain(surveyor);
	return surveyor->report->failed || surveyor->files.failed ? -ENOMEM : 0;
}

int jit_check_report__survey(struct jit_check_report *report, struct jit_analysis *analysis,
			     struct jit_diag *diag)
{
	struct jit_str arch = jit_recording__text(&analysis->recording, JIT_FEATURE_ARCH);
	struct surveyor surveyor = { .report = report, .analysis = analysis };
	struct jit_reader reader;
	struct jit_record record;
	struct utsname host;
	int err = 0;

	if (!arch.size && !uname(&host))
		arch = jit_str(host.machine);
	snprintf(surveyor.arch, sizeof(surveyor.arch), "%.*s", (int)arch.size, arch.data);
	jit_check_files__init(&surveyor.files, &analysis->recording);
	jit_reader__init(&reader, &analysis->recording, diag);
	reader.task = "checking samples";
	while (!err && jit_reader__next(&reader, &record)) {
		if (record.type == JIT_RECORD_SAMPLE)
			err = survey_sample(&surveyor, &record);
	}
	jit_check_files__free(&surveyor.files);
	jit_table__free(&surveyor.strangers);
	return jit_reader__finish(&reader, err);
}
