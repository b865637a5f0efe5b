/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the stack frame at each instruction of a function by following its branches. */
#ifndef JIT_CFI_FRAMES_H
#define JIT_CFI_FRAMES_H

#include "rules.h"

/* Larger blobs hold many routines, and are not traced. */
#define JIT_FRAMES_MAX_CODE	(4U << 20)

/* Distances are down from the CFA: the stack pointer as it was before the call. */
struct jit_shape {
	int32_t base;			/* where the frame pointer, or else the stack pointer, is */
	int32_t fp_slot, ra_slot;	/* where the caller's values are; 0: in their registers */
	bool on_fp;
	bool ra_is_signed;
};

struct jit_shapes {
	JIT_ARRAY(struct jit_shape) kinds;
	uint8_t *kind_at;		/* for each byte of code: 0, or its index in @kinds + 1 */
	uint32_t size;
};

/*
 * Traces @code from its first byte. It counts as a function only if it sets up a frame pointer or
 * returns with the stack as it found it, and no path says otherwise; if not, @frames is empty.
 * Returns 0 or -ENOMEM. Free @frames either way.
 */
int jit_shapes__trace(struct jit_shapes *frames, const struct jit_arch *arch, const uint8_t *code,
		      uint32_t size);

/* The frame before the instruction that holds byte @offset runs, or NULL if it is not known. */
static inline const struct jit_shape *jit_shapes__at(const struct jit_shapes *frames,
						     uint32_t offset)
{
	if (offset >= frames->size || !frames->kind_at[offset])
		return NULL;
	return &frames->kinds.at[frames->kind_at[offset] - 1];
}

/* The frame at a function's first instruction. */
static inline struct jit_shape jit_shape__entry(const struct jit_arch *arch)
{
	return (struct jit_shape){ .base = arch->call_pushes, .ra_slot = arch->call_pushes };
}

/*
 * Gives @writer the rows from @start up to the first byte with no known frame, and returns the
 * offset of that byte. The rows' offsets count from @start.
 */
uint32_t jit_shapes__write(const struct jit_shapes *frames, uint32_t start,
			   struct jit_cfi_writer *writer);

void jit_shapes__free(struct jit_shapes *frames);

#endif /* JIT_CFI_FRAMES_H */
