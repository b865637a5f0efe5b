// SPDX-License-Identifier: GPL-2.0
/* `perf jit` as one of perf's own commands. */
#include <signal.h>

#include "builtin.h"
#include "util/jit/base/spawn.h"
#include "util/jit/commands/main.h"

int cmd_jit(int argc, const char **argv)
{
	sigset_t resized;

	/* perf has blocked SIGWINCH, and a program that we run must not inherit that. */
	sigemptyset(&resized);
	sigaddset(&resized, SIGWINCH);
	sigprocmask(SIG_UNBLOCK, &resized, NULL);

	jit_inside_perf = true;
	jit_installed_libdir = PERF_LIBDIR;
	return jit_main(argc, (char **)argv);
}
