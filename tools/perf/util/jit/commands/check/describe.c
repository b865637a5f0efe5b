// SPDX-License-Identifier: GPL-2.0
#include "../../base/hash.h"
#include "files.h"
#include "survey.h"
#include "../frame-names.h"

struct describer {
	struct jit_check_report *report;
	struct jit_check_files files;
	struct jit_check_process *entry;
	struct jit_table seen;	/* the compilations and images of that process */
	struct jit_buf name;
};

static bool is_first(struct describer *describer, struct jit_str name, uint64_t addr)
{
	uint64_t key = jit_mix(jit_hash(name), addr);

	if (jit_table__get(&describer->seen, key) != JIT_NONE)
		return false;
	describer->report->failed |= jit_table__set(&describer->seen, key, 0) != 0;
	return true;
}

/* Runtimes announce some code again and again, so one name at one address counts once. */
static void count_compilation(struct describer *describer, struct jit_str name, uint64_t addr)
{
	struct jit_check_report *report = describer->report;
	struct jit_buf *merged = &describer->name;

	if (jit_name__is_interpreter(name) || jit_name__is_stub(name) ||
	    !is_first(describer, name, addr))
		return;
	merged->size = 0;
	jit_name__merged(merged, name);
	report->failed |= merged->failed;
	if (!merged->failed)
		jit_check_report__count(report, &describer->entry->compiled,
					jit_check_report__text(report, (struct jit_str){
						(const char *)merged->data, merged->size }),
					JIT_NONE, 0);
}

static void count_codes(struct describer *describer, const struct jit_code *codes, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (codes[i].name)
			count_compilation(describer, jit_code__name(&codes[i]), codes[i].addr);
	}
}

/* Each is closed again at once, as an unmodified perf makes an image for every function. */
static void count_images(struct describer *describer, const struct jit_process *process)
{
	for (uint32_t i = 0; i < process->mappings.count; i++) {
		const struct jit_mapping *mapping = &process->mappings.at[i];
		struct jit_build_id id;
		struct jit_check_file image;

		if (mapping->backing != JIT_BACKING_IMAGE ||
		    !is_first(describer, jit_str(mapping->name), 0))
			continue;
		id = jit_check_files__build_id(&describer->files, mapping);
		describer->report->failed |=
			jit_check_file__open(&image, mapping->name, id.hex) != 0;
		jit_array__for_each(symbol, &image.symbols)
			count_compilation(describer, jit_str(symbol->name),
					  jit_mapping__base(mapping) + symbol->start);
		jit_check_file__close(&image);
	}
}

static struct jit_check_log describe_log(struct jit_check_report *report,
					 const struct jit_source *source, uint32_t functions)
{
	return (struct jit_check_log){
		jit_check_report__text(report, jit_str(source->file.path)), true, functions,
	};
}

static void describe_logs(struct describer *describer, const struct jit_process *process)
{
	const struct jit_dump *dump = (const struct jit_dump *)process->dump;
	const struct jit_map *map = (const struct jit_map *)process->map;
	struct jit_check_process *entry = describer->entry;

	if (dump) {
		entry->dump = describe_log(describer->report, process->dump, dump->codes.count);
		entry->counter_clock = dump->wire.header.flags & JIT_WIRE_ARCH_TIMESTAMP;
		count_codes(describer, dump->codes.at, dump->codes.count);
	}
	if (map) {
		entry->map = describe_log(describer->report, process->map, map->codes.count);
		/* Where there are both, they list the same code. */
		if (!dump || dump->codes.count < map->codes.count / 2)
			count_codes(describer, map->codes.at, map->codes.count);
	}
	if (!dump && !map)
		count_images(describer, process);
}

/* `perf jit record` starts a command through itself. That moment is not a process to the user. */
static bool is_launcher(const struct jit_process *process)
{
	return !strcmp(process->comm, "perf-jit");
}

static void describe_process(struct describer *describer, const struct jit_process *process)
{
	struct jit_check_report *report = describer->report;
	struct jit_check_process *entry = describer->entry;
	uint32_t pid;

	*entry = jit_check_report__process(report, process->pid, process->comm);
	if (process->parent) {
		const struct jit_check_process *parent =
			&report->processes.at[process->parent->number];

		entry->runtime = parent->runtime;
		entry->inherits_log = parent->inherits_log || parent->dump.path != JIT_NONE ||
				      parent->map.found;
	} else if (process->earlier && is_launcher(process->earlier)) {
		report->processes.at[process->earlier->number].counted_in = process->number;
	}
	if (entry->runtime == JIT_RUNTIME_UNKNOWN)
		entry->runtime = jit_runtime__of(process);
	for (uint32_t i = 0; i < process->mappings.count; i++) {
		const struct jit_mapping *mapping = &process->mappings.at[i];

		report->injected |= mapping->backing == JIT_BACKING_IMAGE;
		if (jit_name_has_pid(mapping->name, "jit-", ".dump", &pid))
			entry->dump.path = jit_check_report__text(report, jit_str(mapping->name));
	}
	describe_logs(describer, process);
	jit_table__free(&describer->seen);
}

/* The kernel shows those who may not know its addresses only zeros. */
static bool is_kernel_hidden(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool hidden = true;
	char line[512];

	while (symbols && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " T ")) {
			hidden = !strtoull(line, NULL, 16);
			break;
		}
	}
	if (symbols)
		fclose(symbols);
	return hidden;
}

int jit_check_report__describe(struct jit_check_report *report, const struct jit_analysis *analysis)
{
	const struct jit_processes *all = &analysis->sideband.processes;
	const struct jit_recording *recording = &analysis->recording;
	uint64_t fields = jit_recording__sample_type(recording);
	struct describer describer = { .report = report };

	if (!jit_array__reserve(&report->processes, all->list.count))
		return -ENOMEM;
	report->stacks = fields & JIT_SAMPLE_STACK_USER ? JIT_STACKS_DWARF :
			 fields & JIT_SAMPLE_CALLCHAIN ? JIT_STACKS_CHAIN : JIT_STACKS_NONE;
	report->monotonic = recording->attrs.count && recording->attrs.at[0].monotonic;
	report->clock_fault = analysis->sources.clock_fault;
	report->kernel_hidden = is_kernel_hidden();
	jit_check_files__init(&describer.files, recording);
	for (uint32_t i = 0; i < all->list.count; i++) {
		describer.entry = &report->processes.at[report->processes.count++];
		describe_process(&describer, all->list.at[i]);
	}
	report->failed |= describer.files.failed;
	jit_check_files__free(&describer.files);
	jit_buf__free(&describer.name);
	return report->failed ? -ENOMEM : 0;
}
