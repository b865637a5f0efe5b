// SPDX-License-Identifier: GPL-2.0
#include "rights.h"

#include <sys/resource.h>
#include <unistd.h>

#include "../../base/proc.h"
#include "../../base/spawn.h"

/* At this kernel.perf_event_paranoid, users may record only their own user space. */
#define USER_SPACE_ONLY 2

static long paranoia(void)
{
	return jit_proc__number("/proc/sys/kernel/perf_event_paranoid", USER_SPACE_ONLY);
}

/* perf may have capabilities that we lack, and root may lack them, so perf is asked. */
bool jit_rights__see_kernel(void)
{
	const char *const argv[] = { jit_perf_program(), "stat", "-e", "task-clock:k", "true", NULL };
	struct jit_diag silent = { 0 };
	static bool is_known, sees;

	if (!is_known)
		sees = paranoia() < USER_SPACE_ONLY || !jit_run(argv, JIT_SPAWN_QUIET, NULL, &silent);
	is_known = true;
	return sees;
}

bool jit_rights__lock_buffers(size_t size)
{
	rlim_t needed = (rlim_t)sysconf(_SC_NPROCESSORS_ONLN) * size;
	struct rlimit limit;

	return !getrlimit(RLIMIT_MEMLOCK, &limit) &&
	       (limit.rlim_cur >= needed || (!geteuid() && jit_rights__see_kernel()));
}

void jit_rights__explain(struct jit_diag *diag)
{
	if (geteuid() && paranoia() > USER_SPACE_ONLY)
		jit_diag__say(diag, "to let users record their own programs, run: %s",
			      "sudo sysctl kernel.perf_event_paranoid=2");
}
