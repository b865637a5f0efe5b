/* SPDX-License-Identifier: GPL-2.0 */
/* The processes of a recording, and what each had mapped when. */
#ifndef JIT_MODEL_PROCESS_H
#define JIT_MODEL_PROCESS_H

#include "../base/file-names.h"
#include "../base/table.h"
#include "code.h"
#include "strata.h"

struct jit_doubts;

enum jit_backing {
	JIT_BACKING_MEMORY,	/* anonymous or shared memory: where generated code lives */
	JIT_BACKING_FILE,
	JIT_BACKING_IMAGE,	/* from an earlier perf inject --jit */
};

struct jit_mapping {
	struct jit_layer layer;
	uint64_t pgoff;
	char *name;
	uint64_t inode;		/* or 0 */
	uint32_t prot, flags;
	enum jit_backing backing;
	bool is_copy;		/* it was recorded as memory, which holds a copy of this file's code */

	/* The rest of its record, with which inject repeats it after a mapping of ours. */
	uint16_t misc;
	uint8_t identity[24];	/* device and inode, or a build-id */
	uint64_t seq;		/* where the record ends: see struct jit_part */
};

/* The address of its file's first byte. */
static inline uint64_t jit_mapping__base(const struct jit_mapping *mapping)
{
	return mapping->layer.start - mapping->pgoff;
}

/* Code at an address from @layer.time until @died, or until other code takes its place. */
struct jit_placement {
	struct jit_layer layer;
	uint64_t died;
	const struct jit_code *code;	/* NULL for a file that was mapped over any code there */
};

struct jit_placements {
	JIT_ARRAY(struct jit_placement) list;
	struct jit_strata strata;
};

/* One address space: a process from its fork or exec until its next exec or its end. */
struct jit_process {
	uint32_t pid;
	uint32_t number;		/* its index in the list */
	char comm[16];
	bool is_exec;			/* it took the place of @earlier by an exec */
	uint64_t started;		/* 0 if it was running before the recording */
	uint64_t ended;			/* when its last thread left, or JIT_NEVER */
	uint64_t replaced;		/* when its pid came to mean another one, or JIT_NEVER */
	uint64_t first_fork;		/* when it made its first child, or JIT_NEVER */
	struct jit_process *parent;	/* whose memory it inherited at @started, or NULL */

	/* A skip list of the processes that had this pid, for jit_processes__find(). */
	struct jit_process *earlier;	/* the one before it with this pid, or NULL */
	struct jit_process *far_earlier;	/* @leap steps back, to search in logarithmic time */
	uint32_t leap;

	/* Its address space, from the recording. */
	JIT_ARRAY(struct jit_mapping) mappings;
	struct jit_strata mapping_strata;
	bool is_injected;		/* one of @mappings is of an image */
	bool has_code_memory;		/* executable JIT_BACKING_MEMORY, its own or inherited */

	/* Its code, from its logs. Ask through timeline.h. */
	struct jit_placements loaded;	/* from dumps */
	/* The rows of its map, each from the earliest time at which it may have been written. */
	struct jit_placements listed;
	JIT_ARRAY(struct jit_placement) listed_whole;	/* each of the map's codes, over all its rows */
	JIT_ARRAY(uint64_t) arrivals;	/* when each was surely written; empty if none is known */
	uint64_t dump_ends;		/* if its dump is cut, the last time that it covers; or 0 */
	uint32_t first_lost_row;	/* from this one on, @listed has what that dump lost */
	bool map_has_gaps;		/* another recording has taken replaced rows out of it */
	bool lost_code_reuses;		/* no map tells where, but it probably replaced other code */
	struct jit_doubts *doubts;	/* NULL if it can have none */
	JIT_ARRAY(struct jit_note) notes;	/* from dumps, in the recording's clock */
	uint64_t slack;			/* how far off the times in @loaded may be */
	const struct jit_source *dump, *map;	/* its own, or NULL */
	const char *loss;		/* why code of its may have no name, as "its dump is cut" */
	bool saw_map;			/* there is one, if only one that was refused */
};

struct jit_processes {
	JIT_ARRAY(struct jit_process *) list;	/* in order of their start */
	struct jit_table latest_by_pid;
};

/* These tell what happened, in time order. They return 0 or -ENOMEM. */
int jit_processes__fork(struct jit_processes *all, uint32_t pid, uint32_t parent, uint64_t time);
int jit_processes__name(struct jit_processes *all, uint32_t pid, const char *comm, bool is_exec,
			uint64_t time);
/* On success takes over @mapping->name. */
int jit_processes__map(struct jit_processes *all, uint32_t pid, const struct jit_mapping *mapping);
void jit_processes__leave(struct jit_processes *all, uint32_t pid, uint32_t tid, uint64_t time);
/* Call after the last of them. */
int jit_processes__index(struct jit_processes *all);
void jit_processes__free(struct jit_processes *all);

/* The process that had @pid at @time, or NULL. */
struct jit_process *jit_processes__find(const struct jit_processes *all, uint32_t pid,
					uint64_t time);

/* The mapping at @addr at @time, its own or inherited, or NULL. Narrows @cell. */
const struct jit_mapping *jit_process__mapping(const struct jit_process *process, uint64_t addr,
					       uint64_t time, struct jit_cell *cell);

enum jit_backing jit_backing(const char *name, uint32_t flags);
/* The runtime whose files @process has mapped itself, or NULL. */
const struct jit_runtime *jit_process__runtime(const struct jit_process *process);

#endif /* JIT_MODEL_PROCESS_H */
