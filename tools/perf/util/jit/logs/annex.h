/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process's annex is what its dumps say besides code: which methods its interpreter may run, and
 * what its threads are called. Reading a dump only notes where those records are. They are indexed
 * here, when something first asks.
 *
 * An image cannot hold such things in any form that perf knows. So one image of the process has a
 * section with the part of the annex that samples need, and each has the tiers of its own code. The
 * section is a dump of its own, with times in the recording's clock: see jitdump-extensions(5).
 */
#ifndef JIT_LOGS_ANNEX_H
#define JIT_LOGS_ANNEX_H

#include "../model/process.h"
#include "../model/threads.h"
#include "wire.h"

#define JIT_ANNEX_SECTION ".jitdump"
/* What the image of a recording with resolved stacks has in its place. */
#define JIT_RESOLVED_SECTION ".jit_frames"

/* One record, read again, with its times in the recording's clock. */
struct jit_annex_record {
	uint32_t id;
	uint64_t since, time;
	struct jit_str name;		/* a thread's, or the source file of methods */
	struct jit_cursor rows;		/* methods */
	uint32_t nr_rows;
	uint32_t pid, tid;		/* a thread */
	uint64_t stack_start, stack_size;
};

/* An entry of an index, which is sorted by @key and then @since. */
struct jit_annex_entry {
	uint64_t key, since;
	uint32_t record;
	uint32_t offset;	/* of a method, in its record's rows */
};

struct jit_annex_index {
	JIT_ARRAY(struct jit_annex_entry) entries;
};

/* All zeros is an empty one. It points into the dumps or the section that it was read from. */
struct jit_annex {
	JIT_ARRAY(struct jit_annex_record) records;
	bool has_layout;
	struct jit_wire_layout layout;
	struct jit_annex_index by_tid, by_stack;	/* threads */
	struct jit_annex_index ends;			/* of methods; the key is the latest time */
	struct jit_annex_index methods;			/* by id; see jit_annex__index_methods() */
	bool has_indexed_methods;
};

/* These two add to @annex, passing over what is damaged. They return 0 or -ENOMEM. */
int jit_annex__read_dumps(struct jit_annex *annex, const struct jit_process *process);
int jit_annex__read_section(struct jit_annex *annex, const void *data, size_t size);
void jit_annex__free(struct jit_annex *annex);

/* Call it before asking for a method; a second call does nothing. Returns 0 or -ENOMEM. */
int jit_annex__index_methods(struct jit_annex *annex);

/* The entries of the methods' index that a look-up went by: from @first up to before @end. */
struct jit_annex_span {
	uint32_t first, end;
};

/*
 * Finds the method that had @id at @time, and its source @file. Returns false if there is none, or
 * if the times leave it in doubt. @span is set either way.
 */
bool jit_annex__method(const struct jit_annex *annex, uint64_t id, uint64_t time,
		       struct jit_wire_method *method, struct jit_str *file,
		       struct jit_annex_span *span);

/* Reads the method of an entry of that index. Returns its bytes in its record, with its origins. */
struct jit_str jit_annex__read_method(const struct jit_annex *annex, uint32_t entry,
				      struct jit_wire_method *method);

/* Where code that a compiler took from another file was written. */
struct jit_annex_origin {
	struct jit_str function;	/* that was inlined at the method's own line; or empty */
	struct jit_str file;
	uint32_t line;
};

/* Finds the @origin of the bytecode at @offset in the method of @entry, or returns false. */
bool jit_annex__origin(const struct jit_annex *annex, uint32_t entry, uint64_t offset,
		       struct jit_annex_origin *origin);

/* Whether @pointer can be the place in @method that an interpreter's frame holds. */
static inline bool jit_wire_method__holds(const struct jit_wire_method *method, uint64_t pointer)
{
	if (method->size)
		return pointer - method->bytecodes < method->size;
	return !pointer || pointer == method->bytecodes;
}

/* A thread at one moment, as the recording knows it. */
struct jit_thread_moment {
	uint32_t pid, tid;
	uint64_t time;
	uint64_t sp;			/* its stack pointer in user space, or 0 */
	const struct jit_threads *threads;
};

/* The name that its runtime had for the thread. Empty if there is none, or the kernel's is newer. */
struct jit_str jit_annex__thread_name(const struct jit_annex *annex,
				      const struct jit_thread_moment *moment);

/* Fills the empty @index with the tiers in a section, by address. Returns 0 or -ENOMEM. */
int jit_annex__index_tiers(struct jit_annex_index *index, const void *data, size_t size);
/* The tier of the code at @address in the image whose section was indexed; or empty. */
struct jit_str jit_annex__tier(const struct jit_annex_index *index, const void *data, size_t size,
			       uint64_t address);

#endif /* JIT_LOGS_ANNEX_H */
