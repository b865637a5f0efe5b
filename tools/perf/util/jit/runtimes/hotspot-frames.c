// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the method that a frame of HotSpot's interpreter is running. The frame has two slots, at
 * fixed distances from its frame pointer: the method's id, and a pointer into its bytecodes. The
 * second is brought up to date only before a call, and between calls a register has the true one.
 */
#include "../stacks/annexes.h"
#include "hotspot.h"

static bool get_register(const struct jit_unwind *unwind, unsigned int perf_register,
			 uint64_t *value)
{
	return jit_unwind__register(unwind, jit_arch__dwarf_number(unwind->arch, perf_register), value);
}

enum stage { STAGE_UNKNOWN, STAGE_NO_SLOTS, STAGE_WHOLE };

/*
 * A sample may interrupt the code that builds a frame or takes it down. The slots are then not yet
 * on the stack, or the frame pointer is still the caller's, and would give the caller's method.
 */
static enum stage find_stage(const struct jit_wire_layout *layout,
			     const struct jit_interpreter_frame *frame, uint64_t fp)
{
	struct jit_unwind caller;
	uint64_t sp, callers_fp;

	if (frame->unwind->is_caller)
		return STAGE_WHOLE;
	caller = *frame->unwind;
	if (!get_register(&caller, caller.arch->sp, &sp) || !jit_unwind__step(&caller, frame->rules) ||
	    !get_register(&caller, caller.arch->fp, &callers_fp))
		return STAGE_UNKNOWN;
	return callers_fp == fp || fp + layout->bytecode_slot < sp ? STAGE_NO_SLOTS : STAGE_WHOLE;
}

bool jit_hotspot__find_method(const struct jit_annex *annex,
			      const struct jit_interpreter_frame *frame,
			      struct jit_running_method *running)
{
	const struct jit_wire_layout *layout = &annex->layout;
	struct jit_unwind unwind = *frame->unwind;
	uint64_t fp, id, place = 0, newer_place;
	struct jit_wire_method method;
	struct jit_annex_span span;
	enum stage stage;
	bool found;

	if (!annex->has_layout || !get_register(&unwind, unwind.arch->fp, &fp))
		return false;
	stage = find_stage(layout, frame, fp);
	/* A method's entry has its id in a register. On the way out, that holds no method's id. */
	if (stage == STAGE_NO_SLOTS)
		found = jit_unwind__register(&unwind, layout->method_register, &id);
	else
		found = stage == STAGE_WHOLE && jit_unwind__read(&unwind, fp + layout->method_slot, &id) &&
			jit_unwind__read(&unwind, fp + layout->bytecode_slot, &place);
	if (!found || !jit_annex__method(annex, id, frame->time, &method, &running->file, &span))
		return false;

	if (stage == STAGE_NO_SLOTS)
		place = method.bytecodes;
	else if (!jit_wire_method__holds(&method, place))
		return false;
	else if (frame->has_true_registers &&
		 jit_unwind__register(&unwind, layout->bytecode_register, &newer_place) &&
		 jit_wire_method__holds(&method, newer_place))
		place = newer_place;
	running->name = method.name;
	running->line = jit_wire_method__line(&method, place - method.bytecodes);
	if (!jit_annex__origin(annex, span.end - 1, place - method.bytecodes, &running->origin))
		running->origin = (struct jit_annex_origin){ .line = 0 };
	return true;
}
