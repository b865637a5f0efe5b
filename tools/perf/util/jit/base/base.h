/* SPDX-License-Identifier: GPL-2.0 */
/* Small things that every part of the engine uses. */
#ifndef JIT_BASE_BASE_H
#define JIT_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define JIT_HOST_IS_LITTLE (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#define JIT_COUNT(array) (sizeof(array) / sizeof(*(array)))
#define JIT_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* An index that refers to nothing. */
#define JIT_NONE UINT32_MAX
/* A time after every other. */
#define JIT_NEVER UINT64_MAX

static inline uint64_t jit_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t jit_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* Sums and differences that stop at the ends of the range. */
static inline uint64_t jit_add_capped(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t jit_sub_capped(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* @unit is a power of two. */
static inline uint64_t jit_round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) & ~(unit - 1);
}

/* Text that someone else owns. It is often part of a mapped file, so no NUL need follow. */
struct jit_str {
	const char *data;
	size_t size;
};

static inline struct jit_str jit_str(const char *text)
{
	return (struct jit_str){ text, strlen(text) };
}

static inline bool jit_str__equal(struct jit_str a, struct jit_str b)
{
	return a.size == b.size && (!a.size || a.data == b.data || !memcmp(a.data, b.data, a.size));
}

static inline bool jit_str__starts(struct jit_str text, const char *prefix)
{
	size_t size = strlen(prefix);

	return text.size >= size && !memcmp(text.data, prefix, size);
}

/* @text without its first @count bytes, which it must have. */
static inline struct jit_str jit_str__after(struct jit_str text, size_t count)
{
	return (struct jit_str){ text.data + count, text.size - count };
}

/* If @text starts with @prefix, takes that off. */
static inline bool jit_str__take(struct jit_str *text, const char *prefix)
{
	if (!jit_str__starts(*text, prefix))
		return false;
	*text = jit_str__after(*text, strlen(prefix));
	return true;
}

static inline bool jit_str__ends(struct jit_str text, const char *suffix)
{
	size_t size = strlen(suffix);

	return text.size >= size && !memcmp(text.data + text.size - size, suffix, size);
}

#endif /* JIT_BASE_BASE_H */
