/* SPDX-License-Identifier: GPL-2.0 */
/* Switches the runtimes' logs on for a command, through the environment that it inherits. */
#ifndef JIT_COMMANDS_RECORD_SWITCHES_H
#define JIT_COMMANDS_RECORD_SWITCHES_H

#include "request.h"
#include "workspace.h"

/* A runtime whose log is on because of us. */
struct jit_switched {
	const struct jit_runtime *runtime;
	char *ours;		/* what we have put in its variable */
};

struct jit_switchboard {
	const struct jit_request *request;
	struct jit_workspace *workspace;
	JIT_ARRAY(struct jit_switched) on;
};

/*
 * Switches on what the request allows, for its command, whose program is at @program. @agent is
 * NULL if there is none. The caller has filled in the first two fields of @board.
 */
int jit_switchboard__set(struct jit_switchboard *board, const char *program, const char *agent,
			 bool frame_pointers, struct jit_diag *diag);
void jit_switchboard__free(struct jit_switchboard *board);

/* NULL unless we switched @runtime on. */
const struct jit_switched *jit_switchboard__find(const struct jit_switchboard *board,
						 const struct jit_runtime *runtime);

/* Whether the command's own words or variables ask for the @log of @switched. */
bool jit_switchboard__is_asked_for(const struct jit_switchboard *board,
				   const struct jit_switched *switched,
				   const struct jit_log_file *log);

/*
 * After the command: warns of each switch that was taken back from one of its processes, if its
 * runtime is in the set of those that @ran. Returns the set of those that it warned of.
 */
unsigned int jit_switchboard__tell_conflicts(const struct jit_switchboard *board, unsigned int ran,
					     struct jit_diag *diag);

#endif /* JIT_COMMANDS_RECORD_SWITCHES_H */
