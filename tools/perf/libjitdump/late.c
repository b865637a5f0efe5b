// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "late.h"
#include "wire.h"

/* A NUL is put after the record, in case something has overwritten the file. */
static int read_record(struct jitdump_file *file, uint64_t offset, struct wire_prefix *prefix,
		       char **record)
{
	int err = jitdump_file__read(file, offset, prefix, sizeof(*prefix));

	if (err)
		return err;
	if (prefix->size < sizeof(struct wire_lines) || prefix->size > WIRE_MAX_SIZE)
		return -ESTALE;
	*record = calloc(1, prefix->size + 1);
	return *record ? jitdump_file__read(file, offset, *record, prefix->size) : -ENOMEM;
}

/* Merges @added with the rows of the table that was read, but for its closing row. */
static int merge(struct jitdump_late *late, size_t table_size, const struct jitdump_line *added,
		 size_t nr_added)
{
	size_t at = sizeof(struct wire_lines), count = 0, next = 0;
	struct wire_row row;

	late->lines = calloc(table_size / sizeof(row) + nr_added, sizeof(*late->lines));
	if (!late->lines)
		return -ENOMEM;
	while (at + sizeof(row) < table_size) {
		const char *file = late->table + at + sizeof(row);
		uint32_t offset;

		memcpy(&row, late->table + at, sizeof(row));
		at += sizeof(row) + strlen(file) + 1;
		offset = row.address - late->code.address;
		if (offset >= late->code.size)
			break;
		while (next < nr_added && added[next].offset < offset)
			late->lines[count++] = added[next++];
		late->lines[count++] = (struct jitdump_line){ offset, row.line, row.column, file };
	}
	while (next < nr_added)
		late->lines[count++] = added[next++];
	late->code.lines = late->lines;
	late->code.nr_lines = count;
	return 0;
}

int jitdump_late__read(struct jitdump_late *late, struct jitdump_file *file,
		       const struct jitdump_entry *entry, const struct jitdump_line *lines,
		       size_t nr_lines)
{
	struct wire_prefix prefix;
	size_t table_size = 0;
	int err;

	*late = (struct jitdump_late){ .code = { .address = entry->key, .size = entry->size } };
	if (nr_lines > WIRE_MAX_SIZE / sizeof(struct wire_row))
		return -E2BIG;
	err = read_record(file, entry->value, &prefix, &late->load);
	if (!err && prefix.id == WIRE_LINES) {
		late->table = late->load;
		late->load = NULL;
		table_size = prefix.size;
		err = read_record(file, entry->value + table_size, &prefix, &late->load);
	}
	if (err)
		return err;
	if (prefix.id != WIRE_LOAD || prefix.size <= sizeof(struct wire_load) + entry->size)
		return -ESTALE;
	late->code.name = late->load + sizeof(struct wire_load);
	late->code.bytes = late->load + prefix.size - entry->size;
	late->code.timestamp = prefix.time + 1;
	return merge(late, table_size, lines, nr_lines);
}

void jitdump_late__release(struct jitdump_late *late)
{
	free(late->table);
	free(late->load);
	free(late->lines);
}
