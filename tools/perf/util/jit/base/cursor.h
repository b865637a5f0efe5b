/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every read of untrusted bytes goes through a cursor. Reading past the end gives zeros and sets
 * an error that stays, so a parser checks once, after its last field.
 */
#ifndef JIT_BASE_CURSOR_H
#define JIT_BASE_CURSOR_H

#include "base.h"

struct jit_cursor {
	const uint8_t *at, *end;
	bool swap;	/* the bytes are not in the host's order */
	bool failed;
};

static inline struct jit_cursor jit_cursor(const void *data, size_t size, bool swap)
{
	const uint8_t *at = data ? data : (const void *)"";

	return (struct jit_cursor){ .at = at, .end = at + (data ? size : 0), .swap = swap };
}

static inline bool jit_cursor__ok(const struct jit_cursor *in)
{
	return !in->failed;
}

static inline size_t jit_cursor__left(const struct jit_cursor *in)
{
	return in->end - in->at;
}

static inline void jit_cursor__fail(struct jit_cursor *in)
{
	in->at = in->end;
	in->failed = true;
}

/*
 * A walk from record to record waits for memory at each step, unless it is fetched ahead. Fetches
 * as much as the last step, of @size bytes, has passed.
 */
static inline void jit_cursor__prefetch(const struct jit_cursor *in, size_t size)
{
	const size_t distance = 2048, line = 64, most = 512;

	for (size_t at = 0; at <= jit_min(size, most); at += line)
		__builtin_prefetch((const void *)((uintptr_t)in->at + distance + at));
}

/* Steps over @size bytes. Returns where they start, or NULL. */
static inline const uint8_t *jit_cursor__take(struct jit_cursor *in, uint64_t size)
{
	const uint8_t *start = in->at;

	if (__builtin_expect(size > jit_cursor__left(in), 0)) {
		jit_cursor__fail(in);
		return NULL;
	}
	in->at += size;
	return start;
}

/* Steps over @count items of @size bytes, and returns a cursor on just those. */
static inline struct jit_cursor jit_cursor__items(struct jit_cursor *in, uint64_t count,
						  uint64_t size)
{
	struct jit_cursor part = *in;
	uint64_t total;

	if (__builtin_mul_overflow(count, size, &total))
		total = UINT64_MAX;
	if (!jit_cursor__take(in, total))
		return *in;
	part.end = in->at;
	return part;
}

static inline void jit_cursor__copy(struct jit_cursor *in, void *out, size_t size)
{
	const uint8_t *bytes = jit_cursor__take(in, size);

	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

static inline uint8_t jit_cursor__u8(struct jit_cursor *in)
{
	const uint8_t *byte = jit_cursor__take(in, 1);

	return byte ? *byte : 0;
}

static inline uint16_t jit_cursor__u16(struct jit_cursor *in)
{
	uint16_t value;

	jit_cursor__copy(in, &value, sizeof(value));
	return in->swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t jit_cursor__u32(struct jit_cursor *in)
{
	uint32_t value;

	jit_cursor__copy(in, &value, sizeof(value));
	return in->swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t jit_cursor__u64(struct jit_cursor *in)
{
	uint64_t value;

	jit_cursor__copy(in, &value, sizeof(value));
	return in->swap ? __builtin_bswap64(value) : value;
}

static inline uint64_t jit_cursor__leb(struct jit_cursor *in, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0;
	uint8_t byte;

	do {
		if (shift >= 64) {
			jit_cursor__fail(in);
			return 0;
		}
		byte = jit_cursor__u8(in);
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && shift < 64 && (byte & 0x40))
		value |= UINT64_MAX << shift;
	return value;
}

static inline uint64_t jit_cursor__uleb(struct jit_cursor *in)
{
	return jit_cursor__leb(in, false);
}

static inline int64_t jit_cursor__sleb(struct jit_cursor *in)
{
	return (int64_t)jit_cursor__leb(in, true);
}

/* Reads text up to a NUL, and steps over that too. */
static inline struct jit_str jit_cursor__string(struct jit_cursor *in)
{
	const uint8_t *start = in->at;
	const uint8_t *nul = start ? memchr(start, 0, jit_cursor__left(in)) : NULL;

	if (!nul) {
		jit_cursor__fail(in);
		return jit_str("");
	}
	in->at = nul + 1;
	return (struct jit_str){ (const char *)start, nul - start };
}

#endif /* JIT_BASE_CURSOR_H */
