// SPDX-License-Identifier: GPL-2.0
#include "tables.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Producers round records up to 8 bytes. */
#define MAX_PADDING 7

static const struct jit_extent no_extent = { INT64_MAX, INT64_MIN };

bool jit_is_clean_text(struct jit_str text)
{
	while (text.size) {
		size_t size = jit_utf8_size(text);

		if (!size || (uint8_t)text.data[0] < ' ' || text.data[0] == '\x7f')
			return false;
		text.data += size;
		text.size -= size;
	}
	return true;
}

/* Returns whether @offset is below one that came before. */
static bool extend(struct jit_extent *extent, int64_t offset)
{
	if (offset < extent->least)
		extent->least = offset;
	if (offset < extent->most)
		return true;
	extent->most = offset;
	return false;
}

struct jit_extent jit_check_lines(struct jit_listing *out, const struct jit_wire_record *lines,
				  bool allows_line_0)
{
	bool descends = false, has_bad_file = false;
	uint64_t read = 0, bad_lines = 0;
	struct jit_wire_row row = { 0 };
	struct jit_extent extent = no_extent;
	struct jit_cursor rows = lines->rows;
	const char *checked = NULL;

	for (; read < lines->nr_rows && jit_wire__row(&rows, &row); read++) {
		descends |= extend(&extent, (int64_t)(row.addr - lines->addr));
		if ((!row.line && !allows_line_0) || row.line > INT32_MAX)
			bad_lines++;
		if (!row.file.data || (row.file.data != checked && !jit_is_clean_text(row.file)))
			has_bad_file = true;
		checked = row.file.data;
	}
	/* Rows that are read out of step say nothing. */
	if (read < lines->nr_rows) {
		jit_listing__flag_record(out, lines, "the table ends after %" PRIu64 " of its %" PRIu64
					 " rows", read, lines->nr_rows);
		return no_extent;
	}
	if (jit_cursor__left(&rows) > MAX_PADDING) {
		jit_listing__flag_record(out, lines,
					 "%zu bytes follow the last row: the count is wrong, or a file name holds a NUL",
					 jit_cursor__left(&rows));
		return no_extent;
	}
	if (descends)
		jit_listing__flag_record(out, lines, "rows are not in the order of their addresses");
	if (bad_lines)
		jit_listing__flag_record(out, lines, "the line is below 1 in %" PRIu64 " of %" PRIu64
					 " rows", bad_lines, read);
	if (has_bad_file)
		jit_listing__flag_record(out, lines, "a file name is missing, or is not printable text");
	return extent;
}

static uint32_t caller_of(struct jit_cursor positions, uint32_t index)
{
	jit_cursor__items(&positions, index, JIT_WIRE_POSITION_SIZE);
	return jit_cursor__u32(&positions);
}

/* Each position is marked with the first walk that reached it, so each is visited once. */
static bool has_cycle(struct jit_listing *out, struct jit_cursor positions, uint32_t count)
{
	uint32_t *walks = calloc(count + 1, sizeof(*walks));
	bool found = false;

	if (!walks)
		out->err = -ENOMEM;
	for (uint32_t walk = 1; walks && !found && walk <= count; walk++) {
		uint32_t at = walk - 1;

		for (; at < count && !walks[at]; at = caller_of(positions, at))
			walks[at] = walk;
		found = at < count && walks[at] == walk;
	}
	free(walks);
	return found;
}

static bool indices_fit(const struct jit_wire_record *inlines, uint32_t count)
{
	struct jit_cursor positions = inlines->positions;

	while (jit_cursor__left(&positions)) {
		struct jit_cursor position = jit_cursor__items(&positions, 1, JIT_WIRE_POSITION_SIZE);
		uint32_t caller = jit_cursor__u32(&position);
		uint32_t name = jit_cursor__u32(&position);
		uint32_t file = jit_cursor__u32(&position);

		if ((caller >= count && caller != JIT_NONE) || name >= inlines->nr_strings ||
		    (file >= inlines->nr_strings && file != JIT_NONE))
			return false;
	}
	return true;
}

struct jit_extent jit_check_inlines(struct jit_listing *out, const struct jit_wire_record *inlines)
{
	uint32_t count = jit_cursor__left(&inlines->positions) / JIT_WIRE_POSITION_SIZE;
	struct jit_cursor ranges = inlines->rows, strings = inlines->strings;
	bool descends = false, fits = indices_fit(inlines, count);
	struct jit_extent extent = no_extent;

	while (jit_cursor__left(&ranges)) {
		uint32_t offset = jit_cursor__u32(&ranges);
		uint32_t position = jit_cursor__u32(&ranges);

		descends |= extend(&extent, offset);
		fits &= position < count || position == JIT_NONE;
	}
	for (uint64_t i = 0; i < inlines->nr_strings; i++)
		jit_cursor__string(&strings);
	if (descends)
		jit_listing__flag_record(out, inlines, "ranges are not in the order of their offsets");
	if (!fits)
		jit_listing__flag_record(out, inlines, "an index names no position or string");
	if (!jit_cursor__ok(&strings))
		jit_listing__flag_record(out, inlines, "the table ends before its last string");
	if (has_cycle(out, inlines->positions, count))
		jit_listing__flag_record(out, inlines, "a position is among its own callers");
	return extent;
}

/* Returns what is wrong with @method, or NULL. */
static const char *find_method_fault(struct jit_wire_method method)
{
	int32_t previous = -1;

	if (!method.id)
		return "has the id 0";
	if (!method.name.size || !jit_is_clean_text(method.name))
		return "has no name, or one that is not printable text";
	while (jit_cursor__left(&method.lines)) {
		uint16_t offset = jit_cursor__u16(&method.lines);

		jit_cursor__u16(&method.lines);
		if (offset <= previous)
			return "has lines that are not in the order of their offsets";
		if (offset > method.size)
			return "has a line past its bytecodes";
		previous = offset;
	}
	return NULL;
}

void jit_check_methods(struct jit_listing *out, const struct jit_wire_record *methods)
{
	struct jit_cursor rows = methods->rows;
	struct jit_wire_method method;

	if (!jit_is_clean_text(methods->name))
		jit_listing__flag_record(out, methods, "the file name is not printable text");
	for (uint64_t i = 0; i < methods->nr_rows; i++) {
		const char *fault = jit_wire__method(&rows, &method) ? find_method_fault(method) :
								       "overruns the record";

		if (fault) {
			jit_listing__flag_record(out, methods, "method %" PRIu64 " of %" PRIu64 " %s",
						 i + 1, methods->nr_rows, fault);
			return;
		}
	}
}
