// SPDX-License-Identifier: GPL-2.0
#include "live.h"

#include "../base/clock.h"
#include "../base/proc.h"

struct comparison {
	const struct jit_process *process;
	unsigned int same, other;
};

static bool compare_mapping(void *context, const struct jit_pid_mapping *now)
{
	struct comparison *comparison = context;
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct jit_mapping *then;

	if (!now->is_text)
		return true;
	then = jit_process__mapping(comparison->process, now->start, JIT_NEVER - 1, &cell);
	if (then && (then->inode == now->inode || strstr(now->path, then->name) ||
		     (now->is_deleted && jit_str__starts(jit_str(then->name), now->path))))
		comparison->same++;
	else
		comparison->other++;
	return true;
}

/* Addresses are random for each exec, so files that are where they were recorded identify it. */
static bool has_same_files(const struct jit_process *process)
{
	struct comparison comparison = { .process = process };

	jit_pid__each_mapping((pid_t)process->pid, compare_mapping, &comparison);
	/* It may have loaded libraries since, but a fixed executable alone proves nothing. */
	return comparison.same > 1 || (comparison.same && !comparison.other);
}

bool jit_live__probe(struct jit_live *live, const struct jit_process *process, uint64_t epoch)
{
	pid_t pid = (pid_t)process->pid;
	struct jit_pid_status status;
	struct jit_pid_stat stat;

	if (process->ended != JIT_NEVER || !jit_pid__stat(pid, &stat))
		return false;
	live->started = jit_now(CLOCK_REALTIME) - jit_now(CLOCK_BOOTTIME) + stat.started;
	if (epoch && process->started && live->started > epoch + process->started + 2 * JIT_SECOND)
		return false;
	if (!has_same_files(process) || jit_pid__status(pid, pid, &status))
		return false;
	live->owner = status.file_uid;
	live->own_pid = status.own_pid;
	return true;
}
