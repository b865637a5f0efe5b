// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "print.h"
#include "../json.h"

/* Members may be added; this changes only if one goes or changes its meaning. */
#define FORMAT_VERSION 1

struct writer {
	const struct jit_check_report *report;
	struct jit_buf *out;
	int depth;
	bool is_first;
};

/* Starts a member or, with a NULL @key, an element. */
static void put_key(struct writer *writer, const char *key)
{
	if (writer->depth)
		jit_buf__printf(writer->out, "%s\n%*s", writer->is_first ? "" : ",",
				2 * writer->depth, "");
	if (key)
		jit_buf__printf(writer->out, "\"%s\": ", key);
	writer->is_first = false;
}

static void begin(struct writer *writer, const char *key, char bracket)
{
	put_key(writer, key);
	jit_buf__u8(writer->out, bracket);
	writer->depth++;
	writer->is_first = true;
}

static void end(struct writer *writer, char bracket)
{
	writer->depth--;
	if (!writer->is_first)
		jit_buf__printf(writer->out, "\n%*s", 2 * writer->depth, "");
	jit_buf__u8(writer->out, bracket);
	writer->is_first = false;
}

static void put_string(struct writer *writer, const char *key, const char *text)
{
	put_key(writer, key);
	if (text)
		jit_buf__json_string(writer->out, jit_str(text));
	else
		jit_buf__printf(writer->out, "null");
}

static void put_text(struct writer *writer, const char *key, uint32_t text)
{
	put_string(writer, key,
		   text == JIT_NONE ? NULL : jit_check_report__get(writer->report, text));
}

static void put_number(struct writer *writer, const char *key, int64_t number)
{
	put_key(writer, key);
	jit_buf__printf(writer->out, "%" PRId64, number);
}

static void put_bool(struct writer *writer, const char *key, bool value)
{
	put_key(writer, key);
	jit_buf__printf(writer->out, value ? "true" : "false");
}

static void write_log(struct writer *writer, const char *key, const struct jit_check_log *log)
{
	begin(writer, key, '{');
	put_text(writer, "path", log->path);
	put_bool(writer, "found", log->found);
	put_number(writer, "functions", log->functions);
	end(writer, '}');
}

static void write_tally(struct writer *writer, const char *key, struct jit_check_tally tally)
{
	begin(writer, key, '{');
	put_number(writer, "samples", tally.samples);
	put_number(writer, "named", tally.named);
	put_number(writer, "with_line", tally.with_line);
	end(writer, '}');
}

static void write_gaps(struct writer *writer, const struct jit_check_gap *gaps, uint32_t count)
{
	begin(writer, "gaps", '[');
	for (uint32_t i = 0; i < count; i++) {
		begin(writer, NULL, '{');
		put_string(writer, "id", gaps[i].id);
		put_number(writer, "samples", gaps[i].samples);
		put_text(writer, "problem", gaps[i].problem);
		put_text(writer, "fix", gaps[i].fix);
		end(writer, '}');
	}
	end(writer, ']');
}

static void write_stacks(struct writer *writer, const struct jit_check_process *process)
{
	static const char *const reasons[JIT_STACK_ENDS] = {
		[JIT_STACK_CUT] = "cut", [JIT_STACK_NO_RULES] = "no-rules",
		[JIT_STACK_BAD_RULES] = "bad-rules",
	};

	begin(writer, "dwarf_stacks", '{');
	put_number(writer, "unwound", process->unwound);
	put_number(writer, "whole", process->ends[JIT_STACK_WHOLE]);
	begin(writer, "stops", '[');
	for (uint32_t i = 0; i < jit_min(process->stops.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *stop = &process->stops.items.at[i];

		begin(writer, NULL, '{');
		put_number(writer, "samples", stop->count);
		put_text(writer, "function", stop->function);
		put_text(writer, "file", stop->file);
		put_string(writer, "reason", reasons[stop->why]);
		end(writer, '}');
	}
	end(writer, ']');
	end(writer, '}');
}

static void write_recompiled(struct writer *writer, const struct jit_check_process *process)
{
	begin(writer, "recompiled", '[');
	for (uint32_t i = 0; i < jit_min(process->compiled.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *item = &process->compiled.items.at[i];

		if (item->count < 2)
			break;
		begin(writer, NULL, '{');
		put_text(writer, "function", item->function);
		put_number(writer, "times", item->count);
		end(writer, '}');
	}
	end(writer, ']');
}

static void write_process(struct writer *writer, const struct jit_check_process *process)
{
	begin(writer, NULL, '{');
	put_number(writer, "pid", (int)process->pid);
	put_text(writer, "command", process->command);
	put_string(writer, "runtime", process->runtime == JIT_RUNTIME_UNKNOWN ? NULL :
				      jit_runtime__title(process->runtime));
	write_log(writer, "dump", &process->dump);
	write_log(writer, "map", &process->map);
	put_string(writer, "clock", !process->dump.found ? NULL :
				    process->counter_clock ? "counter" : "monotonic");
	put_number(writer, "samples", process->samples);
	put_number(writer, "kernel", process->kernel);
	write_tally(writer, "jit", process->jit);
	write_tally(writer, "native", process->native);
	write_stacks(writer, process);
	write_recompiled(writer, process);
	write_gaps(writer, process->gaps.at, process->gaps.count);
	end(writer, '}');
}

void jit_check_report__json(const struct jit_check_report *report, struct jit_buf *out)
{
	static const char *const stacks[] = {
		[JIT_STACKS_NONE] = "none", [JIT_STACKS_CHAIN] = "fp", [JIT_STACKS_DWARF] = "dwarf",
	};
	struct writer writer = { .report = report, .out = out };

	begin(&writer, NULL, '{');
	put_number(&writer, "version", FORMAT_VERSION);
	put_string(&writer, "file", report->path);
	put_bool(&writer, "injected", report->injected);
	put_string(&writer, "clock", report->monotonic ? "monotonic" : "other");
	put_string(&writer, "stacks", stacks[report->stacks]);
	begin(&writer, "warnings", '[');
	for (uint32_t i = 0; i < report->warnings.count; i++)
		put_text(&writer, NULL, report->warnings.at[i]);
	end(&writer, ']');
	write_gaps(&writer, report->gaps.at, report->gaps.count);
	begin(&writer, "processes", '[');
	for (uint32_t i = 0; i < report->processes.count; i++)
		write_process(&writer, &report->processes.at[i]);
	end(&writer, ']');
	end(&writer, '}');
	jit_buf__u8(out, '\n');
}
