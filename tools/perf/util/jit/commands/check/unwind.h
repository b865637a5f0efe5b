/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Steps through a sample's copy of the user stack with the rules that libdw reads. libdwfl's own
 * walk would not tell why it stopped, nor follow images that take turns at one address.
 */
#ifndef JIT_COMMANDS_CHECK_UNWIND_H
#define JIT_COMMANDS_CHECK_UNWIND_H

#include <elfutils/libdw.h>

#include "../../recording/sample.h"
#include "../../arch.h"

#define JIT_UNWIND_COLUMNS 64

enum jit_stack_end {
	JIT_STACK_WHOLE,	/* it reached the start of its thread */
	JIT_STACK_CUT,		/* it goes on past what was copied */
	JIT_STACK_NO_RULES,	/* code without rules, and without a frame pointer to go by */
	JIT_STACK_BAD_RULES,	/* the rules lead to no caller */
	JIT_STACK_ENDS,
};

struct jit_unwind {
	const struct jit_arch *arch;
	struct jit_cursor stack;
	uint64_t stack_start;
	uint64_t registers[JIT_UNWIND_COLUMNS];	/* by DWARF number */
	uint64_t known;				/* a bit for each of those */
	uint64_t pc;				/* inside the frame's current instruction */
	enum jit_stack_end end;			/* why it ends, should this be the last step */
};

/* Returns false if the sample lacks a stack or the registers to start from. */
bool jit_unwind__start(struct jit_unwind *unwind, const struct jit_arch *arch,
		       const struct jit_sample *sample);

/* Moves to the caller, by @rules or, if that is NULL, by the frame pointer. */
bool jit_unwind__step(struct jit_unwind *unwind, Dwarf_Frame *rules);

#endif /* JIT_COMMANDS_CHECK_UNWIND_H */
