/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The image of a recording with resolved stacks, as our own views read it.
 *
 * Each JIT frame of such a recording is an address in one image. That gives perf a symbol and a
 * line. A section of the image has what perf has no place for: each frame's kind and tier, the
 * function's own spelling, why a stack was cut, and full thread names. jitdump-extensions(5) has
 * its layout. The image is all that is left of the logs, so every later version must read this
 * one's.
 */
#ifndef JIT_STACKS_RESOLVED_H
#define JIT_STACKS_RESOLVED_H

#include "../symbols/dsos.h"
#include "frames.h"
#include "unwind.h"

#define JIT_RESOLVED_IMAGE "jit-0-0.so"
/* Where every process has it mapped: above all real addresses of user space. */
#define JIT_RESOLVED_BASE (1ULL << 56)
#define JIT_RESOLVED_SIZE (1ULL << 32)

/* What an event's samples had of their stacks, before they were resolved. */
enum jit_stack_source { JIT_STACKS_NONE, JIT_STACKS_CHAIN, JIT_STACKS_DWARF };

struct jit_resolved_event {
	enum jit_stack_source source;
	uint32_t copy_size;	/* with DWARF */
};

/* How many compilations of a function were sampled in a process, if more than one. */
struct jit_resolved_count {
	uint32_t pid, function, count;
};

/* The frame that the image's bytes from @vaddr on stand for. */
struct jit_resolved_row {
	uint64_t vaddr;
	uint32_t frame;
	uint32_t end;		/* unless it is JIT_STACK_WHOLE, the frame only marks that end */
};

/* What a runtime called a thread from @time on. */
struct jit_resolved_thread {
	uint64_t tid, time;
	uint32_t name;		/* a text of the frames; JIT_NONE for the kernel's name */
};

/* All zeros is an empty one. */
struct jit_resolved {
	/* The recording is, even if its image is gone. */
	bool is_resolved;
	struct jit_dso *image;				/* NULL if it is gone or can't be read */
	JIT_ARRAY(struct jit_resolved_event) events;
	JIT_ARRAY(struct jit_resolved_row) rows;	/* by vaddr */
	JIT_ARRAY(struct jit_resolved_thread) threads;	/* by tid, then time */
	JIT_ARRAY(struct jit_resolved_count) compiled;	/* by pid */
};

/* The mapping of the image in the first process that has one, or NULL. Gives that @process. */
const struct jit_mapping *jit_resolved__mapping(const struct jit_processes *all,
						const struct jit_process **process);

/*
 * Fills @resolved if the recording of @dsos is resolved, and adds its frames to @frames: with their
 * lines if @with_lines. A section that can't be read is a warning. Returns 0 or -ENOMEM.
 */
int jit_resolved__read(struct jit_resolved *resolved, struct jit_dsos *dsos,
		       struct jit_frames *frames, bool with_lines, struct jit_diag *diag);
/* Appends the section to @out. Returns 0 or -ENOMEM. */
int jit_resolved__write(const struct jit_resolved *resolved, const struct jit_frames *frames,
			struct jit_buf *out);
void jit_resolved__free(struct jit_resolved *resolved);

/* The row that covers @vaddr, or NULL. */
const struct jit_resolved_row *jit_resolved__row(const struct jit_resolved *resolved,
						 uint64_t vaddr);
/* The text of the name that the runtime had for a thread, or JIT_NONE. */
uint32_t jit_resolved__thread_name(const struct jit_resolved *resolved, uint32_t tid,
				   uint64_t time);
/* What the samples of the event @attr of @recording had of their stacks when they were taken. */
struct jit_resolved_event jit_resolved__event(const struct jit_resolved *resolved,
					      const struct jit_recording *recording,
					      const struct jit_attr *attr);

#endif /* JIT_STACKS_RESOLVED_H */
