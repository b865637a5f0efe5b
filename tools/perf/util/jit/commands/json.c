// SPDX-License-Identifier: GPL-2.0
#include "json.h"

#include "../base/diag.h"

#define REPLACEMENT_CHARACTER 0xfffd

/* @bytes holds one valid UTF-8 character of @size bytes. */
static uint32_t decode(const uint8_t *bytes, size_t size)
{
	uint32_t character = size == 1 ? bytes[0] : bytes[0] & (0x7f >> size);

	for (size_t i = 1; i < size; i++)
		character = character << 6 | (bytes[i] & 0x3f);
	return character;
}

static bool needs_number(uint32_t character)
{
	return character < ' ' || (character >= 0x7f && character <= 0x9f) || character == '<' ||
	       character == 0x2028 || character == 0x2029 || character == REPLACEMENT_CHARACTER;
}

void jit_buf__json_string(struct jit_buf *out, struct jit_str text)
{
	jit_buf__u8(out, '"');
	while (text.size) {
		size_t size = jit_utf8_size(text);
		uint32_t character = REPLACEMENT_CHARACTER;

		if (size)
			character = decode((const uint8_t *)text.data, size);
		else
			size = 1;

		if (character == '"' || character == '\\')
			jit_buf__u8(out, '\\');
		if (needs_number(character))
			jit_buf__printf(out, "\\u%04x", character);
		else
			jit_buf__bytes(out, text.data, size);
		text.data += size;
		text.size -= size;
	}
	jit_buf__u8(out, '"');
}
