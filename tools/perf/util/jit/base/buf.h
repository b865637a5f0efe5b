/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A growing byte buffer; all zeros is an empty one. After a failed allocation it ignores writes
 * and keeps @failed set, so a writer checks once, at the end.
 */
#ifndef JIT_BASE_BUF_H
#define JIT_BASE_BUF_H

#include "base.h"

struct jit_buf {
	uint8_t *data;
	size_t size, capacity;
	bool swap;	/* write numbers in the order that is not the host's */
	bool failed;
};

bool jit_buf__grow(struct jit_buf *out, size_t more);
void jit_buf__free(struct jit_buf *out);

/* Appends @size bytes for the caller to fill. Returns them, or NULL. */
static inline uint8_t *jit_buf__extend(struct jit_buf *out, size_t size)
{
	if (size >= out->capacity - out->size && !jit_buf__grow(out, size))
		return NULL;
	out->size += size;
	return out->data + out->size - size;
}

static inline void jit_buf__bytes(struct jit_buf *out, const void *bytes, size_t size)
{
	uint8_t *room = jit_buf__extend(out, size);

	if (room && size)
		memcpy(room, bytes, size);
}

static inline void jit_buf__u8(struct jit_buf *out, uint8_t value)
{
	jit_buf__bytes(out, &value, sizeof(value));
}

static inline void jit_buf__u16(struct jit_buf *out, uint16_t value)
{
	value = out->swap ? __builtin_bswap16(value) : value;
	jit_buf__bytes(out, &value, sizeof(value));
}

static inline void jit_buf__u32(struct jit_buf *out, uint32_t value)
{
	value = out->swap ? __builtin_bswap32(value) : value;
	jit_buf__bytes(out, &value, sizeof(value));
}

static inline void jit_buf__u64(struct jit_buf *out, uint64_t value)
{
	value = out->swap ? __builtin_bswap64(value) : value;
	jit_buf__bytes(out, &value, sizeof(value));
}

static inline void jit_buf__uleb(struct jit_buf *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		jit_buf__u8(out, value | 0x80);
	jit_buf__u8(out, value);
}

/* An address of @size bytes: 4 or 8. */
void jit_buf__address(struct jit_buf *out, uint64_t value, unsigned int size);
void jit_buf__sleb(struct jit_buf *out, int64_t value);
/* The text and a NUL. */
void jit_buf__string(struct jit_buf *out, struct jit_str text);
/* Formatted text. A NUL follows it but is not counted, so @data can be used as a C string. */
void jit_buf__printf(struct jit_buf *out, const char *format, ...) JIT_PRINTF(2, 3);
void jit_buf__zeros(struct jit_buf *out, size_t count);
/* Zeros up to a multiple of @unit, a power of two. */
void jit_buf__align(struct jit_buf *out, size_t unit);

/* These overwrite a number that was appended at offset @at. */
void jit_buf__set_u16(struct jit_buf *out, size_t at, uint16_t value);
void jit_buf__set_u32(struct jit_buf *out, size_t at, uint32_t value);
void jit_buf__set_u64(struct jit_buf *out, size_t at, uint64_t value);

#endif /* JIT_BASE_BUF_H */
