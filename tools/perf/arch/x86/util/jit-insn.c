// SPDX-License-Identifier: GPL-2.0
/* The encoding of x86-64 instructions: enough to step from one to the next. */
#include "../../../util/jit/base/cursor.h"
#include "jit-insn.h"

#define MAX_INSN_SIZE	15

#define REX_B		1
#define REX_X		2
#define REX_R		4
#define REX_W		8

/*
 * What follows each opcode:
 *   .  nothing             b  8 bits              w  16 bits       d  32 bits
 *   z  16 or 32 bits       v  16, 32 or 64 bits   a  an address    e  24 bits
 *   m  ModRM               B  ModRM and b         Z  ModRM and z
 *   t  ModRM, and b for TEST                      T  ModRM, and z for TEST
 *   p  it is a prefix      -  it is invalid, or an escape
 */
static const char one_byte_forms[] =
	"mmmmbz--mmmmbz--" "mmmmbz--mmmmbz--" "mmmmbzp-mmmmbzp-" "mmmmbzp-mmmmbzp-"
	"pppppppppppppppp" "................" "---mppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZ-Bmmmmmmmmmmmm" "..........-....." "aaaa....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.--BZe.w..b-." "mmmm---.mmmmmmmm" "bbbbbbbbdd-b...." "p.pp..tT......mm";

static const char two_byte_forms[] =
	"mmmm-.....-.-m.B" "mmmmmmmmmmmmmmmm" "mmmm----mmmmmmmm" "......-.--------"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
	"dddddddddddddddd" "mmmmmmmmmmmmmmmm" "...mBm--...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";

static int64_t read_signed(struct jit_cursor *in, unsigned int size)
{
	switch (size) {
	case 1:
		return (int8_t)jit_cursor__u8(in);
	case 2:
		return (int16_t)jit_cursor__u16(in);
	case 4:
		return (int32_t)jit_cursor__u32(in);
	default:
		jit_cursor__take(in, size);
		return 0;
	}
}

/* VEX and EVEX hold the bits of REX, mostly inverted, and the opcode map. */
static void read_vex(struct jit_x86_insn *insn, struct jit_cursor *in)
{
	uint8_t escape = insn->opcode, first = jit_cursor__u8(in);

	insn->is_vex = true;
	if (escape == 0xc5) {
		insn->map = JIT_X86_0F;
		insn->rex = first & 0x80 ? 0 : REX_R;
	} else {
		uint8_t second = jit_cursor__u8(in);

		insn->map = first & (escape == 0x62 ? 7 : 31);
		insn->rex = ((first >> 5) ^ 7) | (second & 0x80 ? REX_W : 0);
	}
	if (escape == 0x62)
		jit_cursor__u8(in);
	insn->opcode = jit_cursor__u8(in);
}

/* Returns the opcode's form. */
static char read_opcode(struct jit_x86_insn *insn, struct jit_cursor *in)
{
	if (insn->opcode == 0xc4 || insn->opcode == 0xc5 || insn->opcode == 0x62) {
		read_vex(insn, in);
	} else if (insn->opcode == 0x0f) {
		insn->map = JIT_X86_0F;
		insn->opcode = jit_cursor__u8(in);
		if (insn->opcode == 0x38 || insn->opcode == 0x3a) {
			insn->map = insn->opcode == 0x38 ? JIT_X86_0F38 : JIT_X86_0F3A;
			insn->opcode = jit_cursor__u8(in);
		}
	} else {
		return one_byte_forms[insn->opcode];
	}
	if (insn->map == JIT_X86_0F)
		return two_byte_forms[insn->opcode];
	if (insn->map == JIT_X86_0F38)
		return 'm';
	return insn->map == JIT_X86_0F3A ? 'B' : '-';
}

static void read_modrm(struct jit_x86_insn *insn, struct jit_cursor *in)
{
	uint8_t modrm = jit_cursor__u8(in);
	int mod = modrm >> 6, rm = modrm & 7, high = insn->rex & REX_B ? 8 : 0;

	insn->has_modrm = true;
	insn->reg = (modrm >> 3 & 7) | (insn->rex & REX_R ? 8 : 0);
	if (mod == 3) {
		insn->rm = rm | high;
		return;
	}
	if (rm == 4) {
		uint8_t sib = jit_cursor__u8(in);

		insn->has_index = (sib >> 3 & 7) != 4 || (insn->rex & REX_X);
		rm = sib & 7;
	}
	if (mod == 0 && rm == 5) {
		jit_cursor__take(in, 4);
		return;
	}
	insn->base = rm | high;
	insn->displacement = read_signed(in, mod == 2 ? 4 : mod);
}

static unsigned int immediate_size(const struct jit_x86_insn *insn, char form, bool short_address)
{
	unsigned int z = insn->is_16_bit ? 2 : 4;
	bool is_test = (insn->reg & 7) < 2;

	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return z;
	case 'v':
		return insn->is_wide ? 8 : z;
	case 'a':
		return short_address ? 4 : 8;
	case 't':
		return is_test;
	case 'T':
		return is_test ? z : 0;
	default:
		return 0;
	}
}

bool jit_x86_insn__parse(struct jit_x86_insn *insn, const uint8_t *code, uint32_t size)
{
	struct jit_cursor in = jit_cursor(code, jit_min(size, MAX_INSN_SIZE), !JIT_HOST_IS_LITTLE);
	bool short_address = false;
	char form;

	*insn = (struct jit_x86_insn){ .rm = JIT_NO_REG, .base = JIT_NO_REG };
	for (;;) {
		insn->opcode = jit_cursor__u8(&in);
		if (one_byte_forms[insn->opcode] != 'p')
			break;
		insn->rex = insn->opcode >> 4 == 4 ? insn->opcode : 0;
		insn->is_16_bit |= insn->opcode == 0x66;
		short_address |= insn->opcode == 0x67;
	}
	form = read_opcode(insn, &in);
	insn->is_wide = insn->rex & REX_W;
	insn->is_16_bit &= !insn->is_wide;
	if (strchr("mBZtT", form))
		read_modrm(insn, &in);
	else
		insn->reg = (insn->opcode & 7) | (insn->rex & REX_B ? 8 : 0);
	insn->immediate = read_signed(&in, immediate_size(insn, form, short_address));
	insn->size = in.at - code;
	return form != '-' && jit_cursor__ok(&in);
}
