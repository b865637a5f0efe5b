// SPDX-License-Identifier: GPL-2.0
#include "dump.h"

#include <inttypes.h>

#include "quirks.h"

/* A dump that is damaged in many places is reported for the first few. */
#define MAX_FAULTS_SHOWN 3
/* Examining one takes a walk over all stays. */
#define MAX_FAULTS_EXAMINED 64

struct dump_reader {
	struct jit_dump *dump;
	struct jit_diag *diag;
	/* Most dumps never move or unload, so this only takes in the stays when one does. */
	struct jit_table stay_by_addr;
	uint32_t indexed;
	uint64_t unwinding;
	unsigned int faults;
	bool wide;
};

static bool may_warn(struct dump_reader *reader)
{
	return reader->faults++ < MAX_FAULTS_SHOWN;
}

static int add_stay(struct dump_reader *reader, const struct jit_wire_record *record, uint32_t code)
{
	struct jit_dump *dump = reader->dump;
	struct jit_stay stay = { record->addr, record->time, JIT_NEVER, code, record->pid };

	if (!dump->codes.at[code].size || stay.addr + dump->codes.at[code].size < stay.addr)
		return 0;
	reader->wide |= stay.addr > UINT32_MAX;
	dump->first_time = jit_min(dump->first_time, stay.from);
	dump->last_time = jit_max(dump->last_time, stay.from);
	return jit_array__push(&dump->stays, stay);
}

static int load(struct dump_reader *reader, const struct jit_wire_record *record)
{
	struct jit_dump *dump = reader->dump;
	struct jit_described described = { .unwinding = reader->unwinding };
	struct jit_code code = {
		.source = &dump->source,
		.name = record->name.data,
		.name_size = record->name.size,
		.size = record->code_size,
		.addr = record->addr,
		.index = record->index,
	};

	jit_quirks__note_load(dump, record->name);
	if (record->name.size > JIT_MAX_NAME || record->code_size > JIT_MAX_CODE_SIZE) {
		if (may_warn(reader))
			jit_diag__warn(reader->diag, "%s: the function at byte %" PRIu64 " is past the limit of %s and is left out",
				       dump->source.file.path, record->offset,
				       record->name.size > JIT_MAX_NAME ? "1 MiB for a name" :
									  "1 GiB for code");
		/* Whatever was at its address is gone all the same. */
		code.name = NULL;
		code.name_size = 0;
		code.size = jit_min(record->code_size, JIT_MAX_CODE_SIZE);
	}
	return jit_array__push(&dump->codes, code) ?: jit_array__push(&dump->described, described) ?:
	       add_stay(reader, record, dump->codes.count - 1);
}

/* Ends the latest stay that starts at @addr, and gives its code; JIT_NONE if there is none. */
static int end_stay(struct dump_reader *reader, uint64_t addr, uint64_t time, uint32_t *code)
{
	struct jit_stay *stays = reader->dump->stays.at;
	uint32_t index;

	for (; reader->indexed < reader->dump->stays.count; reader->indexed++) {
		if (jit_table__set(&reader->stay_by_addr, stays[reader->indexed].addr, reader->indexed))
			return -ENOMEM;
	}
	index = jit_table__get(&reader->stay_by_addr, addr);
	*code = JIT_NONE;
	if (index != JIT_NONE && stays[index].until == JIT_NEVER) {
		stays[index].until = time;
		*code = stays[index].code;
	}
	return 0;
}

static int add_table(struct jit_dump *dump, const struct jit_wire_record *record,
		     enum jit_table_kind kind)
{
	struct jit_cursor rows = record->rows;
	struct jit_loose_table table = {
		record->offset, record->addr, jit_cursor__u64(&rows) - record->addr, dump->codes.count,
		kind, false,
	};

	return record->nr_rows ? jit_array__push(&dump->loose, table) : 0;
}

static int take_record(struct dump_reader *reader, const struct jit_wire_record *record)
{
	uint32_t code;
	int err;

	switch (record->id) {
	case JIT_WIRE_LOAD:
		return load(reader, record);
	case JIT_WIRE_MOVE:
		err = end_stay(reader, record->old_addr, record->time, &code);
		return err || code == JIT_NONE ? err : add_stay(reader, record, code);
	case JIT_WIRE_UNLOAD:
		return end_stay(reader, record->addr, record->time, &code);
	case JIT_WIRE_LINES:
		return add_table(reader->dump, record, JIT_TABLE_LINES);
	case JIT_WIRE_INLINES:
		return add_table(reader->dump, record, JIT_TABLE_INLINES);
	case JIT_WIRE_UNWINDING:
		reader->unwinding = record->offset;
		return 0;
	default:
		/* A close record ends nothing: processes that share a dump each write one. */
		return 0;
	}
}

static void mark_gap(struct jit_dump *dump)
{
	struct jit_loose_table *tables = dump->loose.at;
	uint32_t count = dump->loose.count;

	for (uint32_t i = count; i && !tables[i - 1].before_gap; i--) {
		if (tables[i - 1].next_code != dump->codes.count ||
		    tables[i - 1].addr != tables[count - 1].addr)
			break;
		tables[i - 1].before_gap = true;
	}
}

/* A load that is lost still tells that the code before it is gone, and must not lend its name. */
static void end_replaced_code(struct dump_reader *reader)
{
	struct jit_dump *dump = reader->dump;
	struct jit_wire_record lost;

	if (reader->faults > MAX_FAULTS_EXAMINED || !jit_wire__lost_load(&dump->wire, &lost))
		return;
	jit_array__for_each(stay, &dump->stays) {
		if (lost.addr - stay->addr < dump->codes.at[stay->code].size && stay->from <= lost.time)
			stay->until = jit_min(stay->until, lost.time);
	}
}

/* Returns whether there are whole records after the fault. */
static bool recover(struct dump_reader *reader)
{
	struct jit_dump *dump = reader->dump;
	struct jit_wire *wire = &dump->wire;
	const char *path = dump->source.file.path;
	uint64_t offset = wire->offset;

	reader->unwinding = 0;
	end_replaced_code(reader);
	if (!jit_wire__resync(wire)) {
		jit_diag__warn(reader->diag, "%s %s at byte %" PRIu64 "; the %u function%s used",
			       path, wire->fault, offset, dump->codes.count,
			       dump->codes.count == 1 ? " before it is" : "s before it are");
		return false;
	}
	if (may_warn(reader))
		jit_diag__warn(reader->diag, "%s is damaged at byte %" PRIu64 ": it %s; reading goes on %" PRIu64 " bytes later",
			       path, offset, wire->fault, wire->offset - offset);
	return true;
}

int jit_dump__read(struct jit_dump *dump, struct jit_diag *diag)
{
	struct dump_reader reader = { .dump = dump, .diag = diag };
	const struct jit_file *file = &dump->source.file;
	struct jit_wire *wire = &dump->wire;
	struct jit_wire_record record;
	int err = 0;

	dump->source.decode = jit_dump__decode;
	dump->first_time = JIT_NEVER;
	if (!jit_wire__open(wire, file->data, file->size)) {
		jit_diag__warn(diag, "%s %s at byte 0; none of its functions can be named", file->path,
			       wire->fault);
		return 0;
	}
	do {
		while (!err && jit_wire__next(wire, &record))
			err = take_record(&reader, &record);
		mark_gap(dump);
	} while (!err && wire->fault && recover(&reader));
	jit_table__free(&reader.stay_by_addr);

	dump->source.pid = wire->header.pid;
	dump->source.target = jit_target(wire->header.machine, wire->file.swap, reader.wide);
	dump->line_bias = jit_quirks__line_bias(dump);
	err = err ?: jit_dump__pair_tables(dump);
	jit_array__free(&dump->loose);
	return err;
}

void jit_dump__delete(struct jit_dump *dump)
{
	if (!dump)
		return;
	jit_array__free(&dump->codes);
	jit_array__free(&dump->described);
	jit_array__free(&dump->stays);
	jit_table__free(&dump->scripts);
	jit_file__close(&dump->source.file);
	free(dump);
}
