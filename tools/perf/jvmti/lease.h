/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lease is a FIFO that a profiler holds open for as long as it wants the agent to log. The kernel
 * closes it however the profiler ends, and it works across containers, where a pid would not.
 */
#ifndef JIT_JVMTI_LEASE_H
#define JIT_JVMTI_LEASE_H

#include "options.h"

struct jit_lease {
	struct jit_lease *next;		/* for the user's own list */
	char *path;
	char *directory;		/* where its holder looks for the dump; may be NULL */
	int fd;
	void (*expired)(struct jit_lease *lease);
};

/*
 * Starts a thread that waits until the lease in @options has no holder, calls @expired, and then
 * frees the lease. Returns 0, -ENOENT if it has ended already, or another negative errno.
 */
int jit_lease__watch(struct jit_lease **lease, const struct jit_agent_options *options,
		     void (*expired)(struct jit_lease *lease));

#endif /* JIT_JVMTI_LEASE_H */
