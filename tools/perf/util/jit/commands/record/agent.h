/* SPDX-License-Identifier: GPL-2.0 */
/* Our Java agent: where it is installed, and putting it into a running JVM for a while. */
#ifndef JIT_COMMANDS_AGENT_H
#define JIT_COMMANDS_AGENT_H

#include <limits.h>

#include "../folder.h"
#include "jvm.h"

#define JIT_AGENT_NAME "libperf-jvmti.so"

/* Sets @path to the agent's absolute path, or to NULL if it is not found. The caller frees it. */
int jit_agent__find(char **path, struct jit_diag *diag);

/* Appends the agent's option that puts the dump in @dir. */
void jit_agent__append_dir(struct jit_buf *out, const char *dir);

struct jit_attachment {
	struct jit_jvm jvm;
	struct jit_folder folder;	/* in the JVM's /tmp, for the dump */
	char agent[PATH_MAX];		/* as the JVM sees it */
	char dumps[64];			/* the folder as we see it, even after the JVM has gone */
	bool logging;
};

/* Has the JVM log its code, from what it holds now until jit_attachment__stop(). */
int jit_attachment__start(struct jit_attachment *attachment, const struct jit_record_target *target,
			  const char *agent, struct jit_diag *diag);
void jit_attachment__stop(struct jit_attachment *attachment, struct jit_diag *diag);
/* Removes the dump too, unless @keep_dump. */
void jit_attachment__free(struct jit_attachment *attachment, bool keep_dump);

#endif /* JIT_COMMANDS_AGENT_H */
