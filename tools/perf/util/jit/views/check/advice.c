// SPDX-License-Identifier: GPL-2.0
#include "advice.h"

/* Every profile has a few stray samples. These are the least shares that are worth a word. */
#define UNNAMED_PERCENT 1
#define OTHER_PERCENT 5
#define LARGEST_COPY 65528

#define RECORD_AGAIN "record again with `perf jit record -- COMMAND`"

struct advisor {
	struct jit_check_report *report;
	struct jit_check_process *process;	/* NULL for the recording as a whole */
	const char *subject;			/* "in" for samples, or for their callers */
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

/* Nobody is told to use `perf jit record` who did. */
static uint32_t record_with(struct advisor *advisor, const char *options)
{
	if (advisor->report->was_launched)
		return say(advisor, "record with %s", options);
	return say(advisor, RECORD_AGAIN ", or with %s", options);
}

static uint32_t how_to_log(struct advisor *advisor, const struct jit_runtime *runtime)
{
	if (!runtime)
		return say(advisor, "have the runtime write a jitdump file or a perf map%s",
			   advisor->report->monotonic ? "" : ", and record with -k mono");
	if (runtime->without_switch)
		return say(advisor, "none: %s has no switch that names its code; %s", runtime->title,
			   runtime->without_switch);
	if (!runtime->switch_on)
		return say(advisor, "start it with %s%s", runtime->user_switch,
			   advisor->report->monotonic ? "" : ", and record with -k mono");
	if (!advisor->report->was_launched)
		return say(advisor, RECORD_AGAIN ", or with %s%s",
			   advisor->report->monotonic ? "" : "-k mono and ", runtime->user_switch);
	if (runtime->for_empty_log)
		return say(advisor, "start it with %s; %s", runtime->user_switch,
			   runtime->for_empty_log);
	return say(advisor,
		   "start it with %s yourself: the switch was left out or did not reach it",
		   runtime->user_switch);
}

static uint32_t how_to_get_dump(struct advisor *advisor)
{
	if (advisor->report->was_launched)
		return say(advisor,
			   "none for this recording: record found no usable dump, and said why");
	if (advisor->report->injected)
		return say(advisor,
			   "inject the original recording with the dump's folder as --jit-search");
	return say(advisor,
		   "put it back, or name its folder with --jit-search; else " RECORD_AGAIN);
}

static void advise_undescribed(struct advisor *advisor, uint64_t samples)
{
	const struct jit_check_process *process = advisor->process;
	const struct jit_check_log *dump = &process->dump;
	const struct jit_runtime *runtime = process->runtime, *guest = process->guest;

	/* Its host's log has no part in a guest's code, and Python makes next to none itself. */
	if (guest && guest != runtime && runtime->logs_only_callers)
		add_gap(advisor, "no-log", samples,
			say(advisor, "%s JIT code that is probably %s's", advisor->subject, guest->title),
			how_to_log(advisor, guest));
	else if (dump->path == JIT_NONE && !process->map.found && !process->inherits_log &&
		 !process->jit.named)
		add_gap(advisor, "no-log", samples,
			say(advisor, "%s JIT code, and the process wrote no dump or map",
			    advisor->subject),
			how_to_log(advisor, runtime));
	else if (dump->path != JIT_NONE && !dump->found && !process->jit.named)
		add_gap(advisor, "dump-missing", samples,
			say(advisor, "%s JIT code whose dump, %s, is gone or unusable",
			    advisor->subject, text(advisor, dump->path)),
			how_to_get_dump(advisor));
	else if (dump->found && !advisor->report->injected && !process->jit.named &&
		 !dump->functions)
		add_gap(advisor, "dump-empty", samples,
			say(advisor, "%s JIT code, and %s describes none", advisor->subject,
			    text(advisor, dump->path)),
			say(advisor,
			    "let the program exit normally, so that it finishes its dump"));
	else if (runtime && runtime->unnamed_if_late && !advisor->report->was_launched)
		add_gap(advisor, "undescribed", samples,
			say(advisor, "%s JIT code that the runtime's log leaves out", advisor->subject),
			say(advisor, "if the log began late, %s have no names; " RECORD_AGAIN,
			    runtime->unnamed_if_late));
	else
		add_gap(advisor, "undescribed", samples,
			say(advisor, "%s JIT code that the runtime's log leaves out",
			    advisor->subject),
			say(advisor, "%slet the program exit normally, so that it finishes its log",
			    advisor->report->was_launched ?
				    "" :
				    "switch the log on from the start, and "));
}

static void advise_unnamed(struct advisor *advisor, const struct jit_check_count *item)
{
	if (!matters(advisor, item->count, UNNAMED_PERCENT))
		return;
	switch ((enum jit_naming)item->why) {
	case JIT_UNNAMED_UNDESCRIBED:
		advise_undescribed(advisor, item->count);
		break;
	case JIT_UNNAMED_IMAGE_GONE:
		add_gap(advisor, "image-missing", item->count,
			say(advisor, "%s images that are gone from %s and the build-id cache",
			    advisor->subject, text(advisor, item->file)),
			say(advisor,
			    "move their folder to %s, or bring them with `perf jit archive`",
			    advisor->report->images_word));
		break;
	case JIT_UNNAMED_FILE_GONE:
		add_gap(advisor, "file-missing", item->count,
			say(advisor, "%s %s, which is gone or was replaced", advisor->subject,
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
	case JIT_NAMED:
	case JIT_NAMINGS:
	case JIT_UNNAMED_KERNEL:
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

static bool has_gap_of(const struct jit_check_counts *counts, const struct jit_check_count *other,
		       const struct advisor *advisor)
{
	jit_array__for_each(item, &counts->items) {
		if (!matters(advisor, item->count, UNNAMED_PERCENT))
			break;
		if (item->why == other->why && item->file == other->file)
			return true;
	}
	return false;
}

static void advise_names(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;

	advisor->subject = "in";
	jit_array__for_each(item, &process->unnamed.items)
		advise_unnamed(advisor, item);
	/* Nearly every stack has a caller in a stripped library, which is nothing to mend. */
	advisor->subject = "with a caller in";
	jit_array__for_each(item, &process->unnamed_callers.items) {
		if (item->why < JIT_UNNAMED_STRIPPED &&
		    !has_gap_of(&process->unnamed, item, advisor))
			advise_unnamed(advisor, item);
	}
	if (matters(advisor, process->in_doubt, UNNAMED_PERCENT))
		add_gap(advisor, "in-doubt", process->in_doubt,
			say(advisor, "at reused addresses, with a name like \"g [or f]\""),
			say(advisor, "%s", advisor->report->was_launched ?
			    "have the runtime write a jitdump file, which has exact times" :
			    RECORD_AGAIN ", which notes when each function is logged"));
	if (process->in_moved_images)
		add_gap(advisor, "image-moved", process->in_moved_images,
			say(advisor, "in images that have moved to %s, where perf does not look",
			    advisor->report->images_word),
			say(advisor, "find %s -name '*.so' -exec perf buildid-cache -a {} ';'",
			    advisor->report->images_word));
}

static const char *why_no_lines(const struct jit_runtime *runtime)
{
	if (runtime && runtime->for_lines)
		return runtime->for_lines;
	return "have the runtime write debug records to its dump";
}

static uint32_t how_to_get_lines(struct advisor *advisor)
{
	const struct jit_runtime *runtime = advisor->process->runtime;

	if (!runtime)
		return say(advisor, "have the runtime write a jitdump file, if it can");
	if (runtime->has_only_map)
		return say(advisor, "%s", runtime->for_lines);
	return how_to_log(advisor, runtime);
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
			how_to_get_lines(advisor));
	else
		add_gap(advisor, "no-lines", samples,
			say(advisor, "in JIT code that has a name but no line"),
			say(advisor, "%s", why_no_lines(process->runtime)));
}

static const char *how_to_see_through(const struct advisor *advisor)
{
	const struct jit_runtime *runtime = advisor->process->runtime;

	if (!runtime || !runtime->for_interpreter)
		return "none: this runtime logs only what it has compiled";
	if (runtime->find_method && advisor->report->stacks == JIT_STACKS_DWARF)
		return "use this version's agent; on a JVM whose methods it can't log, it says so at the start";
	return runtime->for_interpreter;
}

/* An interpreter's samples have a name, but not that of the function which it is running. */
static void advise_interpreter(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;
	bool is_logged = process->dump.path != JIT_NONE || process->map.found ||
			 process->inherits_log;
	bool is_python = process->runtime && process->runtime->logs_only_callers &&
			 process->native.samples;

	if (is_python && !is_logged && !process->has_jit_frames)
		add_gap(advisor, "no-log", process->native.samples,
			say(advisor, "without Python's own functions, as it wrote no dump or map"),
			how_to_log(advisor, process->runtime));
	else if (is_python && !process->has_jit_frames)
		add_gap(advisor, "interpreter", process->native.samples,
			say(advisor, "without Python's own functions, as no stack reaches one"),
			advisor->report->stacks == JIT_STACKS_DWARF ?
			how_to_log(advisor, process->runtime) :
			record_with(advisor, "--call-graph dwarf"));
	else if (matters(advisor, process->hidden, OTHER_PERCENT))
		add_gap(advisor, "interpreter", process->hidden,
			say(advisor,
			    "with a frame of the interpreter that does not say what it runs"),
			say(advisor, "%s", how_to_see_through(advisor)));
}

static void advise_joins(struct advisor *advisor)
{
	uint64_t samples = advisor->process->to_join - advisor->process->joins[JIT_CHECK_JOINED];

	if (matters(advisor, samples, OTHER_PERCENT))
		add_gap(advisor, "not-joined", samples,
			say(advisor, "without either their native or their interpreted frames, as the reader came too late"),
			say(advisor, "record as root, or on a less busy machine; for other users the reader is prompt only from Linux 6.12 on"));
}

static const char *how_to_keep_frames(const struct advisor *advisor)
{
	const struct jit_runtime *runtime = advisor->process->runtime;

	if (runtime && runtime->for_stacks)
		return runtime->for_stacks;
	if (advisor->report->stacks == JIT_STACKS_DWARF)
		return "have that code keep frame pointers or unwinding tables";
	return "have that code keep frame pointers, or record with --call-graph dwarf";
}

/* Frame pointers need no copy of the stack. */
static uint32_t how_to_see_deeper(struct advisor *advisor, bool copy_may_grow)
{
	const struct jit_runtime *runtime = advisor->process->runtime;
	const char *resolved = advisor->report->resolved ? " --jit-stacks" : "";
	const char *price = runtime && runtime->find_method ?
			    ", though interpreted frames then have no names" : "";

	if (copy_may_grow && advisor->report->copy_size < LARGEST_COPY)
		return say(advisor, "record with --call-graph dwarf,%d%s", LARGEST_COPY, resolved);
	return say(advisor, "no larger copy can be had; record with -g%s if the code keeps %s%s",
		   resolved, "frame pointers", price);
}

static void advise_stacks(struct advisor *advisor)
{
	const struct jit_check_process *process = advisor->process;
	uint64_t lost = process->ends[JIT_STACK_NO_RULES] + process->ends[JIT_STACK_BAD_RULES];

	if (matters(advisor, process->ends[JIT_STACK_CUT], OTHER_PERCENT))
		add_gap(advisor, "stack-cut", process->ends[JIT_STACK_CUT],
			say(advisor, "with a stack that is deeper than the copy in the sample"),
			how_to_see_deeper(advisor, true));
	if (matters(advisor, process->ends[JIT_STACK_SHORT_COPY], OTHER_PERCENT))
		add_gap(advisor, "stack-cut", process->ends[JIT_STACK_SHORT_COPY],
			say(advisor,
			    "whose copy of the stack stops at a page that was not in memory"),
			how_to_see_deeper(advisor, false));
	if (advisor->report->resolved &&
	    matters(advisor, process->ends[JIT_STACK_FILE_GONE], OTHER_PERCENT))
		add_gap(advisor, "stack-stops", process->ends[JIT_STACK_FILE_GONE],
			say(advisor, "with a stack that stops in a file that inject did not find"),
			say(advisor, "record again, or inject the original with that file in place"));
	if (matters(advisor, process->full_chains, OTHER_PERCENT))
		add_gap(advisor, "stack-limit", process->full_chains,
			say(advisor, "with a stack that is deeper than the kernel follows"),
			say(advisor, "sysctl kernel.perf_event_max_stack=1024, and record again"));
	if (matters(advisor, process->half_chains, OTHER_PERCENT))
		add_gap(advisor, "stack-cut", process->half_chains,
			say(advisor, "with a deferred callchain that the recording lacks"),
			say(advisor, "record with --call-graph fp, which defers nothing"));
	if (matters(advisor, lost, OTHER_PERCENT))
		add_gap(advisor, "stack-stops", lost,
			say(advisor, "with a stack that stops in code that cannot be unwound"),
			say(advisor, "%s", how_to_keep_frames(advisor)));
	if (matters(advisor, process->broken_chains, OTHER_PERCENT))
		add_gap(advisor, "no-frame-pointers", process->broken_chains,
			say(advisor, "with a stack that breaks off in JIT code"),
			say(advisor, "%s", how_to_keep_frames(advisor)));
}

/* The engine's account of the fault may end in advice of its own, which is left out. */
static void advise_clock(struct advisor *advisor, uint64_t samples)
{
	const char *fault = advisor->report->clock_fault ?: "was made without -k mono";

	add_gap(advisor, "clock", samples,
		say(advisor, "not timed exactly against the dumps, as the recording %.*s",
		    (int)strcspn(fault, ";"), fault),
		advisor->report->monotonic ?
		say(advisor, "have the runtime stamp its dump with the monotonic clock") :
		record_with(advisor, "-k mono"));
}

static void advise_recording(struct advisor *advisor)
{
	const struct jit_check_report *report = advisor->report;
	const char *path = report->path_word;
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
			say(advisor, "that perf itself names only once the recording is injected"),
			say(advisor, "perf jit inject%s -i %s -o %s.jitted",
			    report->stacks == JIT_STACKS_DWARF ? " --jit-stacks" : "", path, path));
	if (report->lost)
		add_gap(advisor, "lost", report->lost,
			say(advisor, "or other records lost, as perf's buffer was full"),
			say(advisor,
			    "record with a larger buffer (-m 16M) or at a lower rate (-F)"));
	if (untimed)
		advise_clock(advisor, untimed);
	if (report->kernel_hidden && kernel)
		add_gap(advisor, "kernel-hidden", kernel,
			say(advisor, "in the kernel, whose addresses are hidden from this user"),
			say(advisor, "sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1"));
	if (report->unsampled && report->unsampled * 100 >= all * OTHER_PERCENT)
		add_gap(advisor, "kernel-unsampled", report->unsampled,
			say(advisor, "not taken, as this user may not sample the kernel; %s",
			    "our views show that time as " JIT_UNSAMPLED_LABEL),
			say(advisor, "sysctl kernel.perf_event_paranoid=1, to see where it went"));
	if (report->stacks == JIT_STACKS_NONE && all)
		add_gap(advisor, "no-stacks", all,
			say(advisor, "recorded without callers"),
			record_with(advisor, "-g"));
}

void jit_check_report__advise(struct jit_check_report *report)
{
	struct advisor advisor = { .report = report };

	advise_recording(&advisor);
	jit_array__for_each(process, &report->processes) {
		advisor.process = process;
		advise_names(&advisor);
		advise_interpreter(&advisor);
		advise_joins(&advisor);
		advise_lines(&advisor);
		advise_stacks(&advisor);
	}
}
