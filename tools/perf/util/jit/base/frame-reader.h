/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How an interpreter's frames are read from outside its process. A runtime's row may have one of
 * these. What it reads of one thread at one moment is a snapshot.
 */
#ifndef JIT_BASE_FRAME_READER_H
#define JIT_BASE_FRAME_READER_H

#include "intern.h"
#include "remote.h"

/* Of a deeper stack, the innermost so many frames are read. */
#define JIT_MAX_READ_FRAMES 4096
#define JIT_MAX_READER_SYMBOLS 4

struct jit_frame_reader;

/* A process whose frames can be read. */
struct jit_interpreter {
	const struct jit_frame_reader *reader;
	uint32_t pid;
	uint32_t serial;	/* tells it from others that had this pid, and from itself before an exec */
	uint64_t symbols[JIT_MAX_READER_SYMBOLS];	/* their addresses; 0 for one that it lacks */
	uint32_t layout[32];	/* whatever its reader wants to keep */
};

/* It has no padding. */
struct jit_read_frame {
	/* An address in the machine's stack, in the native call that runs this frame; or 0. */
	uint64_t entry;
	uint32_t function;	/* a number in the snapshot's @functions */
	uint32_t line;		/* or 0 */
};

/* All zeros is an empty one. It is used again and again, and only its @functions add up. */
struct jit_snapshot {
	JIT_ARRAY(struct jit_read_frame) frames;	/* innermost first */
	bool is_cut;
	/* Each is its first line as an LEB128 number, and then its name and its file with their NULs. */
	struct jit_intern functions;
};

struct jit_frame_reader {
	const char *const *symbols;	/* exported ones. The first marks the interpreter's own file */
	/* Fills @interpreter->layout. Returns why it can't be read, as "it is too old"; or NULL. */
	const char *(*examine)(struct jit_interpreter *interpreter, struct jit_remote *memory);
	/*
	 * Reads the thread that its process knows as @tid; one that runs no such code has no frames.
	 * @cache starts as NULL, and goes with @snapshot. Returns 0, -ENOMEM, or -EAGAIN if the memory
	 * makes no sense.
	 */
	int (*read)(void **cache, const struct jit_interpreter *interpreter, struct jit_remote *memory,
		    uint32_t tid, struct jit_snapshot *snapshot);
	void (*free_cache)(void *cache);
	const char *switch_costs;	/* what the runtime's switch, which this replaces, does to a profile */
	const char *const *switch_variables;
};

#endif /* JIT_BASE_FRAME_READER_H */
