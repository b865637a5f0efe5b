// SPDX-License-Identifier: GPL-2.0
#include "loop-logs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "../../base/proc.h"
#include "remove-logs.h"

#define LARGE_LOG (256ULL << 20)

enum { GONE, NEEDED };

/* A log has its process's id after a dash, and may have other numbers too. */
static bool is_of_ended_process(const char *name, const struct jit_table *pids)
{
	bool has_ended = false;

	for (const char *dash = strchr(name, '-'); dash; dash = strchr(dash + 1, '-')) {
		char *end;
		unsigned long pid = strtoul(dash + 1, &end, 10);
		uint32_t state = jit_table__get(pids, pid);

		if (!isdigit((unsigned char)dash[1]) || isalpha((unsigned char)*end) || state == JIT_NONE)
			continue;
		/* A process that is too new to be known may have the id by now. */
		if (state == NEEDED || jit_pid__is_alive((pid_t)pid))
			return false;
		has_ended = true;
	}
	return has_ended;
}

static bool is_spent(const char *name, const struct jit_table *pids, uint64_t time)
{
	if (fnmatch(JIT_SNAPSHOTS_PATTERN, name, 0))
		return is_of_ended_process(name, pids);
	return strtoull(strrchr(name, '-') + 1, NULL, 10) < time / JIT_LOOP_SNAPSHOTS_SPAN;
}

static void clear_folder(const char *path, const struct jit_table *pids, uint64_t time)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		if (is_spent(entry->d_name, pids, time))
			unlinkat(dirfd(folder), entry->d_name, 0);
	}
	closedir(folder);
}

static uint64_t disk_used(const struct jit_source *log)
{
	return log ? (uint64_t)log->file.st.st_blocks * S_BLKSIZE : 0;
}

static void warn_if_large(const struct jit_process *process, struct jit_diag *diag)
{
	uint64_t size = disk_used(process->dump) + disk_used(process->map);

	if (size > LARGE_LOG)
		jit_diag__warn(diag, "log-large",
			       "the log of %s (pid %u) takes %" PRIu64 " MB of disk, and may grow until that process ends; see WHAT GROWS in perf-jit-continuous(7)",
			       process->comm, process->pid, size >> 20);
}

/* In a pid namespace, logs have the process's own number. */
static int mark(struct jit_table *pids, const struct jit_process *process, uint32_t state)
{
	if (process->dump && jit_table__set(pids, process->dump->pid, state))
		return -ENOMEM;
	if (process->map && jit_table__set(pids, process->map->pid, state))
		return -ENOMEM;
	return jit_table__set(pids, process->pid, state);
}

/* With -a, a process need not be the command's, and then its logs are not ours. */
static int remove_strays(const struct jit_descendants *ended, const struct jit_outcome *outcome,
			 struct jit_diag *diag)
{
	if (outcome->board->request->beyond_command)
		return 0;
	return jit_logs__remove(ended, outcome->board, outcome->began, diag);
}

int jit_loop_logs__clear(const struct jit_carry *carry, const struct jit_outcome *outcome,
			 struct jit_diag *diag)
{
	const struct jit_processes *all = &carry->analysis->sideband.processes;
	struct jit_descendants ended = { 0 };
	struct jit_table pids = { 0 };
	int err = 0;

	for (uint32_t state = GONE; state <= NEEDED; state++) {
		for (uint32_t i = 0; i < all->list.count && !err; i++) {
			if (carry->is_needed[i] == (state == NEEDED))
				err = mark(&pids, all->list.at[i], state);
		}
	}
	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		const struct jit_process *process = all->list.at[i];

		if (carry->is_needed[i])
			warn_if_large(process, diag);
		if (jit_table__get(&pids, process->pid) == GONE && !jit_pid__is_alive((pid_t)process->pid))
			err = jit_array__push(&ended.members, process);
	}
	if (!err)
		err = remove_strays(&ended, outcome, diag);
	if (!err)
		clear_folder(outcome->board->workspace->logs, &pids, carry->time);
	jit_array__free(&ended.members);
	jit_table__free(&pids);
	return err;
}

int jit_loop_logs__end(const struct jit_analysis *analysis, struct jit_outcome outcome,
		       bool *survives, struct jit_diag *diag)
{
	const struct jit_processes *all = &analysis->sideband.processes;
	struct jit_descendants known = { 0 };
	int err = 0;

	if (!outcome.board->on.count || outcome.board->request->beyond_command)
		return 0;
	for (uint32_t i = 0; i < all->list.count && !err; i++)
		err = jit_array__push(&known.members, all->list.at[i]);
	outcome.descendants = &known;
	if (!err) {
		jit_outcome__explain(&outcome, diag);
		*survives = jit_outcome__tell_survivors(&outcome, diag);
		err = remove_strays(&known, &outcome, diag);
	}
	jit_array__free(&known.members);
	return err;
}
