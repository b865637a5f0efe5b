/* SPDX-License-Identifier: GPL-2.0 */
/* Has the processes of -p log their code while they are recorded, or says how to restart them. */
#ifndef JIT_COMMANDS_RECORD_ATTACH_H
#define JIT_COMMANDS_RECORD_ATTACH_H

#include "../args.h"
#include "agent.h"
#include "dotnet-logs.h"
#include "map-times.h"

/* All zeros is an empty set. */
struct jit_attached {
	JIT_ARRAY(struct jit_attachment) jvms;
	JIT_ARRAY(struct jit_dotnet_logs) dotnets;
};

/* @target has a runtime. @agent is the path of the Java agent, or "". */
int jit_attached__add(struct jit_attached *all, const struct jit_running *target, const char *agent,
		      struct jit_map_times *map_times, struct jit_diag *diag);
/* Returns when the logs are complete, or their processes are not going to answer. */
void jit_attached__stop(struct jit_attached *all);

/* Adds the logs' folders to @places, by paths that only this process can use. */
void jit_attached__list(const struct jit_attached *all, struct jit_words *places);
/* Appends the same to a command line, as options that work while the processes run. */
void jit_attached__write_options(const struct jit_attached *all, struct jit_buf *line);

void jit_attached__free(struct jit_attached *all, bool keep_logs);

#endif /* JIT_COMMANDS_RECORD_ATTACH_H */
