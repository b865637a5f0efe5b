/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads interpreters' frames from outside while perf records: see base/frame-reader.h.
 *
 * A scout thread follows the recorded processes, and lists those that are interpreters. Only while
 * there is one do perf's samples wake the readers, one on each processor. So other programs pay
 * nothing. The snapshots go to logs, which inject joins to the samples.
 */
#ifndef JIT_READERS_READERS_H
#define JIT_READERS_READERS_H

#include <sys/types.h>

#include "../base/runtime.h"

struct jit_readers;

struct jit_readers_opts {
	pid_t perf;
	const char *recording;	/* the one that it is writing */
	const char *folder;	/* for the logs */
	const pid_t *targets;	/* the processes that perf was told to record, or its command */
	size_t nr_targets;
	uint64_t log_span;	/* if not 0, a log is written at once, and for only so many nanoseconds */
	bool reads_waits;	/* perf's last event samples each thread that is switched out */
	bool is_ready;		/* perf has started its command, so it has opened its events */
};

/* What came of it. */
struct jit_reading {
	unsigned int runtimes;	/* a bit for each of which some process was read */
	/* The first process that could not be, and why; else NULL. */
	const struct jit_runtime *unread;
	uint32_t pid;
	const char *objection;
	int err;		/* why some snapshots were lost; or 0 */
};

/* Why the running process @pid can't be read, or NULL. */
const char *jit_readers__try(pid_t pid);

/* Returns 0, -EAGAIN if perf is not ready yet, or another negative errno and @why not. */
int jit_readers__start(struct jit_readers **readers, const struct jit_readers_opts *opts,
		       const char **why);
/* Finishes the logs, and frees @readers. Accepts NULL. */
struct jit_reading jit_readers__stop(struct jit_readers *readers);

#endif /* JIT_READERS_READERS_H */
