// SPDX-License-Identifier: GPL-2.0
/* The dumps of a synthetic recording. */
#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "harness.h"
#include "synth.h"

#define MARKER_ADDR 0x7f1000000000ULL
#define NOP 0x90

struct jit_synth_dump *jit_synth__dump(struct jit_synth *synth, uint32_t pid)
{
	struct jit_synth_dump *dump = calloc(1, sizeof(*dump));
	const uint32_t header[] = { JIT_WIRE_MAGIC, 1, JIT_WIRE_HEADER_SIZE, EM_X86_64, 0, pid };
	char name[64];
	int size;

	if (!dump)
		abort();
	size = snprintf(name, sizeof(name), "dumps-%u", synth->records);
	mkdir(jit_test__path(name), 0700);
	snprintf(name + size, sizeof(name) - size, "/jit-%u.dump", pid);
	*dump = (struct jit_synth_dump){
		synth, synth->dumps, { .swap = synth->swap }, jit_test__path(name), pid, 0,
		synth->monotonic ? 0 : 3000000000,
	};
	synth->dumps = dump;

	for (size_t i = 0; i < JIT_COUNT(header); i++)
		jit_buf__u32(&dump->bytes, header[i]);
	jit_buf__u64(&dump->bytes, synth->now + dump->clock_ahead);
	jit_buf__u64(&dump->bytes, 0);
	jit_synth__mmap(synth, pid, MARKER_ADDR, 4096, dump->path, MAP_PRIVATE);
	return dump;
}

struct jit_synth_dump *jit_synth__spawn(struct jit_synth *synth, uint32_t pid)
{
	jit_synth__fork(synth, pid, JIT_SYNTH_PID - 1);
	jit_synth__exec(synth, pid);
	jit_synth__mmap(synth, pid, JIT_SYNTH_CODE, JIT_SYNTH_CODE_SIZE, "//anon", MAP_PRIVATE);
	return jit_synth__dump(synth, pid);
}

size_t jit_synth_dump__begin(struct jit_synth_dump *dump, uint32_t id)
{
	size_t offset = dump->bytes.size;

	jit_buf__u32(&dump->bytes, id);
	jit_buf__u32(&dump->bytes, 0);
	jit_buf__u64(&dump->bytes, ++dump->synth->now + dump->clock_ahead);
	return offset;
}

void jit_synth_dump__end(struct jit_synth_dump *dump, size_t offset)
{
	jit_buf__set_u32(&dump->bytes, offset + sizeof(uint32_t), dump->bytes.size - offset);
}

/* Loads, moves and unloads all start with the pid, the tid and an address. */
static size_t begin_at(struct jit_synth_dump *dump, uint32_t id, uint64_t addr)
{
	size_t offset = jit_synth_dump__begin(dump, id);

	jit_buf__u32(&dump->bytes, dump->pid);
	jit_buf__u32(&dump->bytes, dump->pid);
	jit_buf__u64(&dump->bytes, addr);
	return offset;
}

void jit_synth_dump__load(struct jit_synth_dump *dump, uint64_t addr, uint32_t size, const char *name)
{
	size_t offset = begin_at(dump, JIT_WIRE_LOAD, addr);

	jit_buf__u64(&dump->bytes, addr);
	jit_buf__u64(&dump->bytes, size);
	jit_buf__u64(&dump->bytes, ++dump->index);
	jit_buf__string(&dump->bytes, jit_str(name));
	while (size--)
		jit_buf__u8(&dump->bytes, NOP);
	jit_synth_dump__end(dump, offset);
}

void jit_synth_dump__move(struct jit_synth_dump *dump, uint64_t from, uint64_t to, uint32_t size)
{
	size_t offset = begin_at(dump, JIT_WIRE_MOVE, to);

	jit_buf__u64(&dump->bytes, from);
	jit_buf__u64(&dump->bytes, to);
	jit_buf__u64(&dump->bytes, size);
	jit_buf__u64(&dump->bytes, dump->index);
	jit_synth_dump__end(dump, offset);
}

void jit_synth_dump__unload(struct jit_synth_dump *dump, uint64_t addr)
{
	jit_synth_dump__end(dump, begin_at(dump, JIT_WIRE_UNLOAD, addr));
}

void jit_synth_dump__lines(struct jit_synth_dump *dump, uint64_t addr,
			   const struct jit_wire_row *rows, size_t count)
{
	size_t offset = jit_synth_dump__begin(dump, JIT_WIRE_LINES);

	jit_buf__u64(&dump->bytes, addr);
	jit_buf__u64(&dump->bytes, count);
	for (size_t i = 0; i < count; i++) {
		jit_buf__u64(&dump->bytes, addr + rows[i].addr);
		jit_buf__u32(&dump->bytes, rows[i].line);
		jit_buf__u32(&dump->bytes, rows[i].discriminator);
		jit_buf__string(&dump->bytes, rows[i].file);
	}
	jit_synth_dump__end(dump, offset);
}

static void numbers(struct jit_buf *out, const uint32_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		jit_buf__u32(out, values[i]);
}

void jit_synth_dump__inlines(struct jit_synth_dump *dump, uint64_t addr,
			     const struct jit_synth_inlines *inlines)
{
	size_t offset = jit_synth_dump__begin(dump, JIT_WIRE_INLINES), nr_strings = 0;
	struct jit_buf *out = &dump->bytes;

	for (size_t i = 0; i < inlines->strings.size; i++)
		nr_strings += !inlines->strings.data[i];
	jit_buf__u64(out, addr);
	jit_buf__u64(out, inlines->nr_rows);
	jit_buf__u64(out, inlines->nr_positions);
	jit_buf__u64(out, nr_strings);
	for (size_t i = 0; i < inlines->nr_rows; i++)
		numbers(out, inlines->rows[i], JIT_COUNT(inlines->rows[i]));
	for (size_t i = 0; i < inlines->nr_positions; i++)
		numbers(out, inlines->positions[i], JIT_COUNT(inlines->positions[i]));
	jit_buf__bytes(out, inlines->strings.data, inlines->strings.size);
	jit_synth_dump__end(dump, offset);
}
