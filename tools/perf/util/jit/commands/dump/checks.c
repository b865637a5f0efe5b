// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

#include <inttypes.h>

#include "../../base/file.h"

/* What V8 and LLVM add to line addresses. */
#define LINE_BIAS 0x40

#define flag_at(checker, offset, ...) jit_listing__flag((checker)->out, "byte", offset, __VA_ARGS__)
#define flag(checker, record, ...) flag_at(checker, (record)->offset, __VA_ARGS__)

/* Such a dump may use what jitdump-extensions(5) allows. */
static bool is_extended(const struct jit_checker *checker)
{
	return checker->header->signature == JIT_WIRE_SIGNED_LIBJITDUMP;
}

void jit_checker__header(struct jit_checker *checker)
{
	const struct jit_wire_header *header = checker->header;
	struct jit_str name = jit_path__name(jit_str(checker->out->path));
	uint64_t unknown_flags = header->flags & ~(uint64_t)JIT_WIRE_ARCH_TIMESTAMP;
	char *end = NULL;
	uint64_t named_pid = jit_str__starts(name, "jit-") ? strtoull(name.data + 4, &end, 10) : 0;

	if (header->version != 1)
		flag_at(checker, 0, "the version is %u, not 1", header->version);
	if (!header->machine || header->machine > UINT16_MAX)
		flag_at(checker, 0, "elf_mach is %u, which is no ELF machine", header->machine);
	if (unknown_flags)
		flag_at(checker, 0, "flags 0x%" PRIx64 " are not defined; stock perf refuses the file",
			unknown_flags);
	if (!header->pid)
		flag_at(checker, 0, "the pid is 0");
	else if (named_pid && !strcmp(end, ".dump") && named_pid != header->pid)
		flag_at(checker, 0, "the pid is %u, not the one in the file's name", header->pid);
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
	if (!checker->last_time && record->time < checker->header->time)
		flag(checker, record, "the first record is older than the header: they use two clocks");
	else if (record->time < checker->last_time)
		flag(checker, record, "the time stamp goes back by %" PRIu64,
		     checker->last_time - record->time);
	checker->last_time = record->time;
}

static void check_place(struct jit_checker *checker, const struct jit_wire_record *record)
{
	if (record->pid != checker->header->pid)
		flag(checker, record, "the pid is %u, but the header's is %u", record->pid,
		     checker->header->pid);
	if (record->vma != record->addr)
		flag(checker, record, "vma is 0x%" PRIx64 ", not the code's address", record->vma);
	if (!record->addr || record->addr + record->code_size < record->addr)
		flag(checker, record, "no code can be at 0x%" PRIx64 " with this size", record->addr);
}

static void check_extent(struct jit_checker *checker, const struct jit_checked_table *table,
			 int64_t size)
{
	struct jit_extent extent = table->extent;

	if (extent.least >= 0 && extent.most <= size)
		return;
	if (!table->is_lines || is_extended(checker) || extent.least < LINE_BIAS ||
	    extent.most > size + LINE_BIAS) {
		flag_at(checker, table->offset, "the table spans offsets %" PRId64 " to %" PRId64
			", but its code has %" PRId64 " bytes", extent.least, extent.most, size);
	} else if (!checker->told_of_bias) {
		checker->told_of_bias = true;
		flag_at(checker, table->offset,
			"rows seem to be 0x40 past their code, as V8 and LLVM write them; stock perf then shows wrong lines");
	}
}

static void meet_table(struct jit_checker *checker, const struct jit_table *by_addr,
		       const struct jit_wire_record *load)
{
	uint32_t index = jit_table__get(by_addr, load->addr);
	struct jit_checked_table *table = index == JIT_NONE ? NULL : &checker->tables.at[index];

	if (!table || table->has_load)
		return;
	table->has_load = true;
	check_extent(checker, table, (int64_t)load->code_size);
	if (table->is_lines && table->loads_before != checker->code.count)
		flag_at(checker, table->offset,
			"other loads come before this table's own; stock perf gives it to the wrong code");
}

static int check_load(struct jit_checker *checker, const struct jit_wire_record *load)
{
	const struct jit_checked_code code = { .addr = load->addr, .size = load->code_size };
	size_t after = load->body.end - (load->code + load->code_size);
	uint32_t index = checker->code.count;

	check_place(checker, load);
	if (!load->name.size)
		flag(checker, load, "the name is empty");
	else if (!jit_is_clean_text(load->name))
		flag(checker, load, "the name has control characters, or is not UTF-8");
	if (after)
		flag(checker, load, "the record is %zu byte%s longer than its name and code",
		     after, jit_plural(after));
	if (jit_table__get(&checker->code_by_index, load->index) != JIT_NONE)
		flag(checker, load, "code index %" PRIu64 " has been used before", load->index);
	meet_table(checker, &checker->lines_by_addr, load);
	meet_table(checker, &checker->inlines_by_addr, load);
	checker->unwinding_at = 0;
	return jit_array__push(&checker->code, code) ?:
	       jit_table__set(&checker->code_by_index, load->index, index) ?:
	       jit_table__set(&checker->code_by_addr, load->addr, index);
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

static int check_table(struct jit_checker *checker, const struct jit_wire_record *record)
{
	bool is_lines = record->id == JIT_WIRE_LINES;
	const struct jit_checked_table table = {
		.offset = record->offset,
		.addr = record->addr,
		.extent = is_lines ? jit_check_lines(checker->out, record, is_extended(checker)) :
				     jit_check_inlines(checker->out, record),
		.loads_before = checker->code.count,
		.is_lines = is_lines,
	};

	return jit_array__push(&checker->tables, table) ?:
	       jit_table__set(is_lines ? &checker->lines_by_addr : &checker->inlines_by_addr,
			      record->addr, checker->tables.count - 1);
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
	if (record->id == JIT_WIRE_PADDING)
		return 0;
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
		return check_table(checker, record);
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
	jit_array__for_each(table, &checker->tables) {
		uint32_t code = jit_table__get(&checker->code_by_addr, table->addr);

		if (table->has_load)
			continue;
		if (code < table->loads_before)
			flag_at(checker, table->offset,
				"the table comes after its load, not before; stock perf gives it to the next one");
		else
			flag_at(checker, table->offset, "no load at 0x%" PRIx64 " takes this table",
				table->addr);
	}
	flag_unused_unwinding(checker);
}

void jit_checker__free(struct jit_checker *checker)
{
	jit_array__free(&checker->code);
	jit_array__free(&checker->tables);
	jit_table__free(&checker->code_by_index);
	jit_table__free(&checker->code_by_addr);
	jit_table__free(&checker->lines_by_addr);
	jit_table__free(&checker->inlines_by_addr);
}
