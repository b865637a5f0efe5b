// SPDX-License-Identifier: MIT OR GPL-2.0
/* The record of inlined calls. */
#include <errno.h>
#include <stdlib.h>

#include "records.h"

#define RECENT_BITS	6
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/* Each distinct string once, in the order of first use. */
struct strings {
	const char **list;
	uint32_t *slots;	/* an index in @list plus one, or 0 */
	size_t count, mask;
	uint64_t size;
	struct recent {
		const char *text;
		int32_t index;
	} recent[1 << RECENT_BITS];
};

static int32_t intern_text(struct strings *strings, const char *text)
{
	size_t length = strlen(text), i;
	uint64_t hash = length, word;

	for (i = 0; i + sizeof(word) <= length; i += sizeof(word)) {
		memcpy(&word, text + i, sizeof(word));
		hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
	}
	for (; i < length; i++)
		hash = hash * 131 + (unsigned char)text[i];
	for (i = (hash ^ hash >> 32) & strings->mask; strings->slots[i];
	     i = (i + 1) & strings->mask)
		if (!strcmp(strings->list[strings->slots[i] - 1], text))
			return strings->slots[i] - 1;
	strings->list[strings->count++] = text;
	strings->slots[i] = strings->count;
	strings->size += length + 1;
	return strings->count - 1;
}

/* Callers mostly pass one pointer for each name, so the text need not be read again. */
static int32_t intern(struct strings *strings, const char *text)
{
	struct recent *seen = &strings->recent[(uintptr_t)text * GOLDEN_RATIO >> (64 - RECENT_BITS)];

	if (seen->text != text)
		*seen = (struct recent){ text, intern_text(strings, text) };
	return seen->index;
}

static int check(const struct jitdump_code *code)
{
	if (!code->ranges || (code->nr_positions && !code->positions))
		return -EINVAL;
	if (code->nr_ranges > WIRE_MAX_SIZE / sizeof(struct jitdump_range) ||
	    code->nr_positions > WIRE_MAX_SIZE / sizeof(struct wire_position))
		return -E2BIG;
	for (size_t i = 0; i < code->nr_ranges; i++) {
		const struct jitdump_range *range = &code->ranges[i];

		if (range->offset > code->size || (i && range->offset < range[-1].offset) ||
		    (range->position >= code->nr_positions &&
		     range->position != JITDUMP_NO_POSITION))
			return -EINVAL;
	}
	for (size_t i = 0; i < code->nr_positions; i++) {
		const struct jitdump_position *position = &code->positions[i];

		if (!position->function || position->caller < JITDUMP_NO_CALLER ||
		    position->caller >= (int32_t)i)
			return -EINVAL;
	}
	return 0;
}

static char *put_positions(char *out, const struct jitdump_code *code, struct strings *strings)
{
	for (size_t i = 0; i < code->nr_positions; i++) {
		const struct jitdump_position *from = &code->positions[i];
		struct wire_position to = {
			.caller = from->caller,
			.function = intern(strings, from->function),
			.function_line = from->function_line,
			.function_column = from->function_column,
			.line = from->line,
			.column = from->column,
		};

		to.file = from->file ? intern(strings, from->file) : -1;
		out = wire_put(out, &to, sizeof(to));
	}
	return out;
}

static int encode(struct jitdump_blob *record, const struct jitdump_code *code,
		  struct strings *strings)
{
	struct wire_inlines head = {
		.address = code->address,
		.nr_ranges = code->nr_ranges,
		.nr_positions = code->nr_positions,
	};
	size_t ranges_size = code->nr_ranges * sizeof(struct jitdump_range);
	size_t size = sizeof(head) + ranges_size + code->nr_positions * sizeof(struct wire_position);
	char *out;

	record->data = malloc(size);
	if (!record->data)
		return -ENOMEM;
	put_positions(wire_put(record->data + sizeof(head), code->ranges, ranges_size), code,
		      strings);
	if (size + strings->size > WIRE_MAX_SIZE)
		return -E2BIG;
	out = realloc(record->data, size + strings->size);
	if (!out)
		return -ENOMEM;
	record->data = out;
	record->size = size + strings->size;
	head.nr_strings = strings->count;
	wire_put(out, &head, sizeof(head));
	out += size;
	for (size_t i = 0; i < strings->count; i++)
		out = stpcpy(out, strings->list[i]) + 1;
	return 0;
}

int jitdump_inlines__encode(struct jitdump_blob *record, const struct jitdump_code *code)
{
	struct strings strings = { 0 };
	size_t capacity = 8;
	int err = check(code);

	if (err)
		return err;
	while (capacity < 4 * code->nr_positions)
		capacity *= 2;
	strings.mask = capacity - 1;
	strings.slots = calloc(capacity, sizeof(*strings.slots));
	strings.list = calloc(capacity / 2, sizeof(*strings.list));
	err = strings.slots && strings.list ? encode(record, code, &strings) : -ENOMEM;
	free(strings.slots);
	free(strings.list);
	return err;
}
