// SPDX-License-Identifier: GPL-2.0
#include "advice.h"

#include "../args.h"

/* Every profile has a few stray samples. These are the least shares that are worth a word. */
#define UNNAMED_PERCENT 1
#define OTHER_PERCENT 5

#define RECORD_AGAIN "record again with `perf jit record -- COMMAND`"

struct advisor {
	struct jit_check_report *report;
	struct jit_check_process *process;	/* NULL for the recording as a whole */
	struct jit_buf room;			/* for a quoted path */
};

#define say(advisor, ...) jit_check_report__format((advisor)->report, __VA_ARGS__)
#define text(advisor, id) jit_check_report__get((advisor)->report, id)

static void add_gap(struct advisor *advisor, const char *id, uint64_t samples, uint32_t problem,
		    uint32_t fix)
{
	const struct jit_check_gap gap = { id, samples, problem, fix };

	if (advisor->process ? jit_array__push(&advisor->process->gaps, gap) :
			       jit_array__push(&advisor->report->gaps, gap))
		advisor->report->failed = true;
}

static bool matters(const struct advisor *advisor, uint64_t samples, unsigned int percent)
{
	return samples && samples * 100 >= advisor->process->samples * percent;
}

static uint32_t how_to_log(struct advisor *advisor)
{
	enum jit_runtime runtime = advisor->process->runtime;

	if (runtime == JIT_RUNTIME_UNKNOWN)
		return say(advisor, "have the runtime write a jitdump file or a perf map, %s",
			   "and record with -k mono");
	return say(advisor, RECORD_AGAIN ", or with -k mono and %s", jit_runtime__switch(runtime));
}

static void advise_undescribed(struct advisor *advisor, uint64_t samples)
{
	const struct jit_check_process *process = advisor->process;
	const struct jit_check_log *dump = &process->dump;

	if (dump->path == JIT_NONE && !process->map.found && !process->inherits_log &&
	    !process->jit.named)
		add_gap(advisor, "no-log", samples,
			say(advisor, "in JIT code, and the process wrote no dump or map"),
			how_to_log(advisor));
	else if (dump->path != JIT_NONE && !dump->found && !process->jit.named)
		add_gap(advisor, "dump-missing", samples,
			say(advisor, "in JIT code whose dump, %s, is gone or unusable",
			    text(advisor, dump->path)),
			say(advisor, "put it back, or name its folder with --jit-search; else "
			    RECORD_AGAIN));
	else if (dump->found && !advisor->report->injected && !process->jit.named &&
		 !dump->functions)
		add_gap(advisor, "dump-empty", samples,
			say(advisor, "in JIT code, and %s describes none",
			    text(advisor, dump->path)),
			say(advisor,
			    "let the program exit normally, so that it finishes its dump"));
	else
		add_gap(advisor, "undescribed", samples,
			say(advisor, "in JIT code that the runtime's log leaves out"),
			say(advisor,
			    "switch the log on from the start, and let the program exit %s",
			    "normally so that all of it is written; then inject again"));
}

static void advise_unnamed(struct advisor *advisor, const struct jit_check_count *item)
{
	if (!matters(advisor, item->count, UNNAMED_PERCENT))
		return;
	switch ((enum jit_check_unnamed)item->why) {
	case JIT_UNNAMED_UNDESCRIBED:
		advise_undescribed(advisor, item->count);
		break;
	case JIT_UNNAMED_IMAGE_GONE:
		add_gap(advisor, "image-missing", item->count,
			say(advisor, "in images that are gone from %s and the build-id cache",
			    text(advisor, item->file)),
			say(advisor, "inject the original recording again, or bring the images %s",
			    "from where it was made with `perf jit archive`"));
		break;
	case JIT_UNNAMED_IMAGE_MOVED:
		add_gap(advisor, "image-moved", item->count,
			say(advisor, "in images that have moved to %s, where perf does not look",
			    text(advisor, item->file)),
			say(advisor, "for image in %s/*.so; do perf buildid-cache -a %s; done",
			    jit_shell_word(&advisor->room, text(advisor, item->file)),
			    "\"$image\""));
		break;
	case JIT_UNNAMED_FILE_GONE:
		add_gap(advisor, "file-missing", item->count,
			say(advisor, "in %s, which is gone or was replaced",
			    text(advisor, item->file)),
			say(advisor, "bring it from where the recording was made, %s",
			    "with `perf jit archive`"));
		break;
	case JIT_UNNAMED_STRIPPED:
		add_gap(advisor, "no-symbols", item->count,
			say(advisor, "in parts of %s that have no symbol",
			    text(advisor, item->file)),
			say(advisor,
			    "install its debug symbols, or use a build that is not stripped"));
		break;
	case JIT_UNNAMED_UNMAPPED:
	default:
		add_gap(advisor, "unmapped", item->count,
			say(advisor, "at addresses for which the recording has no mapping"),
			say(advisor,
			    "if perf record lost events, give it a larger buffer with -m; %s",
			    "with -p or -a, raise --proc-map-timeout"));
	}
}

static const char *why_no_lines(enum jit_runtime runtime)
{
	static const char *const fixes[JIT_RUNTIME_UNKNOWN + 1] = {
		[JIT_RUNTIME_JAVA] = "compile the classes without -g:none",
		[JIT_RUNTIME_NODE] =
			"record for longer: V8 gives lines only for code it has optimised",
		[JIT_RUNTIME_PYTHON] = "none: Python writes no line tables",
		[JIT_RUNTIME_DOTNET] = "none: .NET writes no line tables",
		[JIT_RUNTIME_JULIA] = "run julia with -g1 or -g2",
		[JIT_RUNTIME_ERLANG] = "compile without no_line_info; the shared code has no lines",
		[JIT_RUNTIME_PHP] = "none: PHP writes no line tables",
	};

	return fixes[runtime] ?: "have the runtime write debug records to its dump";
}

static void advise_lines(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;
	uint64_t samples = process->jit.named - process->jit.with_line;

	samples -= process->interpreted + process->in_stubs;
	if (!matters(advisor, samples, OTHER_PERCENT))
		return;
	if (process->dump.path == JIT_NONE && process->map.found)
		add_gap(advisor, "map-only", samples,
			say(advisor, "named by a perf map, which has no lines and no times"),
			process->runtime != JIT_RUNTIME_UNKNOWN ? how_to_log(advisor) :
			say(advisor, "have the runtime write a jitdump file, if it can"));
	else
		add_gap(advisor, "no-lines", samples,
			say(advisor, "in JIT code that has a name but no line"),
			say(advisor, "%s", why_no_lines(process->runtime)));
}

/* An interpreter's samples have a name, but not that of the function which it is running. */
static void advise_interpreter(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;
	bool is_logged = process->dump.path != JIT_NONE || process->map.found ||
			 process->inherits_log;
	bool is_python = process->runtime == JIT_RUNTIME_PYTHON && process->native.samples;

	if (is_python && !is_logged && !process->has_jit_frames)
		add_gap(advisor, "no-log", process->native.samples,
			say(advisor, "without Python's own functions, as it wrote no dump or map"),
			how_to_log(advisor));
	else if (is_python && !process->has_jit_frames)
		add_gap(advisor, "interpreter", process->native.samples,
			say(advisor, "without Python's own functions, as no stack reaches one"),
			say(advisor, RECORD_AGAIN ", or with --call-graph dwarf"));
	else if (matters(advisor, process->interpreted, OTHER_PERCENT))
		add_gap(advisor, "interpreter", process->interpreted,
			say(advisor, "in the interpreter, which does not say what it runs"),
			say(advisor, "record for longer, or once the program has warmed up"));
}

static const char *how_to_keep_frames(enum jit_runtime runtime)
{
	if (runtime == JIT_RUNTIME_JAVA)
		return "run java with -XX:+PreserveFramePointer, and record with -g";
	if (runtime == JIT_RUNTIME_ERLANG)
		return "run erl with +JPperf true, and record with -g";
	return "have that code keep frame pointers or unwinding tables; " RECORD_AGAIN
	       ", which picks the call-graph mode";
}

static void advise_stacks(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;
	uint64_t lost = process->ends[JIT_STACK_NO_RULES] + process->ends[JIT_STACK_BAD_RULES];

	if (matters(advisor, process->ends[JIT_STACK_CUT], OTHER_PERCENT))
		add_gap(advisor, "stack-cut", process->ends[JIT_STACK_CUT],
			say(advisor, "with a stack that is deeper than the copy in the sample"),
			say(advisor, "record with --call-graph dwarf,65528, or with -g %s",
			    "if the code keeps frame pointers"));
	if (matters(advisor, process->full_chains, OTHER_PERCENT))
		add_gap(advisor, "stack-limit", process->full_chains,
			say(advisor, "with a stack that is deeper than the kernel follows"),
			say(advisor, "sysctl kernel.perf_event_max_stack=1024, and record again"));
	if (matters(advisor, lost, OTHER_PERCENT))
		add_gap(advisor, "stack-stops", lost,
			say(advisor, "with a stack that stops in code that cannot be unwound"),
			say(advisor, "%s", how_to_keep_frames(process->runtime)));
	if (matters(advisor, process->broken_chains, OTHER_PERCENT))
		add_gap(advisor, "no-frame-pointers", process->broken_chains,
			say(advisor, "with a stack that breaks off in JIT code"),
			say(advisor, "%s", how_to_keep_frames(process->runtime)));
}

/* The engine's account of the fault may end in advice of its own, which is left out. */
static void advise_clock(struct advisor *advisor, uint64_t samples)
{
	const char *fault = advisor->report->clock_fault ?: "was made without -k mono";

	add_gap(advisor, "clock", samples,
		say(advisor, "not timed exactly against the dumps, as the recording %.*s",
		    (int)strcspn(fault, ";"), fault),
		say(advisor, RECORD_AGAIN ", or with -k mono and a dump on the monotonic clock"));
}

static void advise_recording(struct advisor *advisor)
{
	const struct jit_check_report *report = advisor->report;
	const char *path = jit_shell_word(&advisor->room, report->path);
	uint64_t all = 0, kernel = 0, dumped = 0, untimed = 0;

	for (uint32_t i = 0; i < report->processes.count; i++) {
		const struct jit_check_process *process = &report->processes.at[i];

		all += process->samples;
		kernel += process->kernel;
		dumped += process->dump.found || process->map.found || process->inherits_log ?
			  process->jit.named : 0;
		if (process->dump.found ? report->clock_fault != NULL :
					  process->dump.path != JIT_NONE && !report->monotonic)
			untimed += process->jit.samples;
	}
	if (!all)
		add_gap(advisor, "no-samples", 0, say(advisor, "recorded"),
			say(advisor, "record for longer, or more often with -F"));
	if (!report->injected && dumped)
		add_gap(advisor, "not-injected", dumped,
			say(advisor, "named as counted here only once the recording is injected"),
			say(advisor, "perf jit inject -i %s -o %s.jitted", path, path));
	if (untimed)
		advise_clock(advisor, untimed);
	if (report->kernel_hidden && kernel)
		add_gap(advisor, "kernel-hidden", kernel,
			say(advisor, "in the kernel, whose addresses are hidden from this user"),
			say(advisor, "sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1"));
	if (report->stacks == JIT_STACKS_NONE && all)
		add_gap(advisor, "no-stacks", all,
			say(advisor, "recorded without callers"),
			say(advisor, RECORD_AGAIN ", or with -g"));
}

void jit_check_report__advise(struct jit_check_report *report)
{
	struct advisor advisor = { .report = report };

	advise_recording(&advisor);
	jit_array__for_each(process, &report->processes) {
		advisor.process = process;
		jit_array__for_each(item, &process->unnamed.items)
			advise_unnamed(&advisor, item);
		advise_interpreter(&advisor);
		advise_lines(&advisor);
		advise_stacks(&advisor);
	}
	jit_buf__free(&advisor.room);
}
