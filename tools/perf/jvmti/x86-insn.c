// SPDX-License-Identifier: GPL-2.0
#include "x86-insn.h"

/* More than prefixes, opcode, address and immediate can take together. */
#define READ_AHEAD 32
#define MOST_PREFIXES 8

/*
 * What follows each opcode.
 *   .  nothing       m  ModRM              b  imm8        B  ModRM, imm8     w  imm16
 *   z  imm16/32      Z  ModRM, imm16/32    d  rel32       q  imm16/32/64     a  an address
 *   t  ModRM, and an immediate for TEST    p  (a prefix)  e  (an escape)     x  (invalid)
 */
static const char one_byte[] =
	"mmmmbzxxmmmmbzxe" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
	"xxxxxxxxxxxxxxxx" "................" "xxemppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZxBmmmmmmmmmmmm" "..........x....." "aaaa....bz......" "bbbbbbbbqqqqqqqq"
	"BBw.eeBZx.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbddxb...." "p.pp..tt......mm";
static const char after_0f[] =
	"mmmmx.....x.xm.x" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.exexxxxx"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
	"dddddddddddddddd" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";

#define REX2 0xd5
#define REX_W 8
#define REX_R 4
#define REX_X 2
#define REX_B 1

static int32_t signed_at(const uint8_t *at, size_t size)
{
	if (size == 4)
		return (int32_t)(at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24);
	return size == 1 && at[0] >= 0x80 ? at[0] - 0x100 : size == 1 ? at[0] : 0;
}

/* The number of a register, of which REX and REX2 hold the fourth and fifth bit. */
static int extended(int low, unsigned int rex, unsigned int bit)
{
	return (low & 7) | (rex & bit ? 8 : 0) | (rex & bit << 4 ? 16 : 0);
}

static const uint8_t *read_operands(struct jit_insn *insn, const uint8_t *at, unsigned int rex)
{
	int modrm = *at++, mode = modrm >> 6, base = modrm & 7;
	size_t size = mode == 1 ? 1 : mode == 2 ? 4 : 0;
	bool plain = true;

	insn->reg = extended(modrm >> 3, rex, REX_R);
	insn->memory = mode != 3;
	if (insn->memory && base == JIT_RSP) {
		plain = extended(*at >> 3, rex, REX_X) == JIT_RSP;
		base = *at++ & 7;
	}
	if (mode == 0 && base == JIT_RBP) {
		plain = false;
		size = 4;
	}
	insn->base = plain ? extended(base, rex, REX_B) : JIT_NO_REG;
	insn->displacement = signed_at(at, size);
	return at + size;
}

/* Steps over the rest of an opcode that began with 0F, VEX or EVEX. Returns its shape. */
static char read_escaped(struct jit_insn *insn, const uint8_t **at)
{
	int escape = insn->opcode, map = 1, opcode;

	if (escape == 0x0f) {
		opcode = *(*at)++;
		insn->opcode = JIT_INSN_0F | opcode;
		if (after_0f[opcode] != 'e')
			return after_0f[opcode];
		map = opcode == 0x38 ? 2 : 3;
	} else {
		if (escape != 0xc5)
			map = **at & 7;
		*at += escape == 0xc5 ? 1 : escape == 0xc4 ? 2 : 3;
	}
	opcode = *(*at)++;
	insn->opcode = JIT_INSN_OTHER;
	if (map == 1)
		return after_0f[opcode];
	/* Map 4 holds APX's forms of the one-byte instructions. */
	if (map == 4 && strchr("BZt", one_byte[opcode]))
		return one_byte[opcode];
	return map == 3 ? 'B' : 'm';
}

static size_t decode(struct jit_insn *insn, const uint8_t *code)
{
	const uint8_t *at = code;
	size_t operand_size = 4, size = 0;
	unsigned int rex = 0;
	int opcode;
	char shape;

	for (; one_byte[*at] == 'p' && at < code + MOST_PREFIXES; at++)
		operand_size = *at == 0x66 ? 2 : operand_size;
	if (*at == REX2) {
		rex = at[1];
		at += 2;
	} else if ((*at & 0xf0) == 0x40) {
		rex = *at++ & 0x0f;
	}
	opcode = rex & 0x80 ? 0x0f : *at++;
	*insn = (struct jit_insn){
		.opcode = opcode, .wide = rex & REX_W,
		.reg = extended(opcode, rex, REX_B), .base = JIT_NO_REG,
	};
	operand_size = insn->wide ? 4 : operand_size;
	shape = one_byte[opcode];
	if (shape == 'e')
		shape = read_escaped(insn, &at);

	switch (shape) {
	case '.':
		return at - code;
	case 'm':
		return read_operands(insn, at, rex) - code;
	case 'B':
	case 'Z':
		at = read_operands(insn, at, rex);
		size = shape == 'B' ? 1 : operand_size;
		break;
	case 't':
		at = read_operands(insn, at, rex);
		size = insn->reg & 6 ? 0 : opcode == 0xf6 ? 1 : operand_size;
		break;
	case 'b':
	case 'w':
		size = shape == 'b' ? 1 : 2;
		break;
	case 'd':
	case 'a':
		size = shape == 'd' ? 4 : 8;
		break;
	case 'z':
	case 'q':
		size = shape == 'q' && insn->wide ? 8 : operand_size;
		break;
	default:
		return 0;
	}
	insn->immediate = signed_at(at, size);
	return at + size - code;
}

size_t jit_insn__decode(struct jit_insn *insn, const uint8_t *code, size_t left)
{
	uint8_t padded[READ_AHEAD];
	size_t size;

	if (left < READ_AHEAD) {
		memset(padded, 0, sizeof(padded));
		code = memcpy(padded, code, left);
	}
	size = decode(insn, code);
	return size <= left ? size : 0;
}
