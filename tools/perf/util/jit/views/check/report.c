// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <stdarg.h>

uint32_t jit_check_report__text(struct jit_check_report *report, struct jit_str text)
{
	uint32_t id = JIT_NONE;

	report->failed |= jit_intern__add(&report->texts, text, &id) < 0;
	return id;
}

uint32_t jit_check_report__format(struct jit_check_report *report, const char *format, ...)
{
	uint32_t id = JIT_NONE;
	va_list args;
	char *text;
	int size;

	va_start(args, format);
	size = vasprintf(&text, format, args);
	va_end(args);
	report->failed |= size < 0;
	if (size >= 0) {
		id = jit_check_report__text(report, jit_str(text));
		free(text);
	}
	return id;
}

struct jit_check_process jit_check_report__process(struct jit_check_report *report, uint32_t pid,
						   const char *command)
{
	return (struct jit_check_process){
		.pid = pid,
		.command = jit_check_report__text(report, jit_str(command)),
		.counted_in = JIT_NONE,
		.runtime = NULL,
		.dump.path = JIT_NONE,
		.map.path = JIT_NONE,
	};
}

void jit_check_report__count(struct jit_check_report *report, struct jit_check_counts *counts,
			     uint32_t function, uint32_t file, uint32_t why, uint64_t count)
{
	const struct jit_check_count item = { .function = function, .file = file, .why = why };
	const uint32_t key[] = { function, file, why };
	int added = -ENOMEM;
	uint32_t id;

	if (jit_array__reserve(&counts->items, 1))
		added = jit_intern__add(&counts->keys,
					(struct jit_str){ (const char *)key, sizeof(key) }, &id);
	report->failed |= added < 0;
	if (added > 0)
		counts->items.at[counts->items.count++] = item;
	if (added >= 0)
		counts->items.at[id].count += count;
}

static void free_counts(struct jit_check_counts *counts)
{
	jit_array__free(&counts->items);
	jit_intern__free(&counts->keys);
}

static void free_process(struct jit_check_process *process)
{
	free_counts(&process->unnamed);
	free_counts(&process->unnamed_callers);
	free_counts(&process->stops);
	free_counts(&process->compiled);
	jit_array__free(&process->gaps);
}

/* The sort ascends, so it is given the complement. */
static void order_counts(struct jit_check_report *report, struct jit_check_counts *counts)
{
	jit_array__for_each(item, &counts->items)
		item->count = ~item->count;
	report->failed |= jit_array__sort(&counts->items, count) != 0;
	jit_array__for_each(item, &counts->items)
		item->count = ~item->count;
}

static int compare_processes(const void *a, const void *b)
{
	const struct jit_check_process *first = a, *second = b;

	if (first->samples != second->samples)
		return first->samples > second->samples ? -1 : 1;
	return (first->pid > second->pid) - (first->pid < second->pid);
}

void jit_check_report__order(struct jit_check_report *report)
{
	uint32_t kept = 0;

	jit_array__for_each(process, &report->processes) {
		order_counts(report, &process->unnamed);
		order_counts(report, &process->unnamed_callers);
		order_counts(report, &process->stops);
		order_counts(report, &process->compiled);
		if (process->samples)
			report->processes.at[kept++] = *process;
		else
			free_process(process);
	}
	report->processes.count = kept;
	if (kept)
		qsort(report->processes.at, kept, sizeof(*report->processes.at), compare_processes);
}

void jit_check_report__free(struct jit_check_report *report)
{
	jit_array__for_each(process, &report->processes)
		free_process(process);
	jit_array__free(&report->processes);
	jit_array__free(&report->gaps);
	jit_array__free(&report->warnings);
	jit_intern__free(&report->texts);
}
