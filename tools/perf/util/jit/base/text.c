// SPDX-License-Identifier: GPL-2.0
#include "text.h"

size_t jit_utf8_size(struct jit_str text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text.data;
	uint32_t point;
	size_t size;

	if (!text.size || bytes[0] < 0x80)
		return text.size > 0;
	size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > text.size)
		return 0;
	point = bytes[0] & (0x7f >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	if (point < least[size] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
		return 0;
	return size;
}

/* The size of the character that starts @text if a terminal would only show it, else 0. */
static size_t printable_size(struct jit_str text)
{
	const uint8_t *bytes = (const uint8_t *)text.data;
	size_t size = jit_utf8_size(text);

	if (size == 1 && (bytes[0] < ' ' || bytes[0] == 0x7f))
		return 0;
	if (size == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0)
		return 0;
	return size;
}

void jit_buf__printable(struct jit_buf *out, struct jit_str text)
{
	while (text.size) {
		size_t size = printable_size(text);

		if (size)
			jit_buf__bytes(out, text.data, size);
		else
			jit_buf__printf(out, "\\x%02x", (uint8_t)text.data[size++]);
		text.data += size;
		text.size -= size;
	}
}
