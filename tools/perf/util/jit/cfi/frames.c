// SPDX-License-Identifier: GPL-2.0
#include "frames.h"
#include "insn.h"

#define MAX_FRAME_SIZE	(1 << 28)

/* What an instruction means for the path that reached it. */
enum verdict {
	GO_ON,
	LOST,		/* the frame is unknown from here on */
	REFUTED,	/* the code is not entered as a function is */
};

struct path {
	uint32_t offset;
	struct jit_shape frame;
};

struct tracer {
	const struct jit_arch *arch;
	const uint8_t *code;
	struct jit_shapes *frames;
	/*
	 * What follows a call that never returns belongs to another path, so the code after calls
	 * is traced last, and only where no branch has led.
	 */
	JIT_ARRAY(struct path) branches, after_calls;
	bool proven, refuted;
	int err;
};

static bool same_frame(const struct jit_shape *a, const struct jit_shape *b)
{
	return a->base == b->base && a->fp_slot == b->fp_slot && a->ra_slot == b->ra_slot &&
	       a->on_fp == b->on_fp && a->ra_is_signed == b->ra_is_signed;
}

static bool is_slot(const struct tracer *tracer, int64_t distance)
{
	return distance > tracer->arch->call_pushes && distance < MAX_FRAME_SIZE &&
	       distance % tracer->arch->address_size == 0;
}

static enum verdict move_base(const struct tracer *tracer, struct jit_shape *frame, int64_t base)
{
	if (base < tracer->arch->call_pushes || base >= MAX_FRAME_SIZE)
		return LOST;
	frame->base = base;
	/* A sample's copy of the stack starts at the stack pointer. */
	return !frame->on_fp && (frame->fp_slot > base || frame->ra_slot > base) ? LOST : GO_ON;
}

/* Under a frame pointer the stack pointer is not followed: callees may pop their arguments. */
static enum verdict apply_on_fp(const struct tracer *tracer, struct jit_shape *frame,
				enum jit_effect effect, int32_t value)
{
	int64_t base = (int64_t)frame->fp_slot + value;

	if (effect == JIT_FP_FROM_SP || effect == JIT_FP_LOST || effect == JIT_FP_SAVE)
		return LOST;
	if (effect != JIT_FP_LOAD)
		return GO_ON;
	frame->on_fp = false;
	frame->fp_slot = 0;
	return move_base(tracer, frame, base);
}

static enum verdict apply_on_sp(struct tracer *tracer, struct jit_shape *frame,
				enum jit_effect effect, int32_t value)
{
	int64_t distance = (int64_t)frame->base - value;

	switch (effect) {
	case JIT_SP_ADD:
		return move_base(tracer, frame, distance);
	case JIT_SP_FROM_FP:
		return frame->fp_slot ? LOST : REFUTED;
	case JIT_FP_FROM_SP:
		if (!frame->fp_slot || !frame->ra_slot)
			return LOST;
		/* The usual frame record: the caller's frame pointer under the return address. */
		tracer->proven |= frame->fp_slot - frame->ra_slot == (int)tracer->arch->address_size;
		frame->on_fp = true;
		return move_base(tracer, frame, distance);
	case JIT_FP_SAVE:
		if (!frame->fp_slot && is_slot(tracer, distance))
			frame->fp_slot = distance;
		return GO_ON;
	case JIT_RA_SAVE:
		if (!frame->ra_slot && is_slot(tracer, distance))
			frame->ra_slot = distance;
		return GO_ON;
	case JIT_FP_LOAD:
		if (!frame->fp_slot)
			return REFUTED;
		frame->fp_slot = distance == frame->fp_slot ? 0 : frame->fp_slot;
		return GO_ON;
	case JIT_RA_LOAD:
		if (!frame->ra_slot)
			return REFUTED;
		frame->ra_slot = distance == frame->ra_slot ? 0 : frame->ra_slot;
		return GO_ON;
	case JIT_FP_LOST:
		return frame->fp_slot ? GO_ON : LOST;
	case JIT_RA_LOST:
		return frame->ra_slot ? GO_ON : LOST;
	case JIT_RA_SIGN:
		frame->ra_is_signed = value;
		return GO_ON;
	case JIT_SP_LOST:
	default:
		return LOST;
	}
}

static enum verdict apply(struct tracer *tracer, struct jit_shape *frame,
			  const struct jit_insn *insn)
{
	enum verdict verdict = GO_ON;

	for (unsigned int i = 0; i < insn->count && verdict == GO_ON; i++) {
		enum jit_effect effect = insn->effects[i].kind;
		int32_t value = insn->effects[i].value;

		verdict = frame->on_fp ? apply_on_fp(tracer, frame, effect, value) :
					 apply_on_sp(tracer, frame, effect, value);
	}
	return verdict;
}

/* Gives an instruction's bytes their frame. Returns false if there is no room for another kind. */
static bool mark(struct tracer *tracer, const struct path *path, uint32_t size)
{
	struct jit_shapes *frames = tracer->frames;
	uint32_t kind = 0;

	while (kind < frames->kinds.count && !same_frame(&frames->kinds.at[kind], &path->frame))
		kind++;
	if (kind == UINT8_MAX)
		return false;
	if (kind == frames->kinds.count)
		tracer->err = jit_array__push(&frames->kinds, path->frame);
	if (!tracer->err)
		memset(frames->kind_at + path->offset, kind + 1, size);
	return !tracer->err;
}

/* Queues where @insn leads besides the next instruction. Returns whether that one follows. */
static bool follow(struct tracer *tracer, const struct path *path, const struct jit_insn *insn)
{
	struct jit_shape entry = jit_shape__entry(tracer->arch);
	int64_t target = path->offset + insn->target;
	struct path next = *path;

	switch (insn->flow) {
	case JIT_FLOW_NEXT:
		return true;
	case JIT_FLOW_CALL:
		next.offset += insn->size;
		tracer->err = jit_array__push(&tracer->after_calls, next);
		return false;
	case JIT_FLOW_BRANCH:
	case JIT_FLOW_JUMP:
		next.offset = target;
		if (target >= 0 && target < tracer->frames->size)
			tracer->err = jit_array__push(&tracer->branches, next);
		return insn->flow == JIT_FLOW_BRANCH;
	case JIT_FLOW_RETURN:
		if (!path->frame.on_fp && path->frame.base == entry.base)
			tracer->proven = true;
		else
			tracer->refuted = true;
		return false;
	case JIT_FLOW_STOP:
	default:
		return false;
	}
}

static void walk(struct tracer *tracer, struct path path, bool after_call)
{
	struct jit_shapes *frames = tracer->frames;

	while (path.offset < frames->size && !tracer->err) {
		const struct jit_shape *known = jit_shapes__at(frames, path.offset);
		struct jit_insn insn = { 0 };
		enum verdict verdict;

		if (known) {
			tracer->refuted |= !after_call && !same_frame(known, &path.frame);
			return;
		}
		if (!tracer->arch->decode(tracer->code, frames->size, path.offset, &insn) ||
		    !mark(tracer, &path, insn.size))
			return;
		verdict = apply(tracer, &path.frame, &insn);
		tracer->refuted |= verdict == REFUTED;
		if (verdict != GO_ON || !follow(tracer, &path, &insn))
			return;
		path.offset += insn.size;
		/* Padding may come between the call and the other path's code. */
		after_call &= !insn.count && insn.flow == JIT_FLOW_NEXT;
	}
}

int jit_shapes__trace(struct jit_shapes *frames, const struct jit_arch *arch, const uint8_t *code,
		      uint32_t size)
{
	struct tracer tracer = { .arch = arch, .code = code, .frames = frames };

	memset(frames, 0, sizeof(*frames));
	if (!size || size > JIT_FRAMES_MAX_CODE)
		return 0;
	frames->kind_at = calloc(size, 1);
	if (!frames->kind_at)
		return -ENOMEM;
	frames->size = size;

	walk(&tracer, (struct path){ .frame = jit_shape__entry(arch) }, false);
	while (!tracer.err && !tracer.refuted) {
		if (tracer.branches.count)
			walk(&tracer, tracer.branches.at[--tracer.branches.count], false);
		else if (tracer.after_calls.count)
			walk(&tracer, tracer.after_calls.at[--tracer.after_calls.count], true);
		else
			break;
	}
	if (tracer.err || tracer.refuted || !tracer.proven)
		frames->size = 0;
	jit_array__free(&tracer.branches);
	jit_array__free(&tracer.after_calls);
	return tracer.err;
}

static struct jit_cfi_rule slot_rule(int32_t slot)
{
	return (struct jit_cfi_rule){ slot ? JIT_RULE_AT_CFA : JIT_RULE_SAME, 0, -slot };
}

uint32_t jit_shapes__write(const struct jit_shapes *frames, uint32_t start,
			   struct jit_cfi_writer *writer)
{
	const struct jit_shape *frame, *before = NULL;
	const struct jit_arch *arch = writer->arch;
	uint32_t offset = start;

	for (; (frame = jit_shapes__at(frames, offset)); before = frame, offset++) {
		if (frame == before)
			continue;
		jit_cfi_writer__row(writer, offset - start, &(struct jit_cfi_row){
			.cfa = { JIT_RULE_REGISTER, frame->on_fp ? arch->fp : arch->sp, frame->base },
			.ra = slot_rule(frame->ra_slot),
			.fp = slot_rule(frame->fp_slot),
			.ra_is_signed = frame->ra_is_signed,
		});
	}
	return offset;
}

void jit_shapes__free(struct jit_shapes *frames)
{
	jit_array__free(&frames->kinds);
	free(frames->kind_at);
}
