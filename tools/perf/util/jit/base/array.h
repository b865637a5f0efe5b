/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays; all zeros is an empty one. Their indices fit 32 bits and are never JIT_NONE. */
#ifndef JIT_BASE_ARRAY_H
#define JIT_BASE_ARRAY_H

#include <errno.h>
#include <stdlib.h>

#include "base.h"

#define JIT_ARRAY(type) struct { __typeof__(type) *at; uint32_t count, capacity; }

/* Makes room for @wanted items behind the pointer at @items. */
bool jit_array__grow(void *items, uint32_t *capacity, uint64_t wanted, size_t item_size);

/* Evaluates to whether there is room for @more items. Pointers into the array go stale. */
#define jit_array__reserve(array, more)							\
	((array)->count + (uint64_t)(more) <= (array)->capacity ||			\
	 jit_array__grow(&(array)->at, &(array)->capacity, (array)->count + (uint64_t)(more), \
			 sizeof(*(array)->at)))

/* Appends an item for the caller to fill. Evaluates to its address, or NULL. */
#define jit_array__add(array) (jit_array__reserve(array, 1) ? &(array)->at[(array)->count++] : NULL)

/* Appends a copy of @item. Evaluates to 0 or -ENOMEM. */
#define jit_array__push(array, item) \
	(jit_array__reserve(array, 1) ? ((array)->at[(array)->count++] = (item), 0) : -ENOMEM)

#define jit_array__free(array) (free((array)->at), memset(array, 0, sizeof(*(array))))

#define jit_array__for_each(item, array)						\
	for (__auto_type item = (array)->at;						\
	     item && item < (array)->at + (array)->count; item++)

/*
 * Sorts items by the uint64_t at @key_offset in each, in linear time. Equal ones keep their order,
 * so sort by the minor key first. Returns 0 or -ENOMEM.
 */
int jit_sort(void *items, size_t count, size_t item_size, size_t key_offset);

/* The offset of @key in the items of @array. A key of other than 64 bits does not compile. */
#define jit_array__key_offset(array, key) ({						\
	_Static_assert(sizeof((array)->at->key) == sizeof(uint64_t), "a key has 64 bits");	\
	offsetof(__typeof__(*(array)->at), key);					\
})

#define jit_array__sort(array, key)							\
	jit_sort((array)->at, (array)->count, sizeof(*(array)->at),			\
		 jit_array__key_offset(array, key))

/* How many of the sorted items have a key of at most @key. */
static inline size_t jit_count_up_to(const void *items, size_t count, size_t item_size,
				     size_t key_offset, uint64_t key)
{
	size_t low = 0;

	while (count) {
		const char *item = (const char *)items + (low + count / 2) * item_size;
		uint64_t found;

		memcpy(&found, item + key_offset, sizeof(found));
		low += found <= key ? count - count / 2 : 0;
		count /= 2;
	}
	return low;
}

#define jit_array__count_up_to(array, key, value)					\
	jit_count_up_to((array)->at, (array)->count, sizeof(*(array)->at),		\
			jit_array__key_offset(array, key), value)

#endif /* JIT_BASE_ARRAY_H */
