/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What walking every sample finds out, for `inject --jit-stacks`.
 *
 * Each JIT frame will be a position: two bytes in its function's symbol in one image. A sample's ip
 * will be a spot: the same instruction, in a copy of its code in that symbol. Where these lie
 * depends on all samples, so until then the spooled chains refer to them by number.
 */
#ifndef JIT_INJECT_RESOLUTION_H
#define JIT_INJECT_RESOLUTION_H

#include "../stacks/walk.h"
#include "spool.h"
#include "usage.h"

/* A spooled address in the image's range is the number of a frame or, from here on, of a spot. */
#define JIT_FIRST_SPOT (JIT_RESOLVED_SIZE / 2)

/* A sample's words in the spool. Its chain follows them, with contexts. */
enum { JIT_SPOOLED_IP, JIT_SPOOLED_THREAD, JIT_SPOOLED_TIME, JIT_SPOOLED_CHAIN };

/* Code that holds an ip, and is copied. */
struct jit_copied {
	const struct jit_logged *logged;
	uint32_t function;
	const struct jit_process *process;	/* of its first sample */
	uint64_t address, time;			/* its start there, and that sample's time */
	uint64_t vaddr;				/* once the image is laid out */
};

struct jit_spot {
	uint32_t copied;
	uint32_t offset;
	uint32_t frame;		/* of the function that holds it */
};

/* When a thread was sampled under one name. */
struct jit_named_span {
	uint64_t tid, first, last;
	uint32_t name;		/* JIT_NONE for the kernel's */
};

struct jit_resolution {
	struct jit_stacks stacks;
	struct jit_spool spool;
	struct jit_usage *usage;		/* the samples' ips are touched in it */
	/* For each frame: 0 if it is unused, else its vaddr. */
	JIT_ARRAY(uint64_t) positions;
	uint32_t marks[JIT_STACK_ENDS];		/* the frames that say how a stack was cut */
	JIT_ARRAY(struct jit_copied) copied;
	JIT_ARRAY(struct jit_spot) spots;
	JIT_ARRAY(struct jit_named_span) spans;
	uint64_t *first_samples;		/* for each process, a time or JIT_NEVER */
	uint64_t samples, ends[JIT_STACK_ENDS];
};

/*
 * Walks the samples of @analysis, with the spool in @folder. Free @resolution even if this fails.
 * Returns 0 or a negative errno; it leaves a failure of the spool for the caller to report.
 */
int jit_resolution__walk(struct jit_resolution *resolution, struct jit_analysis *analysis,
			 const struct jit_input_opts *input, struct jit_usage *usage,
			 const char *folder, struct jit_diag *diag);
/* What a @spooled ip or entry of a chain becomes, once the image is laid out. */
uint64_t jit_resolution__address(const struct jit_resolution *resolution, uint64_t spooled);
void jit_resolution__free(struct jit_resolution *resolution);

#endif /* JIT_INJECT_RESOLUTION_H */
