/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Has a running .NET process log its code for a while. It can write only one log, so recordings
 * that overlap share the first one's folder. The last to stop ends the log, and the last to have
 * read it removes the folder. A log that the user has switched on is only read.
 */
#ifndef JIT_COMMANDS_RECORD_DOTNET_LOGS_H
#define JIT_COMMANDS_RECORD_DOTNET_LOGS_H

#include "../folder.h"
#include "dotnet-port.h"

struct jit_dotnet_logs {
	struct jit_dotnet_port port;
	struct jit_folder folder;	/* ours, with a shared lock while we need its files */
	int lease;			/* a file in it, with one while we need the log to go on; or -1 */
	char path[PATH_MAX];		/* the logs' folder, by way of the process's root; or "" */
	char place[PATH_MAX];		/* the same by a path that lasts when the process ends */
};

/*
 * Returns 0 if the process logs now. Otherwise there is nothing to free, and the error is one for
 * jit_dotnet_logs__why_not().
 */
int jit_dotnet_logs__start(struct jit_dotnet_logs *logs, const struct jit_running *target);
const char *jit_dotnet_logs__why_not(int err);

void jit_dotnet_logs__stop(struct jit_dotnet_logs *logs);
/* Stops, and removes our logs unless @keep. */
void jit_dotnet_logs__free(struct jit_dotnet_logs *logs, bool keep);

#endif /* JIT_COMMANDS_RECORD_DOTNET_LOGS_H */
