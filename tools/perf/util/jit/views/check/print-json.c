// SPDX-License-Identifier: GPL-2.0
#include "print.h"
#include "../../base/json.h"

/* Members may be added; this changes only if one goes or changes its meaning. */
#define FORMAT_VERSION 1

struct writer {
	const struct jit_check_report *report;
	struct jit_json json;
};

static void put_text(struct writer *writer, const char *key, uint32_t text)
{
	jit_json__text(&writer->json, key,
		       text == JIT_NONE ? NULL : jit_check_report__get(writer->report, text));
}

static void write_log(struct writer *writer, const char *key, const struct jit_check_log *log)
{
	jit_json__begin(&writer->json, key, '{');
	put_text(writer, "path", log->path);
	jit_json__bool(&writer->json, "found", log->found);
	jit_json__number(&writer->json, "functions", log->functions);
	jit_json__end(&writer->json, '}');
}

static void write_tally(struct writer *writer, const char *key, struct jit_check_tally tally)
{
	jit_json__begin(&writer->json, key, '{');
	jit_json__number(&writer->json, "samples", tally.samples);
	jit_json__number(&writer->json, "named", tally.named);
	jit_json__number(&writer->json, "with_line", tally.with_line);
	jit_json__end(&writer->json, '}');
}

static void write_gaps(struct writer *writer, const struct jit_check_gap *gaps, uint32_t count)
{
	jit_json__begin(&writer->json, "gaps", '[');
	for (uint32_t i = 0; i < count; i++) {
		jit_json__begin(&writer->json, NULL, '{');
		jit_json__text(&writer->json, "id", gaps[i].id);
		jit_json__number(&writer->json, "samples", gaps[i].samples);
		put_text(writer, "problem", gaps[i].problem);
		put_text(writer, "fix", gaps[i].fix);
		jit_json__end(&writer->json, '}');
	}
	jit_json__end(&writer->json, ']');
}

static void write_callers(struct writer *writer, const struct jit_check_process *process)
{
	static const char *const reasons[] = {
		[JIT_UNNAMED_UNDESCRIBED] = "undescribed",
		[JIT_UNNAMED_IMAGE_GONE] = "image-missing",
		[JIT_UNNAMED_FILE_GONE] = "file-missing",
		[JIT_UNNAMED_STRIPPED] = "no-symbols",
		[JIT_UNNAMED_UNMAPPED] = "unmapped",
		[JIT_UNNAMED_KERNEL] = "kernel",
	};

	jit_json__begin(&writer->json, "callers", '{');
	jit_json__number(&writer->json, "stacks", process->with_callers);
	jit_json__number(&writer->json, "named", process->with_named_callers);
	jit_json__begin(&writer->json, "unnamed", '[');
	for (uint32_t i = 0; i < jit_min(process->unnamed_callers.items.count, JIT_CHECK_TOP);
	     i++) {
		const struct jit_check_count *item = &process->unnamed_callers.items.at[i];

		jit_json__begin(&writer->json, NULL, '{');
		jit_json__number(&writer->json, "samples", item->count);
		put_text(writer, "file", item->file);
		jit_json__text(&writer->json, "reason", reasons[item->why]);
		jit_json__end(&writer->json, '}');
	}
	jit_json__end(&writer->json, ']');
	jit_json__end(&writer->json, '}');
}

static void write_stacks(struct writer *writer, const struct jit_check_process *process)
{
	static const char *const reasons[JIT_STACK_ENDS] = {
		[JIT_STACK_CUT] = "cut", [JIT_STACK_NO_RULES] = "no-rules",
		[JIT_STACK_BAD_RULES] = "bad-rules", [JIT_STACK_SHORT_COPY] = "cut",
		[JIT_STACK_FILE_GONE] = "no-rules",
	};

	jit_json__begin(&writer->json, "dwarf_stacks", '{');
	jit_json__number(&writer->json, "unwound", process->unwound);
	jit_json__number(&writer->json, "whole", process->ends[JIT_STACK_WHOLE]);
	jit_json__begin(&writer->json, "stops", '[');
	for (uint32_t i = 0; i < jit_min(process->stops.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *stop = &process->stops.items.at[i];

		jit_json__begin(&writer->json, NULL, '{');
		jit_json__number(&writer->json, "samples", stop->count);
		put_text(writer, "function", stop->function);
		put_text(writer, "file", stop->file);
		jit_json__text(&writer->json, "reason", reasons[stop->why]);
		jit_json__end(&writer->json, '}');
	}
	jit_json__end(&writer->json, ']');
	jit_json__end(&writer->json, '}');
}

static void write_joins(struct writer *writer, const struct jit_check_process *process)
{
	jit_json__begin(&writer->json, "read_frames", '{');
	jit_json__number(&writer->json, "joined", process->joins[JIT_CHECK_JOINED]);
	jit_json__number(&writer->json, "not_joined", process->joins[JIT_CHECK_NOT_JOINED]);
	jit_json__number(&writer->json, "torn", process->joins[JIT_CHECK_TORN]);
	jit_json__number(&writer->json, "missed", process->joins[JIT_CHECK_NOT_READ]);
	jit_json__end(&writer->json, '}');
}

static void write_recompiled(struct writer *writer, const struct jit_check_process *process)
{
	jit_json__begin(&writer->json, "recompiled", '[');
	for (uint32_t i = 0; i < jit_min(process->compiled.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *item = &process->compiled.items.at[i];

		if (item->count < 2)
			break;
		jit_json__begin(&writer->json, NULL, '{');
		put_text(writer, "function", item->function);
		jit_json__number(&writer->json, "times", item->count);
		jit_json__end(&writer->json, '}');
	}
	jit_json__end(&writer->json, ']');
}

static void write_process(struct writer *writer, const struct jit_check_process *process)
{
	jit_json__begin(&writer->json, NULL, '{');
	jit_json__signed(&writer->json, "pid", (int)process->pid);
	put_text(writer, "command", process->command);
	jit_json__text(&writer->json, "runtime", !process->runtime ? NULL :
				      process->runtime->title);
	write_log(writer, "dump", &process->dump);
	write_log(writer, "map", &process->map);
	jit_json__text(&writer->json, "clock", !process->dump.found ? NULL :
				    process->counter_clock ? "counter" : "monotonic");
	jit_json__number(&writer->json, "samples", process->samples);
	jit_json__number(&writer->json, "kernel", process->kernel);
	write_tally(writer, "jit", process->jit);
	write_tally(writer, "native", process->native);
	write_callers(writer, process);
	write_stacks(writer, process);
	write_joins(writer, process);
	write_recompiled(writer, process);
	write_gaps(writer, process->gaps.at, process->gaps.count);
	jit_json__end(&writer->json, '}');
}

void jit_check_report__json(const struct jit_check_report *report, struct jit_buf *out)
{
	static const char *const stacks[] = {
		[JIT_STACKS_NONE] = "none", [JIT_STACKS_CHAIN] = "fp", [JIT_STACKS_DWARF] = "dwarf",
	};
	struct writer writer = { .report = report, .json = { .out = out, .indent = true } };

	jit_json__begin(&writer.json, NULL, '{');
	jit_json__number(&writer.json, "version", FORMAT_VERSION);
	jit_json__text(&writer.json, "file", report->path);
	jit_json__bool(&writer.json, "injected", report->injected);
	jit_json__bool(&writer.json, "resolved", report->resolved);
	jit_json__text(&writer.json, "clock", report->monotonic ? "monotonic" : "other");
	jit_json__text(&writer.json, "stacks", stacks[report->stacks]);
	jit_json__number(&writer.json, "lost", report->lost);
	jit_json__begin(&writer.json, "warnings", '[');
	for (uint32_t i = 0; i < report->warnings.count; i++)
		put_text(&writer, NULL, report->warnings.at[i]);
	jit_json__end(&writer.json, ']');
	write_gaps(&writer, report->gaps.at, report->gaps.count);
	jit_json__begin(&writer.json, "processes", '[');
	for (uint32_t i = 0; i < report->processes.count; i++)
		write_process(&writer, &report->processes.at[i]);
	jit_json__end(&writer.json, ']');
	jit_json__end(&writer.json, '}');
	jit_buf__u8(out, '\n');
}
