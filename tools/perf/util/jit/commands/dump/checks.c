// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

#include <inttypes.h>

#include "../../base/file-names.h"

#define flag_at(checker, offset, ...) jit_listing__flag((checker)->out, "byte", offset, __VA_ARGS__)
#define flag(checker, record, ...) flag_at(checker, (record)->offset, __VA_ARGS__)

/* Such a dump may use what jitdump-extensions(5) allows. */
static bool is_extended(const struct jit_checker *checker)
{
	return checker->dump->wire.header.signature == JIT_WIRE_SIGNED_LIBJITDUMP;
}

static void check_header(struct jit_checker *checker)
{
	const struct jit_wire_header *header = &checker->dump->wire.header;
	uint64_t unknown_flags = header->flags & ~(uint64_t)JIT_WIRE_ARCH_TIMESTAMP;
	uint32_t named_pid;

	if (header->version != 1)
		flag_at(checker, 0, "the version is %u, not 1", header->version);
	if (header->size < JIT_WIRE_HEADER_SIZE)
		flag_at(checker, 0, "total_size is %u, but the header's fields take %d bytes",
			header->size, JIT_WIRE_HEADER_SIZE);
	if (!header->machine || header->machine > UINT16_MAX)
		flag_at(checker, 0, "elf_mach is %u, which is no ELF machine", header->machine);
	if (unknown_flags)
		flag_at(checker, 0, "flags 0x%" PRIx64 " are not defined; stock perf refuses the file",
			unknown_flags);
	if (!header->pid)
		flag_at(checker, 0, "the pid is 0");
	else if (jit_path__is_dump(checker->out->path, &named_pid) && named_pid != header->pid)
		flag_at(checker, 0, "the pid is %u, not the one in the file's name", header->pid);
}

int jit_checker__begin(struct jit_checker *checker)
{
	const struct jit_dump *dump = checker->dump;

	check_header(checker);
	for (uint32_t code = 0; code < dump->described.count; code++) {
		for (int kind = 0; kind < JIT_TABLE_KINDS; kind++) {
			uint64_t offset = dump->described.at[code].tables[kind];

			if (offset && jit_table__set(&checker->code_by_table, offset, code))
				return -ENOMEM;
		}
	}
	return 0;
}

static void check_time(struct jit_checker *checker, const struct jit_wire_record *record)
{
	if (!record->time) {
		flag(checker, record, "the record has no time stamp");
		return;
	}
	/* libjitdump's users may give a load the earlier time at which its code appeared. */
	if (is_extended(checker))
		return;
	if (!checker->last_time && record->time < checker->dump->wire.header.time)
		flag(checker, record, "the first record is older than the header: they use two clocks");
	else if (record->time < checker->last_time)
		flag(checker, record, "the time stamp goes back by %" PRIu64,
		     checker->last_time - record->time);
	checker->last_time = record->time;
}

static void check_pid(struct jit_checker *checker, const struct jit_wire_record *record)
{
	if (record->pid != checker->dump->wire.header.pid)
		flag(checker, record, "the pid is %u, but the header's is %u", record->pid,
		     checker->dump->wire.header.pid);
}

static void check_place(struct jit_checker *checker, const struct jit_wire_record *record)
{
	check_pid(checker, record);
	if (record->vma != record->addr)
		flag(checker, record, "vma is 0x%" PRIx64 ", not the code's address", record->vma);
	if (!record->addr || record->addr + record->code_size < record->addr)
		flag(checker, record, "no code can be at 0x%" PRIx64 " with this size", record->addr);
}

static void check_name(struct jit_checker *checker, const struct jit_wire_record *record)
{
	if (!jit_is_clean_text(record->name))
		flag(checker, record, "the name has control characters, or is not UTF-8");
}

static void flag_unused_tier(struct jit_checker *checker)
{
	if (checker->tier_at)
		flag_at(checker, checker->tier_at, "no load at 0x%" PRIx64 " follows this tier",
			checker->tier_addr);
	checker->tier_at = 0;
}

static int check_load(struct jit_checker *checker, const struct jit_wire_record *load)
{
	const struct jit_checked_code code = { .addr = load->addr, .size = load->code_size };
	size_t after = load->body.end - (load->code + load->code_size);
	uint32_t index = checker->code.count;

	check_place(checker, load);
	if (!load->name.size)
		flag(checker, load, "the name is empty");
	check_name(checker, load);
	if (after)
		flag(checker, load, "the record is %zu byte%s longer than its name and code",
		     after, jit_plural(after));
	if (jit_table__get(&checker->code_by_index, load->index) != JIT_NONE)
		flag(checker, load, "code index %" PRIu64 " has been used before", load->index);
	if (checker->tier_addr != load->addr)
		flag_unused_tier(checker);
	checker->unwinding_at = checker->tier_at = 0;
	if (jit_array__push(&checker->code, code) ||
	    jit_table__set(&checker->code_by_index, load->index, index))
		return -ENOMEM;
	return jit_table__set(&checker->code_by_addr, load->addr, index);
}

static struct jit_checked_code *live_code_at(struct jit_checker *checker, uint64_t addr)
{
	uint32_t index = jit_table__get(&checker->code_by_addr, addr);
	struct jit_checked_code *code = index == JIT_NONE ? NULL : &checker->code.at[index];

	return code && code->addr == addr && !code->unloaded ? code : NULL;
}

static int check_move(struct jit_checker *checker, const struct jit_wire_record *move)
{
	uint32_t index = jit_table__get(&checker->code_by_index, move->index);
	struct jit_checked_code *code;

	check_place(checker, move);
	if (index == JIT_NONE) {
		flag(checker, move, "no earlier load has code index %" PRIu64, move->index);
		return 0;
	}
	code = &checker->code.at[index];
	if (code->unloaded)
		flag(checker, move, "the code has been unloaded");
	else if (code->addr != move->old_addr)
		flag(checker, move, "the code was at 0x%" PRIx64 ", not at the old address", code->addr);
	if (code->size != move->code_size)
		flag(checker, move, "the code's size changes from %" PRIu64, code->size);
	code->addr = move->addr;
	return jit_table__set(&checker->code_by_addr, move->addr, index);
}

static void check_unload(struct jit_checker *checker, const struct jit_wire_record *unload)
{
	struct jit_checked_code *code = live_code_at(checker, unload->addr);

	if (code)
		code->unloaded = true;
	else
		flag(checker, unload, "no code starts at 0x%" PRIx64, unload->addr);
}

static void check_extent(struct jit_checker *checker, const struct jit_wire_record *table,
			 struct jit_extent extent, int64_t bias, int64_t size)
{
	if (extent.least < bias || extent.most > size + bias)
		flag(checker, table, "the table spans offsets %" PRId64 " to %" PRId64
		     ", but its code has %" PRId64 " bytes", extent.least, extent.most, size);
}

static void check_table(struct jit_checker *checker, const struct jit_wire_record *table)
{
	bool is_lines = table->id == JIT_WIRE_LINES;
	struct jit_extent extent = is_lines ? jit_check_lines(checker->out, table, is_extended(checker)) :
					      jit_check_inlines(checker->out, table);
	uint32_t code = jit_table__get(&checker->code_by_table, table->offset);
	uint64_t bias = is_lines ? checker->dump->line_bias : 0;

	if (!table->nr_rows)
		return;
	if (code == JIT_NONE) {
		flag(checker, table, "no load at 0x%" PRIx64 " takes this table", table->addr);
		return;
	}
	if (bias && !checker->told_of_bias) {
		checker->told_of_bias = true;
		flag(checker, table,
		     "rows seem to be 0x%" PRIx64 " past their code, as V8 and LLVM write them; stock perf then shows wrong lines",
		     bias);
	}
	check_extent(checker, table, extent, bias, checker->dump->codes.at[code].size);
	if (code < checker->code.count)
		flag(checker, table,
		     "the table comes after its load, not before; stock perf gives it to the next one");
	else if (is_lines && code > checker->code.count)
		flag(checker, table,
		     "other loads come before this table's own; stock perf gives it to the wrong code");
}

static void check_late_lines(struct jit_checker *checker, const struct jit_wire_record *lines)
{
	struct jit_extent extent = jit_check_lines(checker->out, lines, true);
	const struct jit_checked_code *code = live_code_at(checker, lines->addr);

	if (!code)
		flag(checker, lines, "no code starts at 0x%" PRIx64, lines->addr);
	else if (lines->previous >= lines->offset)
		flag(checker, lines, "the record that should come before it is at byte %" PRIu64,
		     lines->previous);
	else
		check_extent(checker, lines, extent, 0, (int64_t)code->size);
}

static void check_tier(struct jit_checker *checker, const struct jit_wire_record *tier)
{
	flag_unused_tier(checker);
	checker->tier_at = tier->offset;
	checker->tier_addr = tier->addr;
	check_name(checker, tier);
}

static void check_thread(struct jit_checker *checker, const struct jit_wire_record *thread)
{
	check_pid(checker, thread);
	if (!thread->tid)
		flag(checker, thread, "the tid is 0");
	check_name(checker, thread);
}

static void check_methods(struct jit_checker *checker, const struct jit_wire_record *methods)
{
	if (!checker->has_interpreter)
		flag(checker, methods, "no interpreter record comes before these methods");
	checker->has_interpreter = true;
	jit_check_methods(checker->out, methods);
}

static void flag_unused_unwinding(struct jit_checker *checker)
{
	if (checker->unwinding_at)
		flag_at(checker, checker->unwinding_at, "no load follows this unwinding data");
}

static void check_unwinding(struct jit_checker *checker, const struct jit_wire_record *unwinding)
{
	uint64_t size = jit_cursor__left(&unwinding->unwinding), mapped = unwinding->mapped_size;

	flag_unused_unwinding(checker);
	checker->unwinding_at = unwinding->offset;
	if (unwinding->hdr_size > size)
		flag(checker, unwinding, "the eh_frame_hdr is larger than all the data");
	if (mapped && (mapped < size || mapped > jit_round_up(size, 8)))
		flag(checker, unwinding, "mapped_size is neither 0 nor the size of the data");
}

int jit_checker__record(struct jit_checker *checker, const struct jit_wire_record *record)
{
	check_time(checker, record);
	if (checker->close_at)
		flag(checker, record, "the dump was closed at byte %" PRIu64
		     "; stock perf reads no further", checker->close_at);
	checker->close_at = 0;

	switch (record->id) {
	case JIT_WIRE_LOAD:
		return check_load(checker, record);
	case JIT_WIRE_MOVE:
		return check_move(checker, record);
	case JIT_WIRE_LINES:
	case JIT_WIRE_INLINES:
		check_table(checker, record);
		break;
	case JIT_WIRE_LATE_LINES:
		check_late_lines(checker, record);
		break;
	case JIT_WIRE_TIER:
		check_tier(checker, record);
		break;
	case JIT_WIRE_THREAD:
		check_thread(checker, record);
		break;
	case JIT_WIRE_INTERPRETER:
		checker->has_interpreter = true;
		break;
	case JIT_WIRE_METHODS:
		check_methods(checker, record);
		break;
	case JIT_WIRE_METHODS_END:
	case JIT_WIRE_GAP:
		break;
	case JIT_WIRE_UNLOAD:
		check_unload(checker, record);
		break;
	case JIT_WIRE_UNWINDING:
		check_unwinding(checker, record);
		break;
	case JIT_WIRE_CLOSE:
		checker->close_at = record->offset;
		break;
	default:
		flag(checker, record, "record id 0x%x is not defined", record->id);
		break;
	}
	return 0;
}

void jit_checker__end(struct jit_checker *checker)
{
	flag_unused_tier(checker);
	flag_unused_unwinding(checker);
}

void jit_checker__free(struct jit_checker *checker)
{
	jit_array__free(&checker->code);
	jit_table__free(&checker->code_by_index);
	jit_table__free(&checker->code_by_addr);
	jit_table__free(&checker->code_by_table);
}
