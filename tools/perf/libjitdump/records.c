// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "records.h"

/* Stock perf ends a table at its last row, so one more row marks the end of the code. */
static size_t count_rows(const struct jitdump_code *code)
{
	return code->nr_lines + (code->lines[code->nr_lines - 1].offset < code->size);
}

static int measure_lines(const struct jitdump_code *code, size_t *record_size)
{
	uint64_t size = sizeof(struct wire_lines), row_size = 0;
	const char *file = NULL;
	uint32_t offset = 0;

	if (!code->lines)
		return -EINVAL;
	for (size_t i = 0; i < code->nr_lines; i++) {
		const struct jitdump_line *row = &code->lines[i];

		if (!row->file || row->offset < offset || row->offset > code->size)
			return -EINVAL;
		if (row->file != file)
			row_size = sizeof(struct wire_row) + strlen(row->file) + 1;
		file = row->file;
		offset = row->offset;
		size += row_size;
		if (size > WIRE_MAX_SIZE)
			return -E2BIG;
	}
	*record_size = size + (count_rows(code) - code->nr_lines) * row_size;
	return 0;
}

int jitdump_records__prepare(struct jitdump_records *records, const struct jitdump_code *code)
{
	uint64_t load_size, size;
	int err = 0;

	*records = (struct jitdump_records){ .code = code };
	if (!code->name || !code->name[0] || !code->address || !code->size ||
	    code->size > UINT64_MAX - code->address)
		return -EINVAL;
	if (code->size > WIRE_MAX_SIZE)
		return -E2BIG;
	if (code->nr_lines)
		err = measure_lines(code, &records->lines_size);
	if (!err && code->nr_ranges)
		err = jitdump_inlines__encode(&records->inlines, code);
	if (!err && code->eh_frame_size)
		err = jitdump_unwind__encode(&records->unwind, code);
	if (err)
		return err;
	records->name_size = strlen(code->name) + 1;
	load_size = sizeof(struct wire_load) + code->size + records->name_size;
	size = load_size + records->inlines.size + records->lines_size + records->unwind.size;
	records->load_size = load_size;
	records->size = size;
	return size > WIRE_MAX_SIZE ? -E2BIG : 0;
}

struct writer {
	char *out;
	uint64_t time;
	uint32_t first_size;
};

/* Writes a prefix, then the rest of the first @length bytes of @record. */
static void put_record(struct writer *writer, uint32_t id, uint32_t size, const void *record,
		       size_t length)
{
	const struct wire_prefix prefix = { id, writer->first_size ? size : 0, writer->time };

	if (!writer->first_size)
		writer->first_size = size;
	writer->out = wire_put(writer->out, &prefix, sizeof(prefix));
	writer->out = wire_put(writer->out, (const char *)record + sizeof(prefix),
			       length - sizeof(prefix));
}

static void put_blob(struct writer *writer, uint32_t id, const struct jitdump_blob *blob)
{
	if (blob->size)
		put_record(writer, id, blob->size, blob->data, blob->size);
}

/* Every row has its file in full: stock perf does not know the short form for "the same". */
static void put_lines(struct writer *writer, const struct jitdump_code *code, size_t size)
{
	const struct wire_lines record = { .address = code->address, .nr_rows = count_rows(code) };
	size_t file_size = 0;
	char *out;

	put_record(writer, WIRE_LINES, size, &record, sizeof(record));
	out = writer->out;
	for (size_t i = 0; i < record.nr_rows; i++) {
		bool closing = i == code->nr_lines;
		const struct jitdump_line *line = &code->lines[i - closing];
		const struct wire_row row = {
			.address = code->address + (closing ? code->size : line->offset),
			.line = line->line,
			.column = line->column,
		};

		if (!i || line->file != code->lines[i - 1].file)
			file_size = strlen(line->file) + 1;
		out = wire_put(out, &row, sizeof(row));
		out = wire_put(out, line->file, file_size);
	}
	writer->out = out;
}

uint32_t jitdump_records__write(const struct jitdump_records *records, struct wire_load *load,
				char *out)
{
	struct writer writer = { .out = out, .time = load->prefix.time };
	const struct jitdump_code *code = records->code;

	put_blob(&writer, WIRE_INLINES, &records->inlines);
	if (records->lines_size)
		put_lines(&writer, code, records->lines_size);
	put_blob(&writer, WIRE_UNWIND, &records->unwind);

	load->vma = code->address;
	load->address = code->address;
	load->size = code->size;
	put_record(&writer, WIRE_LOAD, records->load_size, load, sizeof(*load));
	out = wire_put(writer.out, code->name, records->name_size);
	if (code->bytes)
		memcpy(out, code->bytes, code->size);
	else
		memset(out, 0, code->size);
	return writer.first_size;
}

void jitdump_records__release(struct jitdump_records *records)
{
	free(records->inlines.data);
	free(records->unwind.data);
}
