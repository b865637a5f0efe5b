// SPDX-License-Identifier: GPL-2.0
#include "array.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)
#define FEW_ITEMS 32

struct rank {
	uint64_t key;
	size_t index;
};

bool jit_array__grow(void *items, uint32_t *capacity, uint64_t wanted, size_t item_size)
{
	uint64_t count = jit_max(wanted, (uint64_t)*capacity + *capacity / 2 + 4);
	void *old, *grown;

	if (count >= JIT_NONE)
		return false;
	memcpy(&old, items, sizeof(old));
	grown = reallocarray(old, count, item_size);
	if (!grown)
		return false;
	memcpy(items, &grown, sizeof(grown));
	*capacity = count;
	return true;
}

static uint64_t key_of(const char *keys, size_t index, size_t item_size)
{
	uint64_t key;

	memcpy(&key, keys + index * item_size, sizeof(key));
	return key;
}

static void sort_by_insertion(struct rank *ranks, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct rank moved = ranks[i];
		size_t to = i;

		for (; to && ranks[to - 1].key > moved.key; to--)
			ranks[to] = ranks[to - 1];
		ranks[to] = moved;
	}
}

/* Only digits with a bit in @varying take a pass. Returns the array that holds the result. */
static struct rank *sort_by_digits(struct rank *from, struct rank *to, size_t count,
				   uint64_t varying)
{
	while (varying) {
		unsigned int shift = __builtin_ctzll(varying);
		size_t next[DIGITS + 1] = { 0 };
		struct rank *spare = from;

		for (size_t i = 0; i < count; i++)
			next[(from[i].key >> shift) % DIGITS + 1]++;
		for (size_t digit = 1; digit < DIGITS; digit++)
			next[digit] += next[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
		from = to;
		to = spare;
		varying &= ~((uint64_t)(DIGITS - 1) << shift);
	}
	return from;
}

/* Moves the items round each cycle of the permutation, so they need no second array. */
static void permute(char *items, size_t count, size_t size, struct rank *ranks, void *held)
{
	for (size_t first = 0; first < count; first++) {
		size_t to = first;

		if (ranks[first].index == first)
			continue;
		memcpy(held, items + first * size, size);
		while (ranks[to].index != first) {
			size_t from = ranks[to].index;

			memcpy(items + to * size, items + from * size, size);
			ranks[to].index = to;
			to = from;
		}
		memcpy(items + to * size, held, size);
		ranks[to].index = to;
	}
}

int jit_sort(void *items, size_t count, size_t item_size, size_t key_offset)
{
	struct rank *ranks, *sorted;
	uint64_t varying = 0;
	const char *keys;
	size_t i = 1;

	if (count < 2)
		return 0;
	keys = (char *)items + key_offset;
	while (i < count && key_of(keys, i - 1, item_size) <= key_of(keys, i, item_size))
		i++;
	if (i == count)
		return 0;

	ranks = calloc(2 * count + item_size / sizeof(*ranks) + 1, sizeof(*ranks));
	if (!ranks)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		ranks[i] = (struct rank){ key_of(keys, i, item_size), i };
		varying |= ranks[i].key ^ ranks[0].key;
	}
	sorted = ranks;
	if (count <= FEW_ITEMS)
		sort_by_insertion(ranks, count);
	else
		sorted = sort_by_digits(ranks, ranks + count, count, varying);
	permute(items, count, item_size, sorted, ranks + 2 * count);
	free(ranks);
	return 0;
}
