/* SPDX-License-Identifier: GPL-2.0 */
/* What the worker does: it turns one interval's recording into its pprof file. */
#ifndef JIT_COMMANDS_RECORD_LOOP_JOB_H
#define JIT_COMMANDS_RECORD_LOOP_JOB_H

#include "../../logs/catalog.h"
#include "../../symbols/shelf.h"
#include "advice.h"
#include "attach.h"
#include "loop-folder.h"

#define JIT_KINDS_OF_WARNING 64

/* What the worker tells the recorder and its own successors, in memory that they share. */
struct jit_worker_notes {
	uint64_t warned[JIT_KINDS_OF_WARNING];	/* the hashes of those that have been shown */
	bool has_written, has_sifted, has_survivors;
};

/* The recorder sends this for each interval. What it points to was there before the worker began. */
struct jit_order {
	char recording[64], path[PATH_MAX];	/* what to read, and what to write */
	uint64_t start, end;			/* on CLOCK_MONOTONIC */
	uint64_t began;				/* the time of day of @start */
	size_t sideband_size;			/* the recording ends with that */
	bool is_last;
	struct jit_outcome outcome;		/* without descendants */
	struct jit_outside outside;		/* as it is now */
};

/* What the worker has from one interval to the next. */
struct jit_desk {
	const struct jit_loop_folder *folder;
	const struct jit_attached *attached;
	struct jit_worker_notes *notes;
	int sifted;			/* a file, where it leaves the sideband that is still needed */
	struct jit_catalogs catalogs;
	struct jit_shelf shelf;
};

/* The notes tell how it went. */
void jit_desk__work(struct jit_desk *desk, const struct jit_order *order, struct jit_diag *to_user);
void jit_desk__clear(struct jit_desk *desk);

#endif /* JIT_COMMANDS_RECORD_LOOP_JOB_H */
