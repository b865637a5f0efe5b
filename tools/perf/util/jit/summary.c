// SPDX-License-Identifier: GPL-2.0
#include "summary.h"

#include <inttypes.h>

static bool is_described(const struct jit_process *process)
{
	for (; process; process = process->parent) {
		if (process->dump || process->map)
			return true;
	}
	return false;
}

static void warn_of_process(const struct jit_process *process, const struct jit_tally *tally,
			    struct jit_diag *diag)
{
	uint64_t unnamed = tally->in_jit_code - tally->named;

	if (unnamed && !is_described(process))
		jit_diag__warn(diag, "nothing describes the code of %" PRIu64 " sample%s of %s (pid %u); perf jit check tells what to switch on",
			       unnamed, jit_plural(unnamed), process->comm, process->pid);
	if (tally->in_overlapping_rows)
		jit_diag__warn(diag, "%s: rows overlap at %" PRIu64 " sample%s of %s (pid %u); the later row names them, which may be wrong, since a map has no times",
			       process->map ? process->map->file.path : "an inherited perf map",
			       tally->in_overlapping_rows, jit_plural(tally->in_overlapping_rows),
			       process->comm, process->pid);
}

static void warn_of_inputs(const struct jit_analysis *analysis, const struct jit_tally *total,
			   struct jit_diag *diag)
{
	const struct jit_sources *sources = &analysis->sources;

	jit_array__for_each(dump, &sources->dumps) {
		if ((*dump)->source.file.shrank)
			jit_diag__warn(diag, "%s was truncated while it was read; its functions may lack names, code or lines",
				       (*dump)->source.file.path);
	}
	jit_array__for_each(map, &sources->maps) {
		if ((*map)->source.file.shrank)
			jit_diag__warn(diag, "%s was truncated while it was read; its functions may lack names",
				       (*map)->source.file.path);
	}
	if (sources->clock_fault)
		jit_diag__warn(diag, "%s %s. The clocks were aligned by estimate, which leaves %" PRIu64 " sample%s at reused addresses unnamed",
			       analysis->recording.path, sources->clock_fault, total->ambiguous,
			       jit_plural(total->ambiguous));
}

void jit_summary__print(const struct jit_analysis *analysis, const struct jit_usage *usage,
			const struct jit_plan *plan, struct jit_diag *diag)
{
	struct jit_tally total = { 0 }, tally = { 0 };
	bool has_callers = plan->slots.count && !usage->took_all;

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
	jit_diag__say(diag, "%" PRIu64 " sample%s in JIT code, %" PRIu64 " named, %u function%s, %u image%s%s",
		      total.in_jit_code, jit_plural(total.in_jit_code), total.named,
		      plan->slots.count, jit_plural(plan->slots.count),
		      plan->images.count, jit_plural(plan->images.count),
		      !total.in_jit_code && has_callers ? "; JIT code is only among the callers" : "");
}
