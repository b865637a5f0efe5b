// SPDX-License-Identifier: GPL-2.0
/* x86-64's calls and jumps with a distance of 32 bits, which counts from the instruction's end. */
#include <endian.h>

#include "jit-insn.h"

#define CALL		0xe8
#define JMP		0xe9
#define ESCAPE		0x0f
#define FIRST_JCC	0x80

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

static uint64_t has_zero_byte(uint64_t word)
{
	return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

/* Whether a branch could start in the first 8 of these 9 bytes. */
static bool may_have_branch(const uint8_t *code)
{
	uint64_t first, second;

	memcpy(&first, code, sizeof(first));
	memcpy(&second, code + 1, sizeof(second));
	return has_zero_byte((first & EACH_BYTE(0xfe)) ^ EACH_BYTE(CALL)) |
	       has_zero_byte((first ^ EACH_BYTE(ESCAPE)) |
			     ((second & EACH_BYTE(0xf0)) ^ EACH_BYTE(FIRST_JCC)));
}

bool jit_x86_find_branch(const uint8_t *code, uint32_t size, struct jit_branch *branch)
{
	uint32_t at = branch->offset;

	while (at + sizeof(uint64_t) < size && !may_have_branch(code + at))
		at += sizeof(uint64_t);
	for (; at + 1 + sizeof(uint32_t) <= size; at++) {
		uint32_t end = at + 1 + sizeof(uint32_t), distance;

		if (code[at] != CALL && code[at] != JMP) {
			if (code[at] != ESCAPE || (code[at + 1] & 0xf0) != FIRST_JCC || end == size)
				continue;
			end++;
		}
		memcpy(&distance, code + end - sizeof(distance), sizeof(distance));
		*branch = (struct jit_branch){ at, end - at, (int64_t)end + (int32_t)le32toh(distance) };
		return true;
	}
	return false;
}

void jit_x86_aim_branch(uint8_t *code, const struct jit_branch *branch)
{
	uint32_t end = branch->offset + branch->size, distance = htole32(branch->target - end);

	if (branch->target - end == (int32_t)(branch->target - end))
		memcpy(code + end - sizeof(distance), &distance, sizeof(distance));
}
