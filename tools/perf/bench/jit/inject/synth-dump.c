// SPDX-License-Identifier: GPL-2.0
/* Made-up functions of 64 to 512 bytes, with 2 to 6 lines each, and their jitdump records. */
#include "synth.h"

#include <elf.h>

#include "../../../util/jit/logs/wire.h"

#define FUNCTIONS_PER_FILE 8
#define LINES_PER_FUNCTION 100

static void put_name(const struct synth_function *function, struct jit_buf *out)
{
	jit_buf__printf(out, "function_%u", function->serial);
}

static void put_file(const struct synth_function *function, uint32_t row, struct jit_buf *out)
{
	if (row == 1 && function->serial % 4 == 0)
		jit_buf__printf(out, "inlined.js");
	else
		jit_buf__printf(out, "module_%u.js", function->serial / FUNCTIONS_PER_FILE);
}

static size_t begin_record(struct jit_buf *dump, uint32_t id, uint64_t time)
{
	size_t start = dump->size;

	jit_buf__u32(dump, id);
	jit_buf__u32(dump, 0);
	jit_buf__u64(dump, time);
	return start;
}

static void end_record(struct jit_buf *dump, size_t start)
{
	jit_buf__set_u32(dump, start + 4, dump->size - start);
}

/* The last entry closes the table at the end of the code. */
static void put_lines(struct synth_function *function, uint64_t time, struct jit_buf *dump)
{
	size_t start = begin_record(dump, JIT_WIRE_LINES, time), table;
	uint32_t rows = function->rows;

	jit_buf__u64(dump, function->addr);
	jit_buf__u64(dump, rows + 1);
	table = dump->size;
	for (uint32_t i = 0; i <= rows; i++) {
		uint32_t row = jit_min(i, rows - 1);
		uint32_t cell = i < rows ? function->cells / rows * i : function->cells;

		jit_buf__u64(dump, function->addr + cell * 8);
		jit_buf__u32(dump, function->lines[row]);
		jit_buf__u32(dump, 0);
		jit_buf__printf(dump, "/src/");
		put_file(function, row, dump);
		jit_buf__u8(dump, 0);
	}
	function->described_size += dump->size - table;
	end_record(dump, start);
}

/* Real instructions, since inject reads them to make unwinding tables. */
static void put_code(const struct synth_function *function, struct jit_buf *dump)
{
	/* push %rbp; mov %rsp,%rbp; sub $0x20,%rsp */
	jit_buf__bytes(dump, "\x55\x48\x89\xe5\x48\x83\xec\x20", 8);
	for (uint32_t cell = 2; cell < function->cells; cell++) {
		/* call somewhere; mov %rax,%rbx */
		jit_buf__u8(dump, 0xe8);
		jit_buf__u32(dump, 4096 + synth_random(1 << 24));
		jit_buf__bytes(dump, "\x48\x89\xc3", 3);
	}
	/* leave; ret */
	jit_buf__bytes(dump, "\xc9\xc3\xcc\xcc\xcc\xcc\xcc\xcc", 8);
}

static void put_load(struct synth_function *function, uint32_t pid, uint64_t time,
		     struct jit_buf *dump)
{
	size_t start = begin_record(dump, JIT_WIRE_LOAD, time), name;

	jit_buf__u32(dump, pid);
	jit_buf__u32(dump, pid);
	jit_buf__u64(dump, function->addr);
	jit_buf__u64(dump, function->addr);
	jit_buf__u64(dump, function->cells * 8);
	jit_buf__u64(dump, function->serial);
	name = dump->size;
	put_name(function, dump);
	jit_buf__u8(dump, 0);
	put_code(function, dump);
	function->described_size += dump->size - name;
	end_record(dump, start);
}

void synth_dump__header(struct jit_buf *dump, uint32_t pid, uint64_t time)
{
	const uint32_t words[] = { JIT_WIRE_MAGIC, 1, JIT_WIRE_HEADER_SIZE, EM_X86_64, 0, pid };

	jit_buf__bytes(dump, words, sizeof(words));
	jit_buf__u64(dump, time);
	jit_buf__u64(dump, 0);
}

struct synth_function synth_dump__compile(struct jit_buf *dump, uint32_t pid, uint64_t time,
					  uint64_t addr, uint32_t serial)
{
	struct synth_function function = { .addr = addr, .serial = serial };

	function.cells = 8 + synth_random(57);
	function.rows = 2 + synth_random(SYNTH_MAX_ROWS - 1);
	for (uint32_t row = 0; row < function.rows; row++)
		function.lines[row] = 1 + serial % FUNCTIONS_PER_FILE * LINES_PER_FUNCTION +
				      synth_random(LINES_PER_FUNCTION);
	put_lines(&function, time, dump);
	put_load(&function, pid, time, dump);
	return function;
}

struct synth_frame synth_frame__pick(struct synth_function *function)
{
	return (struct synth_frame){ function, 1 + synth_random(function->cells - 2) };
}

void synth_frame__describe(struct synth_frame frame, bool with_line, struct jit_buf *out)
{
	const struct synth_function *function = frame.function;

	put_name(function, out);
	jit_buf__u8(out, '\n');
	if (with_line) {
		uint32_t row = jit_min(frame.cell / (function->cells / function->rows),
				       function->rows - 1);

		put_file(function, row, out);
		jit_buf__printf(out, ":%u\n", function->lines[row]);
	}
}
