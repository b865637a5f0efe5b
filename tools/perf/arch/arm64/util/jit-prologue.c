// SPDX-License-Identifier: GPL-2.0
/* What A64 instructions do to the stack frame, and where they branch. */
#include <endian.h>

#include "../../../util/jit/base/cursor.h"
#include "jit-prologue.h"

#define FP	JIT_ARM64_FP
#define LR	JIT_ARM64_LR
#define SP	JIT_ARM64_SP
#define NO_REGISTER	32

/* A load or store of one or two registers. */
struct access {
	unsigned int first, second, base;
	int32_t offset;
	bool is_load, is_64_bit;
};

static uint32_t bits(uint32_t word, unsigned int low, unsigned int count)
{
	return word >> low & ((1U << count) - 1);
}

static int32_t signed_bits(uint32_t word, unsigned int low, unsigned int count)
{
	int32_t sign = 1 << (count - 1);

	return ((int32_t)bits(word, low, count) ^ sign) - sign;
}

/* Register 31 is the zero register here. */
static void clobber(struct jit_insn *out, unsigned int reg)
{
	if (reg == FP)
		jit_insn__add(out, JIT_FP_LOST, 0);
	else if (reg == LR)
		jit_insn__add(out, JIT_RA_LOST, 0);
}

static void clobber_or_sp(struct jit_insn *out, unsigned int reg)
{
	if (reg == SP)
		jit_insn__add(out, JIT_SP_LOST, 0);
	else
		clobber(out, reg);
}

/* @to = @from + @value */
static void assign(struct jit_insn *out, unsigned int to, unsigned int from, int32_t value)
{
	if (to == SP && from == SP)
		jit_insn__add(out, JIT_SP_ADD, value);
	else if (to == SP && from == FP)
		jit_insn__add(out, JIT_SP_FROM_FP, value);
	else if (to == FP && from == SP)
		jit_insn__add(out, JIT_FP_FROM_SP, value);
	else
		clobber_or_sp(out, to);
}

static void transfer(struct jit_insn *out, const struct access *access, unsigned int reg)
{
	int32_t offset = access->offset + (access->first == reg ? 0 : 8);

	if (access->first != reg && access->second != reg)
		return;
	if (access->base != SP || !access->is_64_bit) {
		if (access->is_load)
			clobber(out, reg);
	} else if (reg == FP) {
		jit_insn__add(out, access->is_load ? JIT_FP_LOAD : JIT_FP_SAVE, offset);
	} else {
		jit_insn__add(out, access->is_load ? JIT_RA_LOAD : JIT_RA_SAVE, offset);
	}
}

/* @mode is 1 to write the address back after the access, 3 before it. */
static void add_access(struct jit_insn *out, struct access *access, unsigned int mode, int32_t value)
{
	if (mode == 3)
		assign(out, access->base, access->base, value);
	access->offset = mode & 1 ? 0 : value;
	transfer(out, access, FP);
	transfer(out, access, LR);
	if (mode == 1)
		assign(out, access->base, access->base, value);
}

static void decode_memory(struct jit_insn *out, uint32_t word)
{
	bool is_vector = bits(word, 26, 1);
	unsigned int width = bits(word, 30, 2);
	struct access access = {
		.first = is_vector ? NO_REGISTER : bits(word, 0, 5),
		.second = NO_REGISTER,
		.base = bits(word, 5, 5),
		.is_load = bits(word, 22, 2),
		.is_64_bit = width == 3,
	};

	if ((word & 0x3a000000) == 0x28000000) {		/* a pair */
		int32_t scale = 4 << (is_vector ? width : width >> 1);

		access.second = is_vector ? NO_REGISTER : bits(word, 10, 5);
		access.is_load = bits(word, 22, 1);
		access.is_64_bit = width == 2;
		add_access(out, &access, bits(word, 23, 2), signed_bits(word, 15, 7) * scale);
	} else if ((word & 0x3b000000) == 0x39000000) {		/* a scaled offset */
		add_access(out, &access, 0, bits(word, 10, 12) << width);
	} else if ((word & 0x3b200000) == 0x38000000) {		/* an unscaled one */
		add_access(out, &access, bits(word, 10, 2), signed_bits(word, 12, 9));
	} else if ((word & 0xbe800000) == 0x0c800000) {		/* vectors, with write-back */
		clobber_or_sp(out, access.base);
	} else if (access.is_load || (word & 0x3b000000) == 0x18000000) {
		clobber(out, access.first);
	}
}

static void decode_immediate(struct jit_insn *out, uint32_t word)
{
	int32_t value = bits(word, 10, 12) << (bits(word, 22, 1) ? 12 : 0);
	unsigned int to = bits(word, 0, 5);

	if ((word & 0xbf800000) == 0x91000000)			/* add, sub */
		assign(out, to, bits(word, 5, 5), bits(word, 30, 1) ? -value : value);
	else if ((word & 0x1f800000) == 0x12000000 && bits(word, 29, 2) != 3)	/* and, orr, eor */
		clobber_or_sp(out, to);
	else
		clobber(out, to);
}

static void steer(struct jit_insn *out, enum jit_flow flow, int32_t words)
{
	out->flow = flow;
	out->target = (int64_t)words * 4;
	if (flow == JIT_FLOW_CALL)
		clobber(out, LR);
}

/* A branch whose distance, in words, is in @count bits from bit @low. */
struct direct_branch {
	uint32_t mask, value;
	enum jit_flow flow;
	unsigned int low, count;
};

static const struct direct_branch *direct_branch(uint32_t word)
{
	static const struct direct_branch kinds[] = {
		{ 0xfc000000, 0x14000000, JIT_FLOW_JUMP, 0, 26 },	/* b */
		{ 0xfc000000, 0x94000000, JIT_FLOW_CALL, 0, 26 },	/* bl */
		{ 0xff000000, 0x54000000, JIT_FLOW_BRANCH, 5, 19 },	/* b.cond */
		{ 0x7e000000, 0x34000000, JIT_FLOW_BRANCH, 5, 19 },	/* cbz */
		{ 0x7e000000, 0x36000000, JIT_FLOW_BRANCH, 5, 14 },	/* tbz */
	};

	for (size_t i = 0; i < JIT_COUNT(kinds); i++) {
		if ((word & kinds[i].mask) == kinds[i].value)
			return &kinds[i];
	}
	return NULL;
}

/* Instructions are little-endian whatever the data is. One that is cut short reads as 0. */
static uint32_t word_at(const uint8_t *code, uint32_t size, uint32_t offset)
{
	struct jit_cursor in = jit_cursor(code + offset, size - offset, !JIT_HOST_IS_LITTLE);

	return jit_cursor__u32(&in);
}

bool jit_arm64_find_branch(const uint8_t *code, uint32_t size, struct jit_branch *branch)
{
	for (uint32_t at = jit_round_up(branch->offset, 4); at < size; at += 4) {
		uint32_t word = word_at(code, size, at);
		const struct direct_branch *direct = direct_branch(word);

		if (direct) {
			int64_t words = signed_bits(word, direct->low, direct->count);

			*branch = (struct jit_branch){ at, 4, at + words * 4 };
			return true;
		}
	}
	return false;
}

void jit_arm64_aim_branch(uint8_t *code, const struct jit_branch *branch)
{
	uint32_t word = word_at(code, branch->offset + 4, branch->offset), field;
	const struct direct_branch *direct = direct_branch(word);
	int64_t distance = branch->target - branch->offset;

	if (!direct)
		return;
	field = ((1U << direct->count) - 1) << direct->low;
	word = (word & ~field) | ((uint32_t)(distance / 4) << direct->low & field);
	if ((int64_t)signed_bits(word, direct->low, direct->count) * 4 != distance)
		return;
	word = htole32(word);
	memcpy(code + branch->offset, &word, sizeof(word));
}

static void decode_branch(struct jit_insn *out, uint32_t word)
{
	const struct direct_branch *direct = direct_branch(word);

	if (direct)
		steer(out, direct->flow, signed_bits(word, direct->low, direct->count));
	else if (word == 0xd65f03c0 || (word & 0xfffffbff) == 0xd65f0bff)	/* ret, retaa */
		steer(out, JIT_FLOW_RETURN, 0);
	else if ((word & 0xfeff0000) == 0xd63f0000)		/* blr, blraa */
		steer(out, JIT_FLOW_CALL, 0);
	else if ((word & 0xffffff1f) == 0xd503231f)		/* paciasp, autiasp and their kin */
		jit_insn__add(out, JIT_RA_SIGN, !bits(word, 7, 1));
	else if (word >> 24 != 0xd5 && (word & 0xffe0001f) != 0xd4000001)	/* not system, svc */
		steer(out, JIT_FLOW_STOP, 0);
}

bool jit_arm64_decode(const uint8_t *code, uint32_t size, uint32_t offset, struct jit_insn *insn)
{
	uint32_t word = word_at(code, size, offset);

	insn->size = 4;
	if (!bits(word, 25, 4))					/* udf, and cut short */
		return false;
	if (bits(word, 26, 3) == 4)
		decode_immediate(insn, word);
	else if (bits(word, 26, 3) == 5)
		decode_branch(insn, word);
	else if ((word & 0x0a000000) == 0x08000000)
		decode_memory(insn, word);
	else if ((word & 0x3fe00000) == 0x0b200000 ||		/* add and sub, extended; addvl */
		 (word & 0xffa0f800) == 0x04205000)
		clobber_or_sp(insn, bits(word, 0, 5));
	else if (bits(word, 25, 3) == 5)
		clobber(insn, bits(word, 0, 5));
	return true;
}
