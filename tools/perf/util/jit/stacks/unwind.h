/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Steps through a sample's copy of the user stack with the rules that libdw reads. libdwfl's own
 * walk would not tell why it stopped, nor follow code that takes turns at one address, and would
 * decode the rules again at every step.
 */
#ifndef JIT_STACKS_UNWIND_H
#define JIT_STACKS_UNWIND_H

#include <elfutils/libdw.h>

#include "../recording/sample.h"

#define JIT_UNWIND_COLUMNS 64

/* How a stack ends, at its root. Images store these values, so add only at the end. */
enum jit_stack_end {
	JIT_STACK_WHOLE,	/* at the start of its thread, or nothing says otherwise */
	JIT_STACK_CUT,		/* it goes on past what the sample has of it */
	JIT_STACK_NO_RULES,	/* in code without rules, and without a frame pointer to go by */
	JIT_STACK_BAD_RULES,	/* the rules lead to no caller */
	JIT_STACK_LIMIT,	/* at the most frames that a callchain may have */
	JIT_STACK_NO_FRAME_POINTER,	/* a callchain breaks off in JIT code */
	JIT_STACK_SHORT_COPY,	/* the copy stops early, at a page that was not in memory */
	JIT_STACK_FILE_GONE,	/* in a file that was gone when the stack was walked */
	JIT_STACK_ENDS,
};

/* One frame of the walk. */
struct jit_unwind {
	const struct jit_arch *arch;
	struct jit_cursor stack;
	uint64_t stack_start;			/* the address of the copy's first byte */
	uint64_t registers[JIT_UNWIND_COLUMNS];	/* by DWARF number */
	uint64_t known;				/* a bit for each of those */
	uint64_t pc;
	bool is_caller;				/* @pc is a return address, just after the call */
	enum jit_stack_end end;			/* why it ends, should this be the last step */
};

/* The rules for one instruction, in a form that is quick to follow. */
struct jit_rules;

/* Frees @frame, whose Dwarf_CFI must outlive the result. Returns NULL if memory ran out. */
struct jit_rules *jit_rules__new(Dwarf_Frame *frame, const struct jit_arch *arch);
/* Accepts NULL. */
void jit_rules__delete(struct jit_rules *rules);

/* Returns false if the sample lacks the registers to start from, or @arch is NULL. */
bool jit_unwind__start(struct jit_unwind *unwind, const struct jit_arch *arch,
		       const struct jit_sample *sample);
/* Moves to the caller, by @rules or, if that is NULL, by the frame pointer. False at the end. */
bool jit_unwind__step(struct jit_unwind *unwind, const struct jit_rules *rules);

/* These return false if the value is not known, or not in the copy. */
bool jit_unwind__register(const struct jit_unwind *unwind, uint64_t column, uint64_t *value);
bool jit_unwind__read(struct jit_unwind *unwind, uint64_t address, uint64_t *value);

#endif /* JIT_STACKS_UNWIND_H */
