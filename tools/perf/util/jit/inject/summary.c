// SPDX-License-Identifier: GPL-2.0
#include "summary.h"

#include <inttypes.h>

/* A log that leaves out fewer samples than these, or less of those in JIT code, is worth no warning. */
#define MANY_UNNAMED 20
#define MUCH_UNNAMED_PERCENT 10

static bool is_described(const struct jit_process *process)
{
	for (; process; process = process->parent) {
		if (process->dump || process->map)
			return true;
	}
	return false;
}

static const char *why_in_doubt(const struct jit_process *process)
{
	if (process->lost_code_reuses)
		return "its dump is cut short, and no map tells where the later code went";
	if (process->arrivals.count)
		return "they are too near in time to the row of its map that reuses their address";
	if (process->dump_ends)
		return "its dump is cut short, and its map reuses their address without saying when";
	return "its map reuses their address without saying when";
}

static void warn_of_process(const struct jit_process *process, const struct jit_tally *tally,
			    struct jit_diag *diag)
{
	uint64_t unnamed = tally->in_jit_code - tally->named - tally->doubtful;

	if (unnamed && process->loss)
		jit_diag__warn(diag, "code-lost",
			       "%" PRIu64 " sample%s of %s (pid %u) cannot be named, as %s",
			       unnamed, jit_plural(unnamed), process->comm, process->pid, process->loss);
	else if (unnamed && !is_described(process))
		jit_diag__warn(diag, "no-log",
			       "nothing describes the code of %" PRIu64 " sample%s of %s (pid %u); perf jit check tells %s",
			       unnamed, jit_plural(unnamed), process->comm, process->pid,
			       process->saw_map ? "why its map was not used" : "what to switch on");
	else if (unnamed >= tally->ambiguous + MANY_UNNAMED &&
		 unnamed * 100 >= tally->in_jit_code * MUCH_UNNAMED_PERCENT)
		jit_diag__warn(diag, "undescribed",
			       "%" PRIu64 " of the %" PRIu64 " JIT samples of %s (pid %u) are in code that its log leaves out; perf jit check tells what to do",
			       unnamed, tally->in_jit_code, process->comm, process->pid);
	if (tally->doubtful)
		jit_diag__warn(diag, "names-in-doubt",
			       "%" PRIu64 " sample%s of %s (pid %u) may be in any of several functions, and %s named like \"g [or f]\": %s",
			       tally->doubtful, jit_plural(tally->doubtful), process->comm, process->pid,
			       tally->doubtful == 1 ? "is" : "are", why_in_doubt(process));
}

static void warn_of_inputs(const struct jit_analysis *analysis, const struct jit_tally *total,
			   struct jit_diag *diag)
{
	const struct jit_sources *sources = &analysis->sources;

	jit_array__for_each(dump, &sources->dumps) {
		if ((*dump)->source.file.shrank)
			jit_diag__warn(diag, "log-shrank",
				       "%s was truncated while it was read; its functions may lack names, code or lines",
				       (*dump)->source.file.path);
	}
	jit_array__for_each(map, &sources->maps) {
		if ((*map)->source.file.shrank)
			jit_diag__warn(diag, "log-shrank",
				       "%s was truncated while it was read; its functions may lack names",
				       (*map)->source.file.path);
	}
	/* With -k mono the user has done all that they can, so only a loss is worth a warning. */
	if (sources->clock_fault && !total->ambiguous && analysis->recording.attrs.at->monotonic)
		jit_diag__note(diag, "%s %s. That cost no sample its name", analysis->recording.path,
			       sources->clock_fault);
	else if (sources->clock_fault)
		jit_diag__warn(diag, "clock",
			       "%s %s. The clocks were aligned by estimate, which leaves %" PRIu64 " sample%s at reused addresses unnamed",
			       analysis->recording.path, sources->clock_fault, total->ambiguous,
			       jit_plural(total->ambiguous));
}

/* Such runtimes spend their time in C, so a count of the samples in JIT code would mislead. */
static bool all_log_only_callers(const struct jit_processes *all)
{
	bool any = false;

	jit_array__for_each(process, &all->list) {
		const struct jit_runtime *runtime;

		/* A forked child is of its parent's runtime. */
		if ((!(*process)->dump && !(*process)->map) || (*process)->parent)
			continue;
		runtime = jit_process__runtime(*process);
		if (!runtime || !runtime->logs_only_callers)
			return false;
		any = true;
	}
	return any;
}

void jit_summary__print(const struct jit_analysis *analysis, const struct jit_usage *usage,
			uint32_t functions, uint32_t images, struct jit_diag *diag)
{
	struct jit_tally total = { 0 }, tally = { 0 };

	for (uint32_t i = 0; i < usage->uses.count; i++) {
		const struct jit_use *use = &usage->uses.at[i];

		jit_tally__add(&total, use);
		jit_tally__add(&tally, use);
		if (i + 1 == usage->uses.count || use[1].process != use->process) {
			warn_of_process(use->process, &tally, diag);
			memset(&tally, 0, sizeof(tally));
		}
	}
	warn_of_inputs(analysis, &total, diag);
	if (functions && !usage->took_all && total.named == total.in_jit_code &&
	    (!total.named || all_log_only_callers(&analysis->sideband.processes))) {
		jit_diag__say(diag, "%u function%s named on the samples' stacks, %u image%s", functions,
			      jit_plural(functions), images, jit_plural(images));
		return;
	}
	jit_diag__say(diag, "%" PRIu64 " sample%s in JIT code, %" PRIu64 " named, %u function%s, %u image%s",
		      total.in_jit_code, jit_plural(total.in_jit_code), total.named,
		      functions, jit_plural(functions),
		      images, jit_plural(images));
}
