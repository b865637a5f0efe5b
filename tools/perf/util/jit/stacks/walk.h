/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way from a sample to its frames. The kernel's part of a stack comes from the callchain.
 * The user's part comes from the callchain too, from the processor's call stack, or from unwinding
 * the sample's copy of the stack. Each address then becomes a frame for every call inlined there.
 */
#ifndef JIT_STACKS_WALK_H
#define JIT_STACKS_WALK_H

#include "locations.h"
#include "samples.h"

/* A stack with more frames is cut there. The largest copy of a stack holds 8,192 addresses. */
#define JIT_MAX_FRAMES 65536

/* One frame of a stack. */
struct jit_step {
	uint32_t frame;
	uint32_t location;	/* of the instruction that gave it */
	/* As the callchain has it or, if unwound, inside that instruction. */
	uint64_t address;
	uint64_t sp;		/* the stack pointer in its native frame, if that was unwound; else 0 */
};

struct jit_stack {
	JIT_ARRAY(struct jit_step) steps;	/* innermost first; never empty */
	enum jit_stack_end end;
	bool is_unwound;			/* the user's part came from a copy of the stack */
	const struct jit_process *process;	/* or NULL */
	uint32_t thread_name;			/* a text of the frames */
	bool has_logged_thread_name;		/* that is its runtime's, not the kernel's */
};

struct jit_stacks {
	struct jit_analysis *analysis;
	struct jit_locations locations;
	const struct jit_arch *arch_by_abi[JIT_REGS_ABI_64 + 1];
	struct jit_table root_habits;	/* by process: where its runtime begins a stack */
	/* These are graft.c's. */
	JIT_ARRAY(struct jit_step) grafted;
	struct jit_table snapshot_locations;	/* by function and line */
};

/* @analysis, @input and @diag must outlive @stacks, which must be freed even if this fails. */
int jit_stacks__init(struct jit_stacks *stacks, struct jit_analysis *analysis,
		     const struct jit_input_opts *input, struct jit_stacks_opts opts,
		     struct jit_diag *diag);
void jit_stacks__free(struct jit_stacks *stacks);

/* Fills @stack, which starts as all zeros and may be used again. Returns 0 or -ENOMEM. */
int jit_stacks__walk(struct jit_stacks *stacks, const struct jit_whole_sample *sample,
		     struct jit_stack *stack);
/* The first part of that, which goes by the sample alone. finish.c adds what else is known. */
int jit_stacks__walk_native(struct jit_stacks *stacks, const struct jit_whole_sample *sample,
			    struct jit_stack *stack);

/* What a view shows at the root of a stack that ends in this way; NULL for a whole one. */
const char *jit_stack_end__label(enum jit_stack_end end);

#endif /* JIT_STACKS_WALK_H */
