// SPDX-License-Identifier: GPL-2.0
/* Line programs and their tables of files. */
#include <dwarf.h>

#include "debug_info.h"

#define LINE_BASE (-5)
#define LINE_RANGE 14
#define OPCODE_BASE 13

struct jit_dwarf_text *jit_dwarf__text(struct jit_dwarf *dwarf, struct jit_str text)
{
	uint32_t *recent = &dwarf->recent[jit_mix(0, (uintptr_t)text.data) % JIT_COUNT(dwarf->recent)];
	struct jit_dwarf_text fresh = { .id = JIT_NONE, .offset = JIT_NONE };
	int added = -ENOMEM;
	uint32_t id;

	if (*recent < dwarf->texts.count &&
	    jit_str__equal(jit_intern__text(&dwarf->names, *recent), text))
		return &dwarf->texts.at[*recent];
	if (!dwarf->failed && jit_array__reserve(&dwarf->texts, 1))
		added = jit_intern__add(&dwarf->names, text, &id);
	if (added < 0) {
		dwarf->failed = true;
		dwarf->spare = fresh;
		return &dwarf->spare;
	}
	fresh.id = id;
	if (added)
		dwarf->texts.at[dwarf->texts.count++] = fresh;
	*recent = id;
	return &dwarf->texts.at[id];
}

struct jit_str jit_dwarf__spelling(const struct jit_dwarf *dwarf, const struct jit_dwarf_text *text)
{
	return text->id == JIT_NONE ? jit_str("") : jit_intern__text(&dwarf->names, text->id);
}

static void blank_out(uint8_t *text, size_t size, char unwanted)
{
	for (uint8_t *at = text; (at = memchr(at, unwanted, text + size - at));)
		*at = ' ';
}

/* A NUL would end it early, and a newline would put perf out of step with addr2line's answers. */
void jit_dwarf__string(struct jit_buf *out, struct jit_str text)
{
	uint8_t *room = jit_buf__extend(out, text.size);

	if (room && text.size) {
		memcpy(room, text.data, text.size);
		blank_out(room, text.size, '\0');
		blank_out(room, text.size, '\n');
	}
	jit_buf__u8(out, 0);
}

uint32_t jit_dwarf__file(struct jit_dwarf *dwarf, struct jit_str name)
{
	/* An empty name would end the table, and perf drops an inlined call that has no file. */
	struct jit_dwarf_text *text = jit_dwarf__text(dwarf, name.size ? name : jit_str("<unknown>"));

	if (text->file_unit != dwarf->unit) {
		text->file_unit = dwarf->unit;
		text->file = ++dwarf->nr_files;
		jit_dwarf__string(&dwarf->files, jit_dwarf__spelling(dwarf, text));
		jit_buf__zeros(&dwarf->files, 3);	/* no folder, date or size */
	}
	return text->file;
}

static void extended(struct jit_buf *out, uint8_t opcode, unsigned int operand_size)
{
	jit_buf__u8(out, 0);
	jit_buf__u8(out, 1 + operand_size);
	jit_buf__u8(out, opcode);
}

static unsigned int uleb_size(uint32_t value)
{
	return value < 0x80 ? 1 : 1 + uleb_size(value >> 7);
}

/* Emits a row, in one byte if the steps are small. */
static void advance(struct jit_buf *out, uint64_t bytes, int64_t lines)
{
	if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
		jit_buf__u8(out, DW_LNS_advance_line);
		jit_buf__sleb(out, lines);
		lines = 0;
	}
	if (bytes >= (256 - OPCODE_BASE) / LINE_RANGE) {
		jit_buf__u8(out, DW_LNS_advance_pc);
		jit_buf__uleb(out, bytes);
		bytes = 0;
	}
	jit_buf__u8(out, OPCODE_BASE + bytes * LINE_RANGE + (lines - LINE_BASE));
}

/* @previous is the file of the row before, or 0 for the first. */
static uint32_t file_of(struct jit_dwarf *dwarf, const struct jit_row *row, uint32_t previous)
{
	if (row->position != JIT_NONE)
		return dwarf->places.at[row->position].file;
	if (previous && jit_str__equal(row->file, row[-1].file))
		return previous;
	return jit_dwarf__file(dwarf, row->file);
}

static void write_program(struct jit_dwarf *dwarf, const struct jit_elf_function *function)
{
	struct jit_buf *out = &dwarf->program;
	uint32_t file = 1, line = 1, column = 0;
	uint64_t offset = 0;

	extended(out, DW_LNE_set_address, dwarf->address_size);
	jit_buf__address(out, function->vaddr, dwarf->address_size);
	jit_array__for_each(row, &function->tables->rows) {
		uint32_t next_file = file_of(dwarf, row, row > function->tables->rows.at ? file : 0);
		/* libdw rejects the whole table for a number that does not fit its fields. */
		uint32_t next_line = row->line > INT32_MAX ? 0 : row->line;
		uint32_t next_column = row->column > UINT16_MAX ? 0 : row->column;

		if (next_file != file) {
			jit_buf__u8(out, DW_LNS_set_file);
			jit_buf__uleb(out, next_file);
		}
		if (next_column != column) {
			jit_buf__u8(out, DW_LNS_set_column);
			jit_buf__uleb(out, next_column);
		}
		if (row->discriminator && row->discriminator < 1 << 24) {
			extended(out, DW_LNE_set_discriminator, uleb_size(row->discriminator));
			jit_buf__uleb(out, row->discriminator);
		}
		advance(out, row->offset - offset, (int64_t)next_line - line);
		offset = row->offset;
		file = next_file;
		line = next_line;
		column = next_column;
	}
	jit_buf__u8(out, DW_LNS_advance_pc);
	jit_buf__uleb(out, function->size - offset);
	extended(out, DW_LNE_end_sequence, 0);
}

void jit_dwarf__lines(struct jit_dwarf *dwarf, const struct jit_elf_function *function)
{
	static const uint8_t parameters[] = {
		1,	/* the size of the smallest instruction */
		1,	/* operations in one */
		true,	/* each row is a statement */
		(uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE,
		0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1,	/* the operands of each standard opcode */
		0,	/* no folders */
	};
	struct jit_buf *out = &dwarf->line;
	size_t table, header;

	write_program(dwarf, function);
	table = jit_dwarf__begin(out);
	jit_buf__u16(out, JIT_DWARF_VERSION);
	header = jit_dwarf__begin(out);
	jit_buf__bytes(out, parameters, sizeof(parameters));
	jit_buf__bytes(out, dwarf->files.data, dwarf->files.size);
	jit_buf__u8(out, 0);
	jit_dwarf__end(out, header);
	jit_buf__bytes(out, dwarf->program.data, dwarf->program.size);
	jit_dwarf__end(out, table);

	dwarf->failed |= dwarf->files.failed || dwarf->program.failed;
	dwarf->files.size = dwarf->program.size = dwarf->nr_files = 0;
}
