// SPDX-License-Identifier: GPL-2.0
#include "survey.h"

#include "../../base/file-names.h"

struct describer {
	struct jit_check_report *report;
	struct jit_dsos *dsos;
	const struct jit_frames *frames;
	const struct jit_resolved *resolved;
	struct jit_table first_counts;	/* by pid, in the resolved recording's counts */
	struct jit_check_process *entry;
	struct jit_intern seen;	/* the compilations and images of that process */
	struct jit_buf text;
};

static struct jit_str built_text(struct describer *describer)
{
	describer->report->failed |= describer->text.failed;
	return (struct jit_str){ (const char *)describer->text.data, describer->text.size };
}

static bool is_first(struct describer *describer, struct jit_str name, uint64_t addr)
{
	uint32_t id;
	int added;

	describer->text.size = 0;
	jit_buf__u64(&describer->text, addr);
	jit_buf__bytes(&describer->text, name.data, name.size);
	added = jit_intern__add(&describer->seen, built_text(describer), &id);
	describer->report->failed |= added < 0;
	return added > 0;
}

/*
 * Runtimes announce some code again and again, so one name at one address counts once. Where a name
 * alone does not tell the function, nothing is counted.
 */
static void count_compilation(struct describer *describer, struct jit_str text, uint64_t addr)
{
	struct jit_check_report *report = describer->report;
	struct jit_name name = jit_name__parse(text);

	if (name.identity != JIT_IDENTITY_NAME || jit_name__is_interpreter(text) ||
	    jit_name__is_stub(text) || !is_first(describer, text, addr))
		return;
	describer->text.size = 0;
	jit_name__write(&name, &describer->text);
	jit_check_report__count(report, &describer->entry->compiled,
				jit_check_report__text(report, built_text(describer)), JIT_NONE, 0,
				1);
}

static void count_codes(struct describer *describer, const struct jit_code *codes, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (codes[i].name)
			count_compilation(describer, jit_code__name(&codes[i]), codes[i].addr);
	}
}

static void count_images(struct describer *describer, const struct jit_process *process)
{
	jit_array__for_each(mapping, &process->mappings) {
		struct jit_dso *image;
		bool was_sought;

		if (mapping->backing != JIT_BACKING_IMAGE ||
		    !is_first(describer, jit_str(mapping->name), 0))
			continue;
		if (jit_dsos__get(describer->dsos, process, mapping, &image)) {
			describer->report->failed = true;
			return;
		}
		was_sought = image->was_sought;
		describer->report->failed |= jit_dsos__seek(describer->dsos, image) != 0;
		jit_array__for_each(symbol, &image->symtab.symbols)
			count_compilation(describer, jit_str(symbol->name),
					  jit_mapping__base(mapping) + symbol->start);
		/* An unmodified perf makes an image for every function, sampled or not. */
		if (!was_sought)
			jit_dso__unload(image);
	}
}

static void count_resolved(struct describer *describer, uint32_t pid)
{
	const struct jit_resolved *resolved = describer->resolved;
	size_t first = jit_table__get(&describer->first_counts, pid);

	for (size_t i = first; i < resolved->compiled.count && resolved->compiled.at[i].pid == pid;
	     i++) {
		const struct jit_resolved_count *item = &resolved->compiled.at[i];
		uint32_t name = describer->frames->functions.at[item->function].key.name;

		name = jit_check_report__text(describer->report,
					      jit_frames__text(describer->frames, name));
		jit_check_report__count(describer->report, &describer->entry->compiled, name,
					JIT_NONE, 0, item->count);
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
	if (!dump && !map && describer->resolved->image)
		count_resolved(describer, process->pid);
	else if (!dump && !map)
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
		entry->guest = parent->guest;
		entry->inherits_log = parent->inherits_log || parent->dump.path != JIT_NONE ||
				      parent->map.found;
	} else if (process->earlier && is_launcher(process->earlier)) {
		report->processes.at[process->earlier->number].counted_in = process->number;
	}
	if (!entry->runtime)
		entry->runtime = jit_process__runtime(process);
	for (uint32_t i = 0; i < process->mappings.count; i++) {
		const struct jit_mapping *mapping = &process->mappings.at[i];

		if (!entry->guest)
			entry->guest = jit_runtime__by_guest_file(jit_str(mapping->name));
		report->injected |= mapping->backing == JIT_BACKING_IMAGE;
		if (jit_path__is_dump(mapping->name, &pid))
			entry->dump.path = jit_check_report__text(report, jit_str(mapping->name));
	}
	if (!entry->runtime)
		entry->runtime = entry->guest;
	describe_logs(describer, process);
	jit_intern__free(&describer->seen);
	memset(&describer->seen, 0, sizeof(describer->seen));
}

int jit_check_report__describe(struct jit_check_report *report, struct jit_profile *profile)
{
	const struct jit_analysis *analysis = &profile->analysis;
	const struct jit_processes *all = &analysis->sideband.processes;
	const struct jit_recording *recording = &analysis->recording;
	const struct jit_resolved *resolved = &profile->walker.locations.resolved;
	struct describer describer = {
		.report = report,
		.dsos = &profile->walker.locations.dsos,
		.frames = jit_profile__frames(profile),
		.resolved = resolved,
	};
	struct jit_cursor command = recording->features[JIT_FEATURE_CMDLINE];

	if (!jit_array__reserve(&report->processes, all->list.count))
		return -ENOMEM;
	jit_array__for_each(attr, &recording->attrs) {
		struct jit_resolved_event event = jit_resolved__event(resolved, recording, attr);

		report->stacks = jit_max(report->stacks, event.source);
		report->copy_size = jit_max(report->copy_size, event.copy_size);
	}
	for (uint32_t i = resolved->compiled.count; i--;)
		report->failed |= jit_table__set(&describer.first_counts,
						 resolved->compiled.at[i].pid, i) != 0;
	report->was_launched = command.at && memmem(command.at, jit_cursor__left(&command),
						    JIT_EXEC_OPTION, sizeof(JIT_EXEC_OPTION));
	report->knows_sources = resolved->image;
	report->resolved = resolved->is_resolved;
	report->monotonic = recording->attrs.count && recording->attrs.at[0].monotonic;
	report->clock_fault = analysis->sources.clock_fault;
	report->kernel_hidden = profile->walker.locations.kernel.is_hidden;
	jit_array__for_each(event, &profile->events)
		report->unsampled += event->unsampled;
	report->lost = analysis->sideband.lost;
	for (uint32_t i = 0; i < all->list.count; i++) {
		describer.entry = &report->processes.at[report->processes.count++];
		describe_process(&describer, all->list.at[i]);
	}
	jit_buf__free(&describer.text);
	jit_table__free(&describer.first_counts);
	return report->failed ? -ENOMEM : 0;
}
