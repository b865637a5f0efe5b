/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether this recording reads interpreters' frames from outside, and what the user is told of that.
 * Their switches are set all the same, and are taken back as the command starts if reading works.
 */
#ifndef JIT_COMMANDS_RECORD_OUTSIDE_H
#define JIT_COMMANDS_RECORD_OUTSIDE_H

#include "../../readers/readers.h"
#include "request.h"

/* All zeros is one that reads nothing. */
struct jit_outside {
	unsigned int wanted;		/* the runtimes that have a frame reader and may be switched on */
	const char *objection;		/* why none is read, or NULL */
	bool is_users_choice;		/* that objection is */
	bool is_settled;		/* the readers have been started, or never will be */
	JIT_ARRAY(pid_t) targets;
	const struct jit_runtime *attached;	/* that of some target */
	struct jit_readers *readers;
	struct jit_reading reading;
};

void jit_outside__plan(struct jit_outside *outside, const struct jit_request *request);
/* Whether the frames of @runtime, which may be NULL, are to be read. */
bool jit_outside__reads(const struct jit_outside *outside, const struct jit_runtime *runtime);
/* Returns 1 if the running @pid will be read, 0 if not, or -ENOMEM. */
int jit_outside__add(struct jit_outside *outside, pid_t pid, const struct jit_runtime *runtime,
		     struct jit_diag *diag);

/*
 * Starts the readers for the targets, or else for the @command, if perf is ready. Fill all of @opts
 * but its targets. Returns whether the matter is settled.
 */
bool jit_outside__start(struct jit_outside *outside, struct jit_readers_opts opts, pid_t command);
void jit_outside__stop(struct jit_outside *outside, struct jit_diag *diag);
/* Says what it has cost that some of the runtimes that @ran had their switches on after all. */
void jit_outside__explain(const struct jit_outside *outside, unsigned int ran, struct jit_diag *diag);
void jit_outside__free(struct jit_outside *outside);

/* In the command's process: takes the switches of those @runtimes out of the environment. */
void jit_outside__take_switches_back(unsigned int runtimes);

#endif /* JIT_COMMANDS_RECORD_OUTSIDE_H */
