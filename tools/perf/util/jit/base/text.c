// SPDX-License-Identifier: GPL-2.0
#include "text.h"

#include <iconv.h>

#define MAX_UTF8_SIZE 4
#define LAST_CODE_POINT 0x10ffff

size_t jit_utf8_size(struct jit_str text)
{
	static iconv_t decoder = (iconv_t)-1;
	size_t left = jit_min(text.size, MAX_UTF8_SIZE), room = sizeof(wchar_t);
	wchar_t point = 0;
	char *in = (char *)text.data, *out = (char *)&point;

	if (!text.size)
		return 0;
	if ((uint8_t)*in < 0x80)
		return 1;
	if (decoder == (iconv_t)-1)
		decoder = iconv_open("WCHAR_T", "UTF-8");
	/* There is room for one character, so the decoder stops after it, or before a bad one. */
	iconv(decoder, &in, &left, &out, &room);
	return point <= LAST_CODE_POINT ? in - text.data : 0;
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
			jit_buf__printf(out, "\\x%02x", (uint8_t)*text.data);
		text = jit_str__after(text, jit_max(size, 1));
	}
}

void jit_buf__utf8(struct jit_buf *out, uint32_t character)
{
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	jit_buf__u8(out, more ? 0xff80 >> more | character >> 6 * more : character);
	while (more--)
		jit_buf__u8(out, 0x80 | (character >> 6 * more & 0x3f));
}
