/* SPDX-License-Identifier: GPL-2.0 */
/* Our Java agent: where it is installed, and putting it into a running JVM for a while. */
#ifndef JIT_COMMANDS_AGENT_H
#define JIT_COMMANDS_AGENT_H

#include <limits.h>

#include "../folder.h"
#include "jvm.h"

#define JIT_AGENT_NAME "libperf-jvmti.so"

/* Sets @path to the agent's absolute path, or to "" if it is not installed. */
int jit_agent__find(char path[PATH_MAX], struct jit_diag *diag);
/* Says that it is not installed, and returns -ENOENT. */
int jit_agent__report_missing(struct jit_diag *diag);

struct jit_attachment {
	struct jit_peer jvm;
	struct jit_folder folder;	/* in the JVM's /tmp, for the dump */
	char agent[PATH_MAX];		/* as the JVM sees it */
	char dumps[64];			/* the folder as we see it, even after the JVM has gone */
	int lease;			/* the agent logs while this is open; or -1 */
};

/* Has the JVM log its code, from what it holds now until jit_attachment__stop(). */
int jit_attachment__start(struct jit_attachment *attachment, const struct jit_running *target,
			  const char *agent, struct jit_diag *diag);
/* Returns when the dump is complete, or the JVM is not going to answer. */
void jit_attachment__stop(struct jit_attachment *attachment);
/* Removes the dump too, unless @keep_dump. */
void jit_attachment__free(struct jit_attachment *attachment, bool keep_dump);

#endif /* JIT_COMMANDS_AGENT_H */
