/* SPDX-License-Identifier: GPL-2.0 */
/* Where the caller's state is at one instruction, and how an instruction changes that. */
#ifndef JIT_X86_HOTSPOT_FRAME_H
#define JIT_X86_HOTSPOT_FRAME_H

#include "jit-insn.h"

#define JIT_UNKNOWN INT32_MIN

/* Values of caller_sp that are not registers. */
#define JIT_SP_AT_ORIGIN	(-1)
#define JIT_SP_IN_FRAME		(-2)	/* at rbp-8, as the interpreter keeps it */

/* Places on the stack are byte offsets from one origin, or JIT_UNKNOWN. It has no padding. */
struct jit_jvm_frame {
	int32_t sp;		/* where rsp points */
	int32_t fp;		/* where rbp points, while it is the frame pointer */
	int32_t return_slot;
	int32_t rbp_slot;	/* unknown: the caller's rbp is still in rbp */
	int32_t copy;		/* where @copy_reg points */
	int32_t copy_reg;	/* a register to which rsp was copied */
	int32_t return_reg;	/* a register that holds the return address */
	int32_t caller_sp;	/* a register that holds it, or JIT_SP_* */
	int32_t sender_reg;	/* a register to which rbp-8 was read */
	int32_t fp_pushes;	/* above 0: rbp is being used for something else */
};

/* Right after a call. */
struct jit_jvm_frame jit_jvm_frame__entry(void);
/* After `push rbp; mov rbp, rsp`, wherever rsp has gone since. */
struct jit_jvm_frame jit_jvm_frame__linked(void);
/* The body of a compiled method whose frame has @size bytes, the return address included. */
struct jit_jvm_frame jit_jvm_frame__compiled(int32_t size);

static inline bool jit_jvm_frame__equal(const struct jit_jvm_frame *a, const struct jit_jvm_frame *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* Applies @insn. Returns false if it is of a kind that leaves the frame alone. */
bool jit_jvm_frame__step(struct jit_jvm_frame *frame, const struct jit_x86_insn *insn);

#endif /* JIT_X86_HOTSPOT_FRAME_H */
