/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of one recording, and how they are set up for its command or its targets. */
#ifndef JIT_COMMANDS_RECORD_RECORDER_H
#define JIT_COMMANDS_RECORD_RECORDER_H

#include "advice.h"
#include "attach.h"
#include "brake.h"
#include "janitor.h"
#include "kernel-time.h"
#include "loop.h"
#include "map-times.h"
#include "outside.h"
#include "run.h"
#include "wall.h"

struct jit_recorder {
	struct jit_request request;
	struct jit_diag *diag;
	struct jit_session session;
	struct jit_raw raw;
	struct jit_workspace workspace;
	struct jit_switchboard board;
	struct jit_attached attached;
	struct jit_outside outside;
	struct jit_loop loop;
	struct jit_brake brake;
	struct jit_wall wall;
	struct jit_janitor janitor;
	struct jit_map_times map_times;
	struct jit_kernel_meter meter;

	char agent[PATH_MAX];		/* "" if there is none */
	bool dwarf;			/* stacks need copies, unless the user has chosen */
	bool needs_clock;		/* a runtime whose frames are read is in sight */
	struct timespec began;
	int64_t slow_tick;
	bool keep_logs, keep_copies;
	bool is_empty;			/* inject has found no samples */
};

/* Switches the logs on, and chooses how stacks are taken. Whatever it returns, clean up after it. */
int jit_recorder__prepare(struct jit_recorder *recorder, const char *program);
/* What the advice after a recording goes by, but for its processes. */
struct jit_outcome jit_recorder__outcome(const struct jit_recorder *recorder);

#endif /* JIT_COMMANDS_RECORD_RECORDER_H */
