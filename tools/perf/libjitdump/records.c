// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "records.h"

int jitdump_lines__measure(const struct jitdump_line *lines, size_t count, uint64_t code_size,
			   size_t *size)
{
	uint64_t total = 0, row_size = 0;

	if (!lines)
		return -EINVAL;
	for (size_t i = 0; i < count; i++) {
		if (!lines[i].file || lines[i].offset > code_size ||
		    (i && lines[i].offset < lines[i - 1].offset))
			return -EINVAL;
		if (!i || lines[i].file != lines[i - 1].file)
			row_size = sizeof(struct wire_row) + strlen(lines[i].file) + 1;
		total += row_size;
		if (total > WIRE_MAX_SIZE)
			return -E2BIG;
	}
	*size = total;
	return 0;
}

/* Every row has its file in full: stock perf does not know the short form for "the same". */
char *jitdump_lines__write(char *out, const struct jitdump_line *lines, size_t count,
			   uint64_t address)
{
	size_t file_size = 0;

	for (size_t i = 0; i < count; i++) {
		const struct wire_row row = {
			.address = address + lines[i].offset,
			.line = lines[i].line,
			.column = lines[i].column,
		};

		if (!i || lines[i].file != lines[i - 1].file)
			file_size = strlen(lines[i].file) + 1;
		out = wire_put(out, &row, sizeof(row));
		out = wire_put(out, lines[i].file, file_size);
	}
	return out;
}

/* Stock perf ends a table at its last row, so one more row has to mark the end of the code. */
static bool needs_closing_row(const struct jitdump_code *code)
{
	return code->lines[code->nr_lines - 1].offset < code->size;
}

static int measure_table(const struct jitdump_code *code, size_t *size)
{
	int err = jitdump_lines__measure(code->lines, code->nr_lines, code->size, size);

	if (err)
		return err;
	*size += sizeof(struct wire_lines);
	if (needs_closing_row(code))
		*size += sizeof(struct wire_row) + strlen(code->lines[code->nr_lines - 1].file) + 1;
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
		err = measure_table(code, &records->lines_size);
	if (!err && code->nr_ranges)
		err = jitdump_inlines__encode(&records->inlines, code);
	if (!err && code->eh_frame_size)
		err = jitdump_unwind__encode(&records->unwind, code);
	if (err)
		return err;
	records->name_size = strlen(code->name) + 1;
	if (code->tier && code->tier[0])
		records->tier_size = sizeof(struct wire_tier) + strlen(code->tier) + 1;
	load_size = sizeof(struct wire_load) + code->size + records->name_size;
	size = load_size + records->tier_size + records->inlines.size + records->lines_size +
	       records->unwind.size;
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

static void put_tier(struct writer *writer, const struct jitdump_code *code, size_t size)
{
	const struct wire_tier record = { .address = code->address };

	put_record(writer, JIT_WIRE_TIER, size, &record, sizeof(record));
	writer->out = wire_put(writer->out, code->tier, size - sizeof(record));
}

static void put_lines(struct writer *writer, const struct jitdump_code *code, size_t size)
{
	struct wire_lines record = { .address = code->address, .nr_rows = code->nr_lines };
	struct jitdump_line closing = code->lines[code->nr_lines - 1];

	if (needs_closing_row(code))
		record.nr_rows++;
	closing.offset = code->size;
	put_record(writer, JIT_WIRE_LINES, size, &record, sizeof(record));
	writer->out = jitdump_lines__write(writer->out, code->lines, code->nr_lines, code->address);
	if (needs_closing_row(code))
		writer->out = jitdump_lines__write(writer->out, &closing, 1, code->address);
}

uint32_t jitdump_records__write(const struct jitdump_records *records, struct wire_load *load,
				char *out)
{
	struct writer writer = { .out = out, .time = load->prefix.time };
	const struct jitdump_code *code = records->code;

	if (records->tier_size)
		put_tier(&writer, code, records->tier_size);
	put_blob(&writer, JIT_WIRE_INLINES, &records->inlines);
	if (records->lines_size)
		put_lines(&writer, code, records->lines_size);
	put_blob(&writer, JIT_WIRE_UNWINDING, &records->unwind);

	load->vma = code->address;
	load->address = code->address;
	load->size = code->size;
	put_record(&writer, JIT_WIRE_LOAD, records->load_size, load, sizeof(*load));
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
