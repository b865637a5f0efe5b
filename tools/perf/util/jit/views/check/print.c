// SPDX-License-Identifier: GPL-2.0
#include "print.h"

#include <inttypes.h>

#include "../../base/diag.h"

#define MAX_WARNINGS 50

struct printer {
	const struct jit_check_report *report;
	struct jit_buf *out;
};

static void put_text(struct printer *printer, uint32_t text)
{
	jit_buf__printable(printer->out, jit_str(jit_check_report__get(printer->report, text)));
}

static void put_label(struct printer *printer, const char *label)
{
	jit_buf__printf(printer->out, "  %-12s", label);
}

static void put_samples(struct printer *printer, uint64_t count, const char *then)
{
	jit_buf__printf(printer->out, "%" PRIu64 " sample%s%s", count, jit_plural(count), then);
}

/* Rounds down, so that 100% means all. */
static void put_share(struct printer *printer, uint64_t part, uint64_t whole, const char *what)
{
	uint64_t tenths = part * 1000 / jit_max(whole, 1);

	jit_buf__printf(printer->out, "%" PRIu64 ".%" PRIu64 "%%%s", tenths / 10, tenths % 10,
			what);
}

static void print_log(struct printer *printer, const char *label, const struct jit_check_log *log)
{
	put_label(printer, label);
	put_text(printer, log->path);
	if (log->found)
		jit_buf__printf(printer->out, ", %" PRIu64 " function%s\n", log->functions,
				jit_plural(log->functions));
	else if (log->path == JIT_NONE)
		jit_buf__printf(printer->out, "none\n");
	else
		jit_buf__printf(printer->out, printer->report->injected ? ", no longer there\n" :
									  ", not found\n");
}

static void print_tally(struct printer *printer, const char *label, struct jit_check_tally tally)
{
	if (!tally.samples)
		return;
	put_label(printer, label);
	put_samples(printer, tally.samples, ": ");
	put_share(printer, tally.named, tally.samples, " with a name, ");
	put_share(printer, tally.with_line, tally.samples, " with a line\n");
}

static void print_callers(struct printer *printer, const struct jit_check_process *process)
{
	static const char *const reasons[] = {
		[JIT_UNNAMED_UNDESCRIBED] = "in JIT code that nothing describes",
		[JIT_UNNAMED_IMAGE_GONE] = "in an image that is gone from ",
		[JIT_UNNAMED_FILE_GONE] = "in a file that is gone or has changed: ",
		[JIT_UNNAMED_STRIPPED] = "that has no symbol in ",
		[JIT_UNNAMED_UNMAPPED] = "at an address that holds no code",
		[JIT_UNNAMED_KERNEL] = "that has no symbol in the kernel ",
	};

	if (!process->with_callers)
		return;
	put_label(printer, "callers");
	jit_buf__printf(printer->out, "%" PRIu64 " stack%s: ", process->with_callers,
			jit_plural(process->with_callers));
	put_share(printer, process->with_named_callers, process->with_callers,
		  " with every caller named\n");
	for (uint32_t i = 0; i < jit_min(process->unnamed_callers.items.count, JIT_CHECK_TOP);
	     i++) {
		const struct jit_check_count *item = &process->unnamed_callers.items.at[i];

		put_label(printer, "");
		jit_buf__printf(printer->out, "%" PRIu64 " with one %s", item->count,
				reasons[item->why]);
		put_text(printer, item->file);
		jit_buf__u8(printer->out, '\n');
	}
}

static void print_warnings(struct printer *printer, bool all)
{
	uint32_t count = printer->report->warnings.count;
	uint32_t shown = all ? count : jit_min(count, MAX_WARNINGS);

	for (uint32_t i = 0; i < shown; i++) {
		put_label(printer, "warning");
		put_text(printer, printer->report->warnings.at[i]);
		jit_buf__u8(printer->out, '\n');
	}
	if (shown < count) {
		put_label(printer, "");
		jit_buf__printf(printer->out, "--all shows %u more warning%s\n", count - shown,
				jit_plural(count - shown));
	}
}

static void print_stacks(struct printer *printer, const struct jit_check_process *process)
{
	static const char *const reasons[JIT_STACK_ENDS] = {
		[JIT_STACK_CUT] = "the copy of the stack ends",
		[JIT_STACK_SHORT_COPY] = "the next page of the stack was not in memory",
		[JIT_STACK_FILE_GONE] = "its file was missing",
		[JIT_STACK_NO_RULES] = "no unwinding rules",
		[JIT_STACK_BAD_RULES] = "its rules lead nowhere",
	};

	if (!process->unwound)
		return;
	put_label(printer, "stacks");
	jit_buf__printf(printer->out, "%" PRIu64 " unwound: ", process->unwound);
	put_share(printer, process->ends[JIT_STACK_WHOLE], process->unwound, " whole\n");
	for (uint32_t i = 0; i < jit_min(process->stops.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *stop = &process->stops.items.at[i];

		put_label(printer, "");
		jit_buf__printf(printer->out, "%" PRIu64 " stop%s in ", stop->count,
				stop->count == 1 ? "s" : "");
		put_text(printer, stop->function != JIT_NONE ? stop->function : stop->file);
		jit_buf__printf(printer->out, ": %s\n", reasons[stop->why]);
	}
}

static void print_joins(struct printer *printer, const struct jit_check_process *process)
{
	if (!process->to_join)
		return;
	put_label(printer, "frames");
	jit_buf__printf(printer->out, "%" PRIu64 " read from outside: ", process->to_join);
	put_share(printer, process->joins[JIT_CHECK_JOINED], process->to_join, " joined, ");
	put_share(printer, process->joins[JIT_CHECK_NOT_JOINED], process->to_join, " not joined, ");
	put_share(printer, process->joins[JIT_CHECK_TORN], process->to_join, " torn, ");
	put_share(printer, process->joins[JIT_CHECK_NOT_READ], process->to_join, " missed\n");
}

static void print_recompiled(struct printer *printer, const struct jit_check_process *process)
{
	for (uint32_t i = 0; i < jit_min(process->compiled.items.count, JIT_CHECK_TOP); i++) {
		const struct jit_check_count *item = &process->compiled.items.at[i];

		if (item->count < 2)
			break;
		put_label(printer, i ? "" : "recompiled");
		jit_buf__printf(printer->out, "%s%" PRIu64 " times: ",
				process->dump.found ? "" : "at least ", item->count);
		put_text(printer, item->function);
		jit_buf__u8(printer->out, '\n');
	}
}

static void print_gaps(struct printer *printer, const struct jit_check_gap *gaps, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		put_label(printer, "gap");
		put_samples(printer, gaps[i].samples, " ");
		put_text(printer, gaps[i].problem);
		jit_buf__u8(printer->out, '\n');
		put_label(printer, "  fix");
		put_text(printer, gaps[i].fix);
		jit_buf__u8(printer->out, '\n');
	}
}

static void print_process(struct printer *printer, const struct jit_check_process *process)
{
	bool known = process->runtime;

	jit_buf__u8(printer->out, '\n');
	put_text(printer, process->command);
	jit_buf__printf(printer->out, " (pid %d): ", (int)process->pid);
	put_samples(printer, process->samples, "\n");
	put_label(printer, "runtime");
	jit_buf__printf(printer->out, "%s\n", known ? process->runtime->title :
					      process->jit.samples ? "not known" : "none");
	if (process->inherits_log && process->dump.path == JIT_NONE && !process->map.found) {
		put_label(printer, "dump, map");
		jit_buf__printf(printer->out, "those of its parent\n");
	} else if (((known || process->jit.samples) && !process->to_join) ||
		   process->dump.path != JIT_NONE) {
		print_log(printer, "dump", &process->dump);
		print_log(printer, "map", &process->map);
	}
	if (process->dump.found) {
		put_label(printer, "clock");
		jit_buf__printf(printer->out, "%s\n",
				process->counter_clock	   ? "the processor's counter" :
				printer->report->monotonic ? "monotonic, as in the recording" :
							     "monotonic, unlike the recording");
	}
	print_tally(printer, "JIT code", process->jit);
	print_tally(printer, "native", process->native);
	if (process->kernel) {
		put_label(printer, "kernel");
		put_samples(printer, process->kernel, "\n");
	}
	print_callers(printer, process);
	print_stacks(printer, process);
	print_joins(printer, process);
	print_recompiled(printer, process);
	print_gaps(printer, process->gaps.at, process->gaps.count);
}

void jit_check_report__print(const struct jit_check_report *report, bool all, struct jit_buf *out)
{
	static const char *const stacks[] = {
		[JIT_STACKS_NONE] = "none", [JIT_STACKS_CHAIN] = "by frame pointer",
		[JIT_STACKS_DWARF] = "by DWARF",
	};
	struct printer printer = { report, out };
	uint64_t samples = 0, left_out = 0;

	for (uint32_t i = 0; i < report->processes.count; i++)
		samples += report->processes.at[i].samples;
	jit_buf__printable(out, jit_str(report->path));
	jit_buf__printf(out, ": ");
	put_samples(&printer, samples, report->injected ? ", injected\n" : ", not injected\n");
	put_label(&printer, "clock");
	jit_buf__printf(out, "%s\n", report->monotonic ? "monotonic" : "not monotonic");
	put_label(&printer, "stacks");
	if (report->resolved && !report->knows_sources)
		jit_buf__printf(out, "resolved\n");
	else
		jit_buf__printf(out, "%s%s\n", stacks[report->stacks],
				report->resolved ? ", resolved" : "");
	if (report->lost) {
		put_label(&printer, "lost");
		put_samples(&printer, report->lost, "\n");
	}
	print_warnings(&printer, all);
	print_gaps(&printer, report->gaps.at, report->gaps.count);
	for (uint32_t i = 0; i < report->processes.count; i++) {
		const struct jit_check_process *process = &report->processes.at[i];

		if (all || process->jit.samples || process->dump.path != JIT_NONE ||
		    process->samples * 100 >= samples)
			print_process(&printer, process);
		else
			left_out++;
	}
	if (left_out)
		jit_buf__printf(out,
				"\n--all shows %" PRIu64 " more, without JIT code and under 1%%.\n",
				left_out);
}
