// SPDX-License-Identifier: GPL-2.0
/*
 * One pass over the instructions follows the stack. HotSpot's code is regular enough for that:
 * what comes after a jump or return is reached by a forward branch that the pass has seen, or
 * else runs in the blob's usual frame.
 */
#include "jit-hotspot.h"

#include "../../../util/jit/base/array.h"
#include "jit-hotspot-rules.h"

/* The inline cache check and its padding come before a prologue, and never take this much. */
#define PROLOGUE_WITHIN 160
/* HotSpot pads with it. */
#define HLT 0xf4
/* push rbp; mov rbp, rsp */
#define ENTER "\x55\x48\x8b\xec"
/* Far above what HotSpot makes. They bound the time that other bytes can take. */
#define MAX_BLOB_SIZE (2 << 20)
#define MAX_BRANCHES 1024
#define LOOKS_PER_BYTE 32

struct branch {
	uint32_t target;
	struct jit_jvm_frame frame;
};

struct walk {
	const struct jit_blob *blob;
	bool is_compiled;			/* a Java method, not a stub */
	struct jit_cfi_writer writer;
	struct jit_jvm_frame frame, usual;
	bool unusual;				/* the two differ */
	JIT_ARRAY(struct branch) branches;	/* forward ones, taken in an unusual frame */
	JIT_ARRAY(uint64_t) stops;		/* where a method leaves its usual frame */
	uint64_t looks;				/* at one of @branches */
	int err;
};

/* Whether @bytes are at @offset. */
static bool has(const struct jit_blob *blob, uint32_t offset, const char *bytes)
{
	size_t size = strlen(bytes);

	return offset + size <= blob->size && !memcmp(blob->code + offset, bytes, size);
}

/* Returns the size of the instruction at @offset, or 0 if there is no valid one. */
static uint32_t decode(const struct jit_blob *blob, uint32_t offset, struct jit_x86_insn *insn)
{
	if (offset >= blob->size ||
	    !jit_x86_insn__parse(insn, blob->code + offset, blob->size - offset))
		return 0;
	return insn->size;
}

static void set_frame(struct walk *walk, uint32_t offset, struct jit_jvm_frame frame)
{
	walk->frame = frame;
	walk->unusual = !jit_jvm_frame__equal(&frame, &walk->usual);
	if (offset < walk->blob->size)
		jit_jvm_frame__write(&frame, offset, &walk->writer);
}

static void note_branch(struct walk *walk, uint32_t next, int32_t distance)
{
	struct branch branch = { next + (uint32_t)distance, walk->frame };

	if (!walk->unusual || distance < 0 || branch.target >= walk->blob->size || walk->err)
		return;
	walk->err = walk->branches.count == MAX_BRANCHES ? -E2BIG :
		    jit_array__push(&walk->branches, branch);
}

static void count_looks(struct walk *walk)
{
	walk->looks += walk->branches.count;
	if (walk->looks > (uint64_t)LOOKS_PER_BYTE * walk->blob->size) {
		if (!walk->err)
			walk->err = -E2BIG;
		walk->branches.count = 0;
	}
}

/* Takes up the frame of a branch to @offset, if there is one, and forgets those before it. */
static bool arrive(struct walk *walk, uint32_t offset)
{
	uint32_t kept = 0;
	bool found = false;

	count_looks(walk);
	jit_array__for_each(branch, &walk->branches) {
		if (branch->target > offset) {
			walk->branches.at[kept++] = *branch;
		} else if (branch->target == offset && !found) {
			set_frame(walk, offset, branch->frame);
			found = true;
		}
	}
	walk->branches.count = kept;
	return found;
}

/* Notes where @insn, which ends at @next, may go. Returns whether @next can follow it. */
static bool follow(struct walk *walk, const struct jit_x86_insn *insn, uint32_t next)
{
	enum { JMP = 4 };

	switch (jit_x86_insn__key(insn)) {
	case 0x70 ... 0x7f:
	case (JIT_X86_KEY_0F | 0x80) ... (JIT_X86_KEY_0F | 0x8f):
		note_branch(walk, next, insn->immediate);
		return true;
	case 0xe9:
	case 0xeb:
		note_branch(walk, next, insn->immediate);
		return false;
	case 0xc3:	/* ret */
	case HLT:
		return false;
	default:
		return jit_x86_insn__key(insn) != 0xff || insn->reg != JMP;
	}
}

static bool is_nop(const struct jit_x86_insn *insn)
{
	int key = jit_x86_insn__key(insn);

	return key == 0x90 || key == (JIT_X86_KEY_0F | 0x1f);
}

static bool stores_on_stack(const struct jit_x86_insn *insn)
{
	return jit_x86_insn__key(insn) == 0x89 && jit_x86_insn__has_memory(insn) &&
	       jit_x86_insn__operand(insn) == JIT_RSP;
}

/* `mov [rsp-N], eax` probes the stack, and only a prologue does that. */
static bool is_stack_bang(const struct jit_x86_insn *insn)
{
	return stores_on_stack(insn) && insn->displacement < 0;
}

/*
 * Walks from @offset to just past the next jump or return, and returns that place. @landed says
 * that a known branch leads here; if not, one may still lead to the end of some padding. Before a
 * method's tail, it also stops once it is back in the usual frame.
 */
static uint32_t walk_block(struct walk *walk, uint32_t offset, bool landed)
{
	const struct jit_blob *blob = walk->blob;
	struct jit_x86_insn insn;

	while (offset < blob->size) {
		uint32_t size = decode(blob, offset, &insn);

		if (!size)
			return jit_min(offset + 1, blob->size);
		if (!landed) {
			/* A second entry: C1's for on-stack replacement, or a stub's. */
			if (is_stack_bang(&insn) || has(blob, offset, ENTER))
				set_frame(walk, offset, jit_jvm_frame__entry());
			else
				arrive(walk, offset);
			landed = !is_nop(&insn);
		}
		offset += size;
		if (jit_jvm_frame__step(&walk->frame, &insn)) {
			/* With -XX:+PreserveFramePointer too, a compiled frame has a fixed size. */
			if (walk->is_compiled)
				walk->frame.fp = JIT_UNKNOWN;
			else if (walk->usual.fp == JIT_UNKNOWN && walk->frame.fp != JIT_UNKNOWN)
				walk->usual = walk->frame;
			set_frame(walk, offset, walk->frame);
			if (!walk->unusual && offset < blob->tail)
				break;
		} else if (!follow(walk, &insn, offset)) {
			break;
		}
	}
	return offset;
}

static void walk_to_end(struct walk *walk, uint32_t offset)
{
	while (offset < walk->blob->size && !walk->err) {
		if (walk->unusual)
			set_frame(walk, offset, walk->usual);
		while (offset < walk->blob->size && walk->blob->code[offset] == HLT)
			offset++;
		offset = walk_block(walk, offset, false);
	}
}

static bool is_sub_rsp(const struct jit_blob *blob, uint32_t offset)
{
	return has(blob, offset, "\x48\x83\xec") || has(blob, offset, "\x48\x81\xec");
}

/*
 * Finds the instruction with which a compiled method saves rbp, and the frame before and after the
 * prologue. It is searched for, not walked to: a method that is no longer entrant has a jump
 * written over its first five bytes.
 */
static bool find_prologue(struct walk *walk, uint32_t *start)
{
	const struct jit_blob *blob = walk->blob;
	struct jit_x86_insn insn;

	for (uint32_t at = 0; at < jit_min(blob->size, PROLOGUE_WITHIN); at++) {
		/* push rbp; [mov rbp, rsp;] sub rsp, N */
		uint32_t sub = at + (has(blob, at + 1, "\x48\x8b\xec") ? 4 : 1);
		bool pushes = blob->code[at] == 0x55 && is_sub_rsp(blob, sub);
		/* sub rsp, N+8; mov [rsp+N], rbp */
		bool stores = blob->code[at] == 0x48 && at >= 7 && decode(blob, at, &insn) &&
			      stores_on_stack(&insn) && insn.reg == JIT_RBP;
		int32_t locals;

		if (!stores && !(pushes && decode(blob, sub, &insn)))
			continue;
		locals = stores ? insn.displacement : insn.immediate;
		if (locals < 0 || locals > 1 << 24 || locals % 16)
			continue;
		walk->usual = jit_jvm_frame__compiled(locals + 16);
		if (stores)
			walk->frame.sp = walk->usual.sp;
		*start = at;
		return true;
	}
	return false;
}

/* These three return where a sequence starts, or 0. Here @at holds `pop rbp`. */
static uint32_t find_epilogue(const struct walk *walk, uint32_t at)
{
	uint32_t locals = -walk->usual.sp - 16, size = locals < 0x80 ? 4 : 7;
	const uint8_t wanted[] = {
		0x48, size == 4 ? 0x83 : 0x81, 0xc4, locals, locals >> 8, locals >> 16, locals >> 24,
	};

	/* With no `add rsp` before it, only the poll that follows tells. */
	if (!locals)
		return has(walk->blob, at + 1, "\x49\x3b") ? at : 0;
	return at > size && !memcmp(walk->blob->code + at - size, wanted, size) ? at - size : 0;
}

/* @at is the last byte of `mov rbp, rsp` or the third of `sub rsp`, after a stack bang and push. */
static uint32_t find_second_prologue(const struct walk *walk, uint32_t at)
{
	if (at < 10 || walk->blob->code[at - 3] != 0x55 || walk->blob->code[at - 2] != 0x48)
		return 0;
	return has(walk->blob, at - 10, "\x89\x84\x24") ? at - 10 : 0;
}

/* @at holds a call. C1 pushes two registers for its subtype check, and pops them. */
static uint32_t find_subtype_check(const struct walk *walk, uint32_t at)
{
	const uint8_t *code = walk->blob->code;
	uint32_t first, after = at + 5;

	if (at < 4 || at + 9 > walk->blob->size || code[at - 1] >> 3 != 0x50 >> 3)
		return 0;
	first = at - 2 - (code[at - 2] == 0x41);
	for (int pops = 0; pops < 2; pops++, after++) {
		after += code[after] == 0x41;
		if (code[after] >> 3 != 0x58 >> 3)
			return 0;
	}
	return code[first] >> 3 == 0x50 >> 3 ? first : 0;
}

static void find_stops(struct walk *walk, uint8_t byte,
		       uint32_t (*find)(const struct walk *walk, uint32_t at))
{
	const uint8_t *code = walk->blob->code, *end = code + walk->blob->size;

	for (const uint8_t *at = code; (at = memchr(at, byte, end - at)); at++) {
		uint32_t stop = find(walk, at - code);

		if (stop && !walk->err)
			walk->err = jit_array__push(&walk->stops, stop);
	}
}

/* The first place from @offset on that a method's walk must visit. */
static uint32_t next_stop(struct walk *walk, uint32_t offset)
{
	size_t passed = jit_count_up_to(walk->stops.at, walk->stops.count, sizeof(uint64_t), 0,
					offset - 1);
	uint32_t next = jit_max(walk->blob->tail, offset);

	count_looks(walk);
	if (passed < walk->stops.count)
		next = jit_min(next, walk->stops.at[passed]);
	jit_array__for_each(branch, &walk->branches)
		next = branch->target >= offset && branch->target < next ? branch->target : next;
	return next;
}

/*
 * The body of a method has places that are patched in later, and leaves its usual frame in only a
 * few ways, which are searched for. The tail is walked: collectors' slow paths save registers there.
 */
static void walk_method(struct walk *walk)
{
	uint32_t offset = 0;

	if (!find_prologue(walk, &offset))
		walk->frame.sp = JIT_UNKNOWN;
	set_frame(walk, offset, walk->frame);
	if (walk->frame.sp == JIT_UNKNOWN)
		return;
	find_stops(walk, 0x5d, find_epilogue);
	find_stops(walk, 0xec, find_second_prologue);
	find_stops(walk, 0xe8, find_subtype_check);
	if (!walk->err)
		walk->err = jit_sort(walk->stops.at, walk->stops.count, sizeof(uint64_t), 0);
	for (offset = walk_block(walk, offset, true); offset < walk->blob->tail && !walk->err;) {
		if (walk->unusual)
			set_frame(walk, offset, walk->usual);
		offset = walk_block(walk, next_stop(walk, offset), false);
	}
	walk_to_end(walk, offset);
}

/*
 * The interpreter's pieces have data between them, so only its ways into and out of a frame are
 * walked. Its callers pass their rsp in r13, since it moves the return address to make room.
 */
static void walk_interpreter(struct walk *walk)
{
	const struct jit_blob *blob = walk->blob;
	struct jit_jvm_frame entry = jit_jvm_frame__entry();

	entry.caller_sp = JIT_R13;
	walk->usual = jit_jvm_frame__linked();
	walk->usual.caller_sp = JIT_SP_IN_FRAME;
	set_frame(walk, 0, walk->usual);
	for (uint32_t at = 0; at + 4 <= blob->size && !walk->err;) {
		const uint8_t *code = blob->code + at;
		bool loads = (code[0] == 0x48 || code[0] == 0x4c) && code[1] == 0x8b;
		/* These fetch the number of parameters, for a Java and for a native method. */
		bool enters = loads && (has(blob, at, "\x48\x8b\x53\x08\x0f\xb7\x4a") ||
					has(blob, at, "\x48\x8b\x4b\x08\x0f\xb7\x49"));
		/* mov REG, [rbp-8] */
		bool exits = loads && (code[2] & 0xc7) == 0x45 && code[3] == 0xf8;

		if (!enters && !exits) {
			at++;
			continue;
		}
		set_frame(walk, at, enters ? entry : walk->usual);
		walk->branches.count = 0;
		do {
			at = walk_block(walk, at, true);
		} while (arrive(walk, at) || (walk->branches.count && at < blob->size &&
					      walk->frame.caller_sp == JIT_SP_IN_FRAME));
		set_frame(walk, at, walk->usual);
	}
}

static void walk_stub(struct walk *walk)
{
	const struct jit_blob *blob = walk->blob;
	struct jit_str name = blob->name;

	/* These run in the frame of call_stub, or of Continuation.enterSpecial. */
	if (jit_str__starts(name, "cont_") || jit_str__starts(name, "Cont ") ||
	    jit_str__starts(name, "catch_exception")) {
		set_frame(walk, 0, jit_jvm_frame__linked());
		return;
	}
	/* These are jumped to, and begin by pushing the register that makes it look like a call. */
	if ((jit_str__ends(name, "ExceptionBlob") && has(blob, 0, "\x52")) ||
	    (jit_str__ends(name, "SafepointBlob") && has(blob, 0, "\x53"))) {
		walk->frame.sp = 0;
		walk->frame.return_slot = JIT_UNKNOWN;
		walk->frame.return_reg = blob->code[0] & 7;
	}
	set_frame(walk, 0, walk->frame);
	walk_to_end(walk, walk_block(walk, 0, true));
}

/* Whether @name is like "a.B.c(int)" or, from stock perf's agent, "La/B;c(I)V". */
static bool is_method_name(struct jit_str name)
{
	const char *open = memchr(name.data, '(', name.size);
	size_t size = open ? open - name.data : 0;

	return memchr(name.data, '.', size) || memchr(name.data, ';', size);
}

/*
 * The wrapper of a native method has a method's name, but is written by hand as stubs are. It has
 * no positions, and either links rbp or makes no frame.
 */
static bool is_compiled(const struct jit_blob *blob)
{
	struct walk trial = { .blob = blob };
	uint32_t start;

	if (blob->tail)
		return true;
	return is_method_name(blob->name) && find_prologue(&trial, &start) &&
	       !memmem(blob->code, jit_min(start + strlen(ENTER), blob->size), ENTER, strlen(ENTER));
}

int jit_blob__write_rules(const struct jit_blob *blob, struct jit_cie *cie, struct jit_buf *out)
{
	struct walk walk = { .blob = blob, .frame = jit_jvm_frame__entry() };

	if (blob->size > MAX_BLOB_SIZE)
		return -E2BIG;
	walk.usual = walk.frame;
	walk.is_compiled = is_compiled(blob);
	jit_cfi_writer__begin(&walk.writer, &jit_arch_x86_64, cie, out);
	if (walk.is_compiled)
		walk_method(&walk);
	else if (jit_str__equal(blob->name, jit_str("Interpreter")))
		walk_interpreter(&walk);
	else
		walk_stub(&walk);
	jit_array__free(&walk.branches);
	jit_array__free(&walk.stops);
	return out->failed ? -ENOMEM : walk.err;
}
