// SPDX-License-Identifier: GPL-2.0
#include "buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool jit_buf__grow(struct jit_buf *out, size_t more)
{
	size_t capacity = 2 * out->size + more + 256;
	uint8_t *data = NULL;

	if (!out->failed && more < SIZE_MAX / 4 && out->size < SIZE_MAX / 4)
		data = realloc(out->data, capacity);
	if (!data) {
		/* With no room left, every later write comes here and is ignored. */
		out->capacity = out->size;
		out->failed = true;
		return false;
	}
	out->data = data;
	out->capacity = capacity;
	return true;
}

void jit_buf__free(struct jit_buf *out)
{
	free(out->data);
	*out = (struct jit_buf){ .swap = out->swap };
}

void jit_buf__address(struct jit_buf *out, uint64_t value, unsigned int size)
{
	if (size == sizeof(uint32_t))
		jit_buf__u32(out, value);
	else
		jit_buf__u64(out, value);
}

void jit_buf__sleb(struct jit_buf *out, int64_t value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		jit_buf__u8(out, value | 0x80);
	jit_buf__u8(out, value & 0x7f);
}

void jit_buf__string(struct jit_buf *out, struct jit_str text)
{
	jit_buf__bytes(out, text.data, text.size);
	jit_buf__u8(out, 0);
}

void jit_buf__printf(struct jit_buf *out, const char *format, ...)
{
	va_list args;
	char *room;
	int size;

	va_start(args, format);
	size = vsnprintf(NULL, 0, format, args);
	va_end(args);
	room = (char *)jit_buf__extend(out, size < 0 ? SIZE_MAX : (size_t)size + 1);
	if (!room)
		return;
	va_start(args, format);
	vsnprintf(room, (size_t)size + 1, format, args);
	va_end(args);
	out->size--;
}

void jit_buf__zeros(struct jit_buf *out, size_t count)
{
	uint8_t *room = jit_buf__extend(out, count);

	if (room)
		memset(room, 0, count);
}

void jit_buf__align(struct jit_buf *out, size_t unit)
{
	jit_buf__zeros(out, -out->size & (unit - 1));
}

static void overwrite(struct jit_buf *out, size_t at, const void *value, size_t size)
{
	if (!out->failed)
		memcpy(out->data + at, value, size);
}

void jit_buf__set_u16(struct jit_buf *out, size_t at, uint16_t value)
{
	value = out->swap ? __builtin_bswap16(value) : value;
	overwrite(out, at, &value, sizeof(value));
}

void jit_buf__set_u32(struct jit_buf *out, size_t at, uint32_t value)
{
	value = out->swap ? __builtin_bswap32(value) : value;
	overwrite(out, at, &value, sizeof(value));
}

void jit_buf__set_u64(struct jit_buf *out, size_t at, uint64_t value)
{
	value = out->swap ? __builtin_bswap64(value) : value;
	overwrite(out, at, &value, sizeof(value));
}
