// SPDX-License-Identifier: GPL-2.0
#include "advice.h"

#include <unistd.h>

#include "../../base/proc.h"
#include "../../logs/perf_map.h"

/* Sets of the runtimes that we switched on, by what their processes did. */
struct seen {
	unsigned int ran, silent;
	bool any_logged;	/* any process at all has logged a function */
};

static bool lists_function(const struct jit_file *map, const struct jit_runtime *runtime)
{
	struct jit_cursor text = jit_map__text(map->data, map->size);
	struct jit_map_line line = { 0 };

	while (jit_map__next_line(&text, &line)) {
		if (!line.fault && ((runtime && runtime->logs_blocks) || !jit_name__is_stub(line.name)))
			return true;
	}
	return false;
}

static bool has_logged(const struct jit_outcome *outcome, const struct jit_process *process)
{
	const char *const folders[] = { outcome->board->workspace->logs, "/tmp" };
	char path[PATH_MAX];

	for (size_t i = 0; i < JIT_COUNT(folders); i++) {
		struct jit_file map = { 0 };
		bool has_map = jit_path(path, "%s/perf-%u.map", folders[i], process->pid) &&
			       !jit_file__open(&map, path) && map.size &&
			       map.st.st_mtime >= outcome->began.tv_sec;
		bool lists = has_map && lists_function(&map, jit_process__runtime(process));

		jit_file__close(&map);
		if (has_map)
			return lists;
	}
	return jit_process__dump_path(process);
}

/* A launcher that execs the real program, as erl and java do, was not meant to log. */
static bool is_last_program(const struct jit_descendants *descendants,
			    const struct jit_process *process)
{
	return jit_processes__find(&descendants->sideband.processes, process->pid,
				   process->replaced) == process || process->ended < process->replaced;
}

static struct seen survey(const struct jit_outcome *outcome)
{
	struct seen seen = { 0 };

	jit_array__for_each(member, &outcome->descendants->members) {
		const struct jit_runtime *runtime = jit_process__runtime(*member);
		bool logged = has_logged(outcome, *member);

		seen.any_logged |= logged;
		if (!jit_switchboard__find(outcome->board, runtime))
			continue;
		seen.ran |= jit_runtime__bit(runtime);
		if (!logged && is_last_program(outcome->descendants, *member))
			seen.silent |= jit_runtime__bit(runtime);
	}
	return seen;
}

/*
 * A runtime that objects to a switch does so as it starts, before it logs. If it has logged, the
 * failure is most likely the program's own, and worth no warning.
 */
static void name_switch(const struct jit_switched *switched, bool is_likely, struct jit_diag *diag)
{
	const struct jit_runtime *runtime = switched->runtime;

	if (is_likely)
		jit_diag__warn(diag, "switch-suspect",
			       "the command failed, and %s logged nothing; if it works without perf jit record, the likely cause is %s=%s, which --jit-runtimes=none leaves out",
			       runtime->title, runtime->variable, switched->ours);
	else
		jit_diag__say(diag, "if the command fails only here, try --jit-runtimes=none: %s ran with our switch in %s",
			      runtime->title, runtime->variable);
}

void jit_outcome__explain(const struct jit_outcome *outcome, struct jit_diag *diag)
{
	struct seen seen = survey(outcome);
	unsigned int read = outcome->outside->reading.runtimes;
	unsigned int taken_back = jit_switchboard__tell_conflicts(outcome->board, seen.ran, diag);

	jit_outside__explain(outcome->outside, seen.ran, diag);
	jit_array__for_each(switched, &outcome->board->on) {
		const struct jit_runtime *runtime = switched->runtime;
		unsigned int bit = jit_runtime__bit(runtime);

		if (!(seen.ran & bit) || ((taken_back | read) & bit))
			continue;
		/* A script that merely starts the real program is of no interest. */
		if (runtime->for_empty_log && !seen.any_logged && !read)
			jit_diag__warn(diag, "log-empty",
				       "%s logged no functions, so only its C code has names; %s",
				       runtime->title, runtime->for_empty_log);
		if (outcome->failed)
			name_switch(switched, (seen.silent & bit) && !runtime->for_empty_log, diag);
		if (outcome->lacks_copies && runtime->resolves_from_copies)
			jit_diag__say(diag, "the command did not show that it starts %s; to name its interpreted frames too, add --call-graph dwarf,32768 --jit-stacks",
				      runtime->title);
	}
}

bool jit_outcome__tell_survivors(const struct jit_outcome *outcome, struct jit_diag *diag)
{
	const struct jit_process *first = NULL;
	unsigned int others = 0;

	jit_array__for_each(member, &outcome->descendants->members) {
		const struct jit_process *process = *member;
		const struct jit_runtime *runtime = jit_process__runtime(process);

		if (process->replaced != JIT_NEVER || process->ended != JIT_NEVER ||
		    !jit_pid__is_alive((pid_t)process->pid))
			continue;
		others += first != NULL;
		if (!first)
			first = process;
		/* Our agent stops by itself. */
		if (jit_switchboard__find(outcome->board, runtime) && !runtime->agent_host &&
		    has_logged(outcome, process))
			jit_diag__warn(diag, "outlives",
				       "%s (pid %u) outlives the recording, and goes on logging to a deleted file, which takes disk space until it ends; restart it",
				       process->comm, process->pid);
		else if (jit_switchboard__find(outcome->board, runtime))
			jit_diag__warn(diag, "outlives",
				       "%s (pid %u) outlives the recording; what it does from now on is not in it: use -p %u for that",
				       process->comm, process->pid, process->pid);
	}
	if (first && outcome->board->on.count)
		jit_diag__say(diag, "still running, with our switches in the environment: %s (pid %u)%s",
			      first->comm, first->pid, others ? " and more" : "");
	return first;
}

void jit_advice__after_warning(const char *id, const struct jit_request *request,
			       struct jit_diag *diag)
{
	if (!strcmp(id, "samples-lost"))
		jit_diag__warn(diag, "advice",
			       "to lose none, take fewer samples with -F, or give perf a larger buffer with -m%s",
			       geteuid() ? " (ulimit -l bounds that)" : "");
	if (!strcmp(id, "stacks-deep") && !request->has_stacks)
		jit_diag__say(diag, "--call-graph dwarf,65528 --jit-stacks copies twice as much of each stack");
}
