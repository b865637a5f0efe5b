// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "late.h"
#include "process.h"

struct jitdump_late_record {
	struct jitdump_late_record *next;
	struct wire_prefix prefix;
	char bytes[];	/* the whole record, and a NUL in case something has overwritten the file */
};

/* A row, and its place among all rows in the order that they were given. */
struct numbered_line {
	struct jitdump_line line;
	size_t number;
};

static int read_exactly(int fd, void *data, size_t size, uint64_t offset)
{
	return pread(fd, data, size, offset) == (ssize_t)size ? 0 : -ESTALE;
}

/* Reads the record at @offset, and inserts it at @link in a list. */
static int read_record(int fd, uint64_t offset, struct jitdump_late_record **link)
{
	struct jitdump_late_record *record;
	struct wire_prefix prefix;

	if (read_exactly(fd, &prefix, sizeof(prefix), offset) ||
	    prefix.size < sizeof(struct wire_lines) || prefix.size > WIRE_MAX_SIZE)
		return -ESTALE;
	record = calloc(1, sizeof(*record) + prefix.size + 1);
	if (!record)
		return -ENOMEM;
	record->prefix = prefix;
	record->next = *link;
	*link = record;
	return read_exactly(fd, record->bytes, prefix.size, offset);
}

/* Reads back from the record at @offset. The list becomes: the load, its table, the late lines. */
static int read_chain(struct jitdump_late *late, int fd, uint64_t offset)
{
	struct wire_late_lines head;
	int err = read_record(fd, offset, &late->records);

	while (!err && late->records->prefix.id == JIT_WIRE_LATE_LINES) {
		if (late->records->prefix.size < sizeof(head))
			return -ESTALE;
		memcpy(&head, late->records->bytes, sizeof(head));
		if (head.previous >= offset)
			return -ESTALE;
		offset = head.previous;
		err = read_record(fd, offset, &late->records);
	}
	if (!err && late->records->prefix.id == JIT_WIRE_LINES)
		err = read_record(fd, offset + late->records->prefix.size, &late->records);
	return err;
}

/* Appends the rows of @table to @rows, but for one that only marks the end of the code. */
static void take_rows(const struct jitdump_code *code, const struct jitdump_late_record *table,
		      struct numbered_line *rows, size_t *count)
{
	bool is_late = table->prefix.id == JIT_WIRE_LATE_LINES;
	size_t at = is_late ? sizeof(struct wire_late_lines) : sizeof(struct wire_lines);
	struct wire_row row;

	while (at + sizeof(row) < table->prefix.size) {
		const char *file = table->bytes + at + sizeof(row);
		uint64_t offset;

		memcpy(&row, table->bytes + at, sizeof(row));
		at += sizeof(row) + strlen(file) + 1;
		offset = row.address - code->address;
		if (offset < code->size)
			rows[(*count)++].line = (struct jitdump_line){
				offset, row.line, row.column, file,
			};
	}
}

static int by_offset_then_number(const void *left, const void *right)
{
	const struct numbered_line *a = left, *b = right;

	if (a->line.offset != b->line.offset)
		return a->line.offset > b->line.offset ? 1 : -1;
	return a->number > b->number ? 1 : -1;
}

/* Sets the code's lines to the rows of the tables that were read, and those @added. */
static int merge(struct jitdump_late *late, const struct jitdump_line *added, size_t nr_added)
{
	const struct jitdump_late_record *tables = late->records->next;
	size_t most = nr_added + 1, count = 0;
	struct numbered_line *rows;

	for (const struct jitdump_late_record *table = tables; table; table = table->next)
		most += table->prefix.size / sizeof(struct wire_row);
	late->lines = calloc(most, sizeof(*late->lines));
	rows = late->lines ? calloc(most, sizeof(*rows)) : NULL;
	if (!rows)
		return -ENOMEM;
	for (const struct jitdump_late_record *table = tables; table; table = table->next)
		take_rows(&late->code, table, rows, &count);
	for (size_t i = 0; i < nr_added; i++)
		rows[count++].line = added[i];
	for (size_t i = 0; i < count; i++)
		rows[i].number = i;
	qsort(rows, count, sizeof(*rows), by_offset_then_number);
	for (size_t i = 0; i < count; i++)
		late->lines[i] = rows[i].line;
	free(rows);
	late->code.lines = late->lines;
	late->code.nr_lines = count;
	return 0;
}

int jitdump_late__read(struct jitdump_late *late, int fd, const struct jitdump_entry *entry,
		       const struct jitdump_line *lines, size_t nr_lines)
{
	const struct jitdump_late_record *load;
	int err;

	*late = (struct jitdump_late){ .code = { .address = entry->key, .size = entry->size } };
	err = read_chain(late, fd, entry->value & JITDUMP_OFFSET_MASK);
	if (err)
		return err;
	load = late->records;
	if (load->prefix.id != JIT_WIRE_LOAD ||
	    load->prefix.size <= sizeof(struct wire_load) + entry->size)
		return -ESTALE;
	late->code.name = load->bytes + sizeof(struct wire_load);
	late->code.bytes = load->bytes + load->prefix.size - entry->size;
	late->code.timestamp = load->prefix.time + 1;
	return merge(late, lines, nr_lines);
}

void jitdump_late__release(struct jitdump_late *late)
{
	while (late->records) {
		struct jitdump_late_record *record = late->records;

		late->records = record->next;
		free(record);
	}
	free(late->lines);
}

/*
 * How many more bytes of late lines may follow the record at @offset. Code that has no table yet
 * allows none: most code is given its lines in one call, and stock perf then has them at once.
 */
static int read_allowance(int fd, uint64_t offset, uint64_t code_size, uint64_t *allowance)
{
	struct wire_late_lines head;
	int err = read_exactly(fd, &head, sizeof(head), offset);

	if (!err && head.prefix.id == JIT_WIRE_LATE_LINES)
		*allowance = head.allowance;
	else if (!err && head.prefix.id == JIT_WIRE_LINES)
		*allowance = head.prefix.size + code_size;
	else
		*allowance = 0;
	return err;
}

int jitdump_late__encode(struct jitdump_blob *record, int fd, const struct jitdump_entry *entry,
			 const struct jitdump_line *lines, size_t nr_lines)
{
	struct wire_late_lines head = {
		.address = entry->key, .nr_rows = nr_lines,
		.previous = entry->value & JITDUMP_OFFSET_MASK,
	};
	size_t size;
	char *out;
	int err = jitdump_lines__measure(lines, nr_lines, entry->size, &size);

	if (!err)
		err = read_allowance(fd, head.previous, entry->size, &head.allowance);
	if (err || size > WIRE_MAX_SIZE || sizeof(head) + size > head.allowance)
		return err;
	record->data = malloc(sizeof(head) + size);
	if (!record->data)
		return -ENOMEM;
	record->size = sizeof(head) + size;
	head.allowance -= record->size;
	out = wire_put(record->data, &head, sizeof(head));
	jitdump_lines__write(out, lines, nr_lines, entry->key);
	return 0;
}
