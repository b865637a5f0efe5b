/* SPDX-License-Identifier: GPL-2.0 */
/* What `perf jit check` finds out. Every text is a number in the report's @texts, or JIT_NONE. */
#ifndef JIT_COMMANDS_CHECK_REPORT_H
#define JIT_COMMANDS_CHECK_REPORT_H

#include <stdio.h>

#include "unwind.h"
#include "../intern.h"
#include "../record/runtimes.h"

/* How many places or functions a list shows. */
#define JIT_CHECK_TOP 5

/* Samples by where they were taken. */
struct jit_check_tally {
	uint64_t samples, named, with_line;
};

/* How often something happened: to a function, in a file, or both. */
struct jit_check_count {
	uint64_t count;
	uint32_t function, file;
	uint32_t why;
};

struct jit_check_counts {
	JIT_ARRAY(struct jit_check_count) items;
	struct jit_intern keys;
};

/* Why a sample has no name. */
enum jit_check_unnamed {
	JIT_UNNAMED_UNDESCRIBED,
	JIT_UNNAMED_IMAGE_GONE,
	JIT_UNNAMED_IMAGE_MOVED,
	JIT_UNNAMED_FILE_GONE,
	JIT_UNNAMED_STRIPPED,
	JIT_UNNAMED_UNMAPPED,
};

/* A dump or a perf map. */
struct jit_check_log {
	uint32_t path;	/* where it was found or, failing that, announced */
	bool found;
	uint64_t functions;
};

/* @problem follows "N samples", so it has no verb that would have to agree. */
struct jit_check_gap {
	const char *id;
	uint64_t samples;
	uint32_t problem, fix;
};

struct jit_check_process {
	uint32_t pid, command;
	uint32_t counted_in;	/* the entry that takes its samples, or JIT_NONE for itself */
	enum jit_runtime runtime;
	struct jit_check_log dump, map;
	bool inherits_log;	/* it was forked from a process that has one */
	bool counter_clock;	/* its dump is timed by the processor's counter */

	uint64_t samples, kernel;
	struct jit_check_tally jit, native;
	uint64_t interpreted, in_stubs;	/* of the named JIT samples without a line */
	struct jit_check_counts unnamed;

	/* DWARF stacks: how many ended in each way, and where those that are not whole did. */
	uint64_t unwound, ends[JIT_STACK_ENDS];
	struct jit_check_counts stops;
	/* Frame-pointer stacks that break off in JIT code, and at the kernel's limit. */
	uint64_t broken_chains, full_chains;
	bool has_jit_frames;

	struct jit_check_counts compiled;
	JIT_ARRAY(struct jit_check_gap) gaps;
};

enum jit_check_stacks { JIT_STACKS_NONE, JIT_STACKS_CHAIN, JIT_STACKS_DWARF };

struct jit_check_report {
	const char *path;
	bool injected;		/* otherwise the figures are those that injecting it gives */
	bool monotonic, kernel_hidden;
	const char *clock_fault;	/* see jit_clock__exact() */
	enum jit_check_stacks stacks;
	struct jit_intern texts;
	JIT_ARRAY(struct jit_check_process) processes;
	JIT_ARRAY(struct jit_check_gap) gaps;	/* of the recording as a whole */
	JIT_ARRAY(uint32_t) warnings;		/* about damaged and refused files */
	bool failed;		/* memory ran out; set instead of returning an error */
};

uint32_t jit_check_report__text(struct jit_check_report *report, struct jit_str text);
uint32_t jit_check_report__format(struct jit_check_report *report, const char *format, ...)
	JIT_PRINTF(2, 3);

/* "" for JIT_NONE. It goes stale when a text is added. */
static inline const char *jit_check_report__get(const struct jit_check_report *report,
						uint32_t text)
{
	return text == JIT_NONE ? "" : jit_intern__text(&report->texts, text).data;
}

/* An entry with nothing counted yet. */
struct jit_check_process jit_check_report__process(struct jit_check_report *report, uint32_t pid,
						   const char *command);

/* Adds one to the item of @counts that has this function, file and reason. */
void jit_check_report__count(struct jit_check_report *report, struct jit_check_counts *counts,
			     uint32_t function, uint32_t file, uint32_t why);

/* Drops the processes without samples, and puts the largest first in every list. */
void jit_check_report__order(struct jit_check_report *report);

void jit_check_report__free(struct jit_check_report *report);

#endif /* JIT_COMMANDS_CHECK_REPORT_H */
