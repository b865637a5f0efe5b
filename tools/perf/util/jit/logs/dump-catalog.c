// SPDX-License-Identifier: GPL-2.0
/* The catalog of a dump. An entry is a load with the tables before it, a method, or a thread. */
#include <unistd.h>

#include "dump.h"

/* A record's size has 32 bits. */
#define MAX_GAP (1U << 30)

/* The records since the last entry, which wait for their load. */
struct group {
	uint64_t from, addr;
	bool is_open, has_table, has_unwinding;
};

static void clear(struct jit_catalog *base)
{
	jit_table__free(&((struct jit_dump_catalog *)base)->by_address);
}

/* Records that readers pass over take the place of those in the gap. */
static void erase(const struct jit_file *file, int fd, struct jit_passage gap)
{
	(void)file;
	while (gap.from + JIT_WIRE_PREFIX_SIZE <= gap.to) {
		uint32_t size = gap.to - gap.from < 2ULL * MAX_GAP ? gap.to - gap.from : MAX_GAP;
		const uint32_t prefix[JIT_WIRE_PREFIX_SIZE / sizeof(uint32_t)] = { JIT_WIRE_GAP, size };

		if (pwrite(fd, prefix, sizeof(prefix), (off_t)gap.from) != sizeof(prefix))
			return;
		if (size >= JIT_LEAST_HOLE)
			jit_punch_hole(fd, (struct jit_passage){ gap.from + sizeof(prefix), gap.from + size });
		gap.from += size;
	}
}

static const struct jit_catalog_kind dump_kind = {
	.size = sizeof(struct jit_dump_catalog), .clear = clear, .erase = erase,
};

static int add_load(struct jit_dump_catalog *catalog, const struct jit_process *process,
		    const struct jit_wire_record *load, const struct group *group)
{
	struct jit_passage passage = { group->from, load->offset + load->size };
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct jit_mapping *mapping = jit_process__mapping(process, load->addr, JIT_NEVER - 1, &cell);
	struct jit_catalog *base = &catalog->base;
	uint32_t index = base->entries.count;
	/* V8 runs the code in its file at other addresses too. */
	bool is_in_file = mapping && mapping->backing == JIT_BACKING_FILE;
	int err = 0;

	if (group->has_unwinding)
		base->spared = passage;
	if (!load->code_size)
		return 0;
	err = jit_catalog__add(base, load->addr, load->code_size, load->name, passage,
			       is_in_file ? JIT_ENTRY_ALWAYS_READ : 0);
	if (!err && base->spared.to && !group->has_unwinding)
		err = jit_catalog__attach(base, index, base->spared, 0);
	/* The clock is judged by the first load. */
	if (!err && !catalog->has_loads)
		err = jit_catalog__add(base, 0, 0, jit_str(""), passage, JIT_ENTRY_ALWAYS_READ);
	catalog->has_loads = true;
	return err;
}

static int add_unload(struct jit_dump_catalog *catalog, uint64_t addr, struct jit_passage passage)
{
	struct jit_catalog *base = &catalog->base;
	uint32_t index;

	for (; catalog->indexed < base->entries.count; catalog->indexed++) {
		const struct jit_catalog_entry *entry = &base->entries.at[catalog->indexed];

		if (!(entry->flags & JIT_ENTRY_ATTACHED) &&
		    jit_table__set(&catalog->by_address, entry->layer.start, catalog->indexed))
			return -ENOMEM;
	}
	index = jit_table__get(&catalog->by_address, addr);
	return index == JIT_NONE ? 0 : jit_catalog__attach(base, index, passage, JIT_ENTRY_UNLOAD);
}

/* An interpreter's frame holds the id of its method, so ids are sampled as addresses are. */
static int add_methods(struct jit_catalog *catalog, struct jit_wire_record *record,
		       struct jit_passage passage)
{
	struct jit_wire_method method;
	int err = 0;

	for (uint64_t i = 0; i < record->nr_rows && !err && jit_wire__method(&record->rows, &method); i++)
		err = jit_catalog__add(catalog, method.id, 1, jit_str(""), passage, 0);
	return err;
}

/* Returns -EINVAL for a record whose meaning depends on others that may lie anywhere. */
static int add_record(struct jit_dump_catalog *catalog, const struct jit_process *process,
		      struct jit_wire_record *record, struct group *group)
{
	struct jit_passage passage = { record->offset, record->offset + record->size };
	bool is_astray = group->has_table && group->addr != record->addr;

	switch (record->id) {
	case JIT_WIRE_LINES:
	case JIT_WIRE_INLINES:
		group->is_open = group->has_table = true;
		group->addr = record->addr;
		return is_astray ? -EINVAL : 0;
	case JIT_WIRE_UNWINDING:
		group->is_open = group->has_unwinding = true;
		return 0;
	case JIT_WIRE_TIER:
		group->is_open = true;
		return 0;
	case JIT_WIRE_LOAD:
		group->is_open = false;
		return is_astray ? -EINVAL : add_load(catalog, process, record, group);
	case JIT_WIRE_UNLOAD:
		return add_unload(catalog, record->addr, passage);
	case JIT_WIRE_METHODS:
		return add_methods(&catalog->base, record, passage);
	case JIT_WIRE_THREAD:
		/* A thread is gone when another has its stack. */
		return jit_catalog__add(&catalog->base, record->stack_size ? record->stack_start : record->tid,
					record->stack_size ?: 1, record->name, passage, JIT_ENTRY_ALWAYS_READ);
	case JIT_WIRE_INTERPRETER:
	case JIT_WIRE_METHODS_END:
		return jit_catalog__add(&catalog->base, 0, 0, jit_str(""), passage, JIT_ENTRY_ALWAYS_READ);
	case JIT_WIRE_MOVE:
	case JIT_WIRE_LATE_LINES:
		return -EINVAL;
	default:
		return 0;
	}
}

static int add_new_records(struct jit_dump_catalog *catalog, const struct jit_file *file,
			   struct jit_wire wire, const struct jit_process *process)
{
	struct group group = { .from = catalog->base.size };
	struct jit_wire_record record = { 0 };
	int err = 0;

	wire.offset = group.from;
	while (!err && jit_wire__next(&wire, &record)) {
		err = add_record(catalog, process, &record, &group);
		catalog->is_shared |= record.id == JIT_WIRE_LOAD && record.pid != wire.header.pid;
		if (!group.is_open)
			group = (struct group){ .from = wire.offset };
	}
	jit_catalog__advance(&catalog->base, file, group.from);
	/* A fault at the end is a record that is still being written. */
	return !err && wire.fault && jit_wire__resync(&wire) ? -EINVAL : err;
}

static int consult(struct jit_dump *dump, struct jit_wire wire, const struct jit_process *process)
{
	struct jit_dump_catalog *catalog = dump->catalog;
	struct jit_catalog *base = &catalog->base;
	uint32_t count = base->entries.count;
	int err;

	base->start = wire.offset;
	base->size = jit_max(base->size, base->start);
	base->is_inherited |= catalog->is_shared;
	err = jit_catalog__prune(base, &dump->source.file);
	if (base->entries.count != count) {
		clear(base);
		catalog->indexed = 0;
	}
	return err ?: jit_catalog__select(base, &dump->passages) ?:
	       add_new_records(catalog, &dump->source.file, wire, process);
}

int jit_dump__consult(struct jit_dump *dump, struct jit_catalogs *all, const struct jit_process *process)
{
	const struct jit_file *file = &dump->source.file;
	struct jit_dump_catalog *catalog;
	struct jit_wire wire;
	int err = 0;

	if (!jit_wire__open(&wire, file->data, file->size) || wire.file.swap)
		return 0;
	catalog = (struct jit_dump_catalog *)jit_catalogs__get(all, &dump_kind, file, process);
	if (!catalog)
		return -ENOMEM;
	dump->catalog = catalog;
	if (!catalog->is_read_whole)
		err = consult(dump, wire, process);
	if (err != -EINVAL && !catalog->is_read_whole)
		return err;
	catalog->is_read_whole = true;
	clear(&catalog->base);
	jit_array__free(&catalog->base.entries);
	jit_array__free(&dump->passages.list);
	dump->passages.is_partial = false;
	return 0;
}

void jit_dump__recall(struct jit_dump *dump)
{
	struct jit_dump_catalog *catalog = dump->catalog;

	dump->source.runtime = catalog->runtime = catalog->runtime ?: dump->source.runtime;
	catalog->is_unbiased |= !dump->line_bias;
	if (catalog->is_unbiased)
		dump->line_bias = 0;
	jit_array__for_each(code, &dump->codes) {
		if (jit_dump__offset_of(dump, code) <= catalog->last_code)
			dump->first_new_code++;
		else
			catalog->last_code = jit_dump__offset_of(dump, code);
	}
}
