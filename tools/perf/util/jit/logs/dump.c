// SPDX-License-Identifier: GPL-2.0
#include "dump.h"

#include <inttypes.h>

#include "urls.h"

/* A dump that is damaged in many places is reported for the first few. */
#define MAX_FAULTS_SHOWN 3
/* Examining one takes a walk over all stays. */
#define MAX_FAULTS_EXAMINED 64
#define LATE_LOADS 64

struct dump_reader {
	struct jit_dump *dump;
	struct jit_diag *diag;
	/* Most dumps never move or unload, so this only takes in the stays when one does. */
	struct jit_table stay_by_addr;
	uint32_t indexed;
	uint64_t unwinding;
	uint64_t tier, tier_addr;	/* the offset of a tier that waits for its load, or 0 */
	uint64_t latest_note;		/* the latest time of a note */
	unsigned int faults;
	bool wide;
};

static bool may_warn(struct dump_reader *reader)
{
	return reader->faults++ < MAX_FAULTS_SHOWN;
}

static int set_extra(struct jit_extras *extras, uint32_t code, uint64_t offset)
{
	if (jit_array__push(&extras->offsets, offset))
		return -ENOMEM;
	return jit_table__set(&extras->by_code, code, extras->offsets.count - 1);
}

static uint64_t get_extra(const struct jit_extras *extras, uint32_t code)
{
	uint32_t index = jit_table__get(&extras->by_code, code);

	return index == JIT_NONE ? 0 : extras->offsets.at[index];
}

static void free_extras(struct jit_extras *extras)
{
	jit_table__free(&extras->by_code);
	jit_array__free(&extras->offsets);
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
		.bytes = record->code,
	};

	if (record->name.size > JIT_MAX_NAME || record->code_size > JIT_MAX_CODE_SIZE) {
		if (may_warn(reader))
			jit_diag__warn(reader->diag, "dump-limit",
				       "%s: the function at byte %" PRIu64 " is past the limit of %s and is left out",
				       dump->source.file.path, record->offset,
				       record->name.size > JIT_MAX_NAME ? "1 MiB for a name" :
									  "1 GiB for code");
		/* Whatever was at its address is gone all the same. */
		code.name = NULL;
		code.name_size = 0;
		code.size = jit_min(record->code_size, JIT_MAX_CODE_SIZE);
	} else {
		struct jit_str name = record->name;

		if (jit_url__drop_source(&name, &dump->source.texts))
			return -ENOMEM;
		code.name = name.data;
		code.name_size = name.size;
	}
	if (reader->tier && reader->tier_addr == record->addr &&
	    set_extra(&dump->tiers, dump->codes.count, reader->tier))
		return -ENOMEM;
	reader->tier = 0;
	if (jit_array__push(&dump->codes, code) || jit_array__push(&dump->described, described))
		return -ENOMEM;
	return add_stay(reader, record, dump->codes.count - 1);
}

/* Gives the latest stay that starts at @addr if it has not ended, else NULL. */
static int find_stay(struct dump_reader *reader, uint64_t addr, struct jit_stay **stay)
{
	struct jit_stay *stays = reader->dump->stays.at;
	uint32_t index;

	*stay = NULL;
	for (; reader->indexed < reader->dump->stays.count; reader->indexed++) {
		if (jit_table__set(&reader->stay_by_addr, stays[reader->indexed].addr, reader->indexed))
			return -ENOMEM;
	}
	index = jit_table__get(&reader->stay_by_addr, addr);
	if (index != JIT_NONE && stays[index].until == JIT_NEVER)
		*stay = &stays[index];
	return 0;
}

static int move(struct dump_reader *reader, const struct jit_wire_record *record)
{
	struct jit_stay *stay;
	int err = find_stay(reader, record->old_addr, &stay);

	if (!stay)
		return err;
	stay->until = record->time;
	return add_stay(reader, record, stay->code);
}

static int unload(struct dump_reader *reader, const struct jit_wire_record *record)
{
	struct jit_stay *stay;
	int err = find_stay(reader, record->addr, &stay);

	if (stay)
		stay->until = record->time;
	return err;
}

static int add_late_lines(struct dump_reader *reader, const struct jit_wire_record *record)
{
	struct jit_stay *stay;
	int err = find_stay(reader, record->addr, &stay);

	return stay ? set_extra(&reader->dump->late_lines, stay->code, record->offset) : err;
}

static int add_note(struct dump_reader *reader, uint64_t offset, uint64_t since, uint64_t time)
{
	const struct jit_note note = { &reader->dump->source, offset, since, time };

	reader->latest_note = jit_max(reader->latest_note, time);
	return jit_array__push(&reader->dump->notes, note);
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
	reader->dump->last_stamp = jit_max(reader->dump->last_stamp, record->time);
	switch (record->id) {
	case JIT_WIRE_LOAD:
		return load(reader, record);
	case JIT_WIRE_MOVE:
		return move(reader, record);
	case JIT_WIRE_UNLOAD:
		return unload(reader, record);
	case JIT_WIRE_LINES:
		return add_table(reader->dump, record, JIT_TABLE_LINES);
	case JIT_WIRE_INLINES:
		return add_table(reader->dump, record, JIT_TABLE_INLINES);
	case JIT_WIRE_UNWINDING:
		reader->unwinding = record->offset;
		return 0;
	case JIT_WIRE_LATE_LINES:
		return add_late_lines(reader, record);
	case JIT_WIRE_TIER:
		reader->tier = record->offset;
		reader->tier_addr = record->addr;
		return 0;
	case JIT_WIRE_THREAD:
	case JIT_WIRE_INTERPRETER:
		return add_note(reader, record->offset, record->time, record->time);
	case JIT_WIRE_METHODS:
	case JIT_WIRE_METHODS_END:
		return add_note(reader, record->offset, record->since, record->time);
	case JIT_WIRE_GAP:
		reader->dump->has_gaps = true;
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

	reader->unwinding = reader->tier = 0;
	end_replaced_code(reader);
	if (!jit_wire__resync(wire)) {
		dump->cut = wire->fault;
		dump->cut_at = offset;
		return false;
	}
	if (may_warn(reader))
		jit_diag__warn(reader->diag, "dump-damaged",
			       "%s is damaged at byte %" PRIu64 ": it %s; reading goes on %" PRIu64 " bytes later",
			       path, offset, wire->fault, wire->offset - offset);
	return true;
}

/* One table does not show the bias, since many unbiased ones start that far in too. */
static uint64_t find_line_bias(const struct jit_dump *dump)
{
	const struct jit_runtime *runtime = dump->source.runtime;

	if (runtime && runtime->line_bias)
		return runtime->line_bias;
	if (dump->wire.header.signature == JIT_WIRE_SIGNED_LIBJITDUMP)
		return 0;
	jit_array__for_each(table, &dump->loose) {
		if (table->kind == JIT_TABLE_LINES && table->first_row != JIT_DUMP_STOCK_BIAS)
			return 0;
	}
	return JIT_DUMP_STOCK_BIAS;
}

static int read_passages(struct dump_reader *reader)
{
	struct jit_wire *wire = &reader->dump->wire;
	struct jit_wire_record record;
	int err = 0;

	jit_array__for_each(passage, &reader->dump->passages.list) {
		for (wire->offset = passage->from; wire->offset < passage->to && !err;) {
			if (!jit_wire__next(wire, &record))
				return 0;
			err = take_record(reader, &record);
		}
	}
	return err;
}

int jit_dump__read(struct jit_dump *dump, struct jit_diag *diag)
{
	struct dump_reader reader = { .dump = dump, .diag = diag };
	const struct jit_file *file = &dump->source.file;
	struct jit_wire *wire = &dump->wire;
	struct jit_wire_record record;
	int err;

	dump->source.decode = jit_dump__decode;
	dump->first_time = JIT_NEVER;
	if (!jit_wire__open(wire, file->data, file->size)) {
		jit_diag__warn(diag, "dump-damaged",
			       "%s %s at byte 0; none of its functions can be named", file->path,
			       wire->fault);
		return 0;
	}
	err = read_passages(&reader);
	do {
		while (!err && jit_wire__next(wire, &record))
			err = take_record(&reader, &record);
		mark_gap(dump);
		/* The lost records may have given the ids of earlier methods to other ones. */
		if (!err && wire->fault && dump->notes.count)
			err = add_note(&reader, 0, reader.latest_note, reader.latest_note);
	} while (!err && wire->fault && recover(&reader));
	jit_table__free(&reader.stay_by_addr);

	dump->source.pid = wire->header.pid;
	dump->source.target = jit_target(wire->header.machine, wire->file.swap, reader.wide);
	dump->source.runtime = jit_runtime__by_dump(dump);
	dump->source.has_lines = dump->loose.count || dump->late_lines.offsets.count;
	dump->line_bias = find_line_bias(dump);
	if (dump->catalog)
		jit_dump__recall(dump);
	if (!err)
		err = jit_dump__pair_tables(dump);
	jit_array__free(&dump->loose);
	return err;
}

bool jit_dump__reread(const struct jit_dump *dump, uint64_t offset, uint32_t id,
		      struct jit_wire_record *record)
{
	struct jit_wire wire = dump->wire;

	wire.offset = offset;
	return offset && jit_wire__next(&wire, record) && record->id == id;
}

struct jit_str jit_dump__tier(const struct jit_dump *dump, const struct jit_code *code)
{
	uint64_t offset = get_extra(&dump->tiers, code - dump->codes.at);
	struct jit_wire_record record;

	return jit_dump__reread(dump, offset, JIT_WIRE_TIER, &record) ? record.name : jit_str("");
}

static int add_late_rows(struct jit_wire_record *record, struct jit_tables *tables)
{
	struct jit_wire_row row = { .file = jit_str("") };

	if (tables->rows.count + record->nr_rows > JIT_MAX_ROWS)
		return -E2BIG;
	for (uint64_t i = 0; i < record->nr_rows; i++) {
		if (!jit_wire__row(&record->rows, &row))
			return -EINVAL;
		if (jit_array__push(&tables->rows, jit_row__from_wire(&row, record->addr)))
			return -ENOMEM;
	}
	return 0;
}

int jit_dump__add_late_lines(const struct jit_dump *dump, const struct jit_code *code,
			     struct jit_tables *tables)
{
	uint64_t load = (const uint8_t *)code->name - dump->source.file.data;
	uint64_t offset = get_extra(&dump->late_lines, code - dump->codes.at);
	JIT_ARRAY(uint64_t) chain = { 0 };
	struct jit_wire_record record;
	int err = 0;

	/* Each record points to the one before it. Those of the code all lie after its load. */
	while (!err && offset > load && jit_dump__reread(dump, offset, JIT_WIRE_LATE_LINES, &record) &&
	       record.addr == code->addr) {
		err = record.previous < offset ? jit_array__push(&chain, offset) : -EINVAL;
		offset = record.previous;
	}
	/* Of two rows for one offset the later counts, so they are added oldest first. */
	for (uint32_t i = chain.count; i && !err; i--) {
		if (jit_dump__reread(dump, chain.at[i - 1], JIT_WIRE_LATE_LINES, &record))
			err = add_late_rows(&record, tables);
	}
	jit_array__free(&chain);
	return err;
}

bool jit_dump__reuses_lately(const struct jit_dump *dump)
{
	const struct jit_stay *stays = dump->stays.at;

	for (uint32_t i = jit_sub_capped(dump->stays.count, LATE_LOADS); i < dump->stays.count; i++) {
		const struct jit_code *late = &dump->codes.at[stays[i].code];

		for (const struct jit_stay *stay = stays; stay < stays + i; stay++) {
			const struct jit_code *early = &dump->codes.at[stay->code];

			if (stay->addr < stays[i].addr + late->size &&
			    stays[i].addr < stay->addr + early->size && !jit_code__is_twin(early, late))
				return true;
		}
	}
	return false;
}

void jit_dump__delete(struct jit_dump *dump)
{
	if (!dump)
		return;
	if (dump->supplement)
		dump->supplement->delete(dump->supplement);
	jit_array__free(&dump->passages.list);
	jit_array__free(&dump->codes);
	jit_array__free(&dump->described);
	jit_array__free(&dump->stays);
	jit_array__free(&dump->notes);
	free_extras(&dump->tiers);
	free_extras(&dump->late_lines);
	jit_intern__free(&dump->script_keys);
	jit_array__free(&dump->script_codes);
	jit_texts__free(&dump->source.texts);
	jit_file__close(&dump->source.file);
	free(dump);
}
