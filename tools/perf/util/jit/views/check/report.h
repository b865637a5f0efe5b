/* SPDX-License-Identifier: GPL-2.0 */
/* What `perf jit check` finds out. Every text is a number in the report's @texts, or JIT_NONE. */
#ifndef JIT_VIEWS_CHECK_REPORT_H
#define JIT_VIEWS_CHECK_REPORT_H

#include <stdio.h>

#include "../../profile/profile.h"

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
	uint32_t why;		/* an enum jit_naming or jit_stack_end */
};

struct jit_check_counts {
	JIT_ARRAY(struct jit_check_count) items;
	struct jit_intern keys;
};

/* What became of a sample's interpreted frames, where they were read from outside. */
enum jit_check_join {
	JIT_CHECK_NO_FRAMES, JIT_CHECK_JOINED, JIT_CHECK_NOT_JOINED, JIT_CHECK_TORN, JIT_CHECK_NOT_READ,
	JIT_CHECK_JOINS,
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
	const struct jit_runtime *runtime;
	const struct jit_runtime *guest;	/* a library in it that makes code too, or NULL */
	struct jit_check_log dump, map;
	bool inherits_log;	/* it was forked from a process that has one */
	bool counter_clock;	/* its dump is timed by the processor's counter */

	uint64_t samples, kernel;
	struct jit_check_tally jit, native;
	uint64_t interpreted, in_stubs;	/* of the named JIT samples without a line */
	uint64_t in_doubt;		/* JIT samples with a name like "g [or f]"; not counted as named */
	struct jit_check_counts unnamed;
	uint64_t hidden;		/* samples with an interpreter's frame for a function's */
	uint64_t in_moved_images;	/* samples with a frame in one */
	/* The samples that have callers, and the gravest reason why one of those has no name. */
	uint64_t with_callers, with_named_callers;
	struct jit_check_counts unnamed_callers;

	/* DWARF stacks: how many ended in each way, and where those that are not whole did. */
	uint64_t unwound, ends[JIT_STACK_ENDS];
	struct jit_check_counts stops;
	/* Callchains that break off in JIT code, at the kernel's limit, or for a lost user part. */
	uint64_t broken_chains, full_chains, half_chains;
	bool has_jit_frames;
	uint64_t joins[JIT_CHECK_JOINS], to_join;	/* the latter: all that have such frames */

	struct jit_check_counts compiled;
	JIT_ARRAY(struct jit_check_gap) gaps;
};

struct jit_check_report {
	const char *path;
	const char *path_word, *images_word;	/* it and its folder of images, for a shell */
	bool injected, resolved;
	uint64_t lost, unsampled;
	bool monotonic, kernel_hidden;
	const char *clock_fault;	/* see struct jit_clock */
	enum jit_stack_source stacks;
	bool knows_sources;		/* of resolved stacks; only their image has them */
	uint32_t copy_size;
	bool was_launched;		/* `perf jit record` started the command */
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

/* Adds @count to the item of @counts that has this function, file and reason. */
void jit_check_report__count(struct jit_check_report *report, struct jit_check_counts *counts,
			     uint32_t function, uint32_t file, uint32_t why, uint64_t count);

/* Drops the processes without samples, and puts the largest first in every list. */
void jit_check_report__order(struct jit_check_report *report);

void jit_check_report__free(struct jit_check_report *report);

#endif /* JIT_VIEWS_CHECK_REPORT_H */
