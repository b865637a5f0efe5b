// SPDX-License-Identifier: GPL-2.0
#include "annex.h"

#include "dump.h"

/* With a poor clock, a look-up could go by any number of methods. Past these it gives none. */
#define MOST_IN_DOUBT 8
/* Only the interpreters of 64-bit processes are described. */
#define WORD 8
#define ORIGIN_SIZE 8

static int add_entry(struct jit_annex_index *index, uint64_t key, uint64_t since, uint32_t record,
		     uint32_t offset)
{
	const struct jit_annex_entry entry = { key, since, record, offset };

	return jit_array__push(&index->entries, entry);
}

static int sort_index(struct jit_annex_index *index)
{
	if (jit_array__sort(&index->entries, since))
		return -ENOMEM;
	return jit_array__sort(&index->entries, key);
}

/* The entries with @key that began by @time. */
static struct jit_annex_span find_entries(const struct jit_annex_index *index, uint64_t key,
					  uint64_t time)
{
	uint32_t end = jit_array__count_up_to(&index->entries, key, key), first = 0;

	if (!end || index->entries.at[end - 1].key != key)
		return (struct jit_annex_span){ end, end };
	if (key)
		first = jit_array__count_up_to(&index->entries, key, key - 1);
	end = first + jit_count_up_to(index->entries.at + first, end - first,
				      sizeof(*index->entries.at),
				      offsetof(struct jit_annex_entry, since), time);
	return (struct jit_annex_span){ first, end };
}

static int add_record(struct jit_annex *annex, const struct jit_wire_record *wire, uint64_t since,
		      uint64_t time)
{
	struct jit_annex_record record = { .id = wire->id, .since = since, .time = time };
	uint32_t number = annex->records.count;
	int err = 0;

	switch (wire->id) {
	case JIT_WIRE_INTERPRETER:
		annex->layout = wire->layout;
		annex->has_layout = wire->layout.method_slot % WORD == 0 &&
				    wire->layout.bytecode_slot % WORD == 0;
		return 0;
	case JIT_WIRE_METHODS:
		record.name = wire->name;
		record.rows = wire->rows;
		record.nr_rows = wire->nr_rows;
		break;
	case JIT_WIRE_METHODS_END:
		err = add_entry(&annex->ends, time, since, number, 0);
		break;
	case JIT_WIRE_THREAD:
		record.name = wire->name;
		record.pid = wire->pid;
		record.tid = wire->tid;
		record.stack_start = wire->stack_start;
		record.stack_size = wire->stack_size;
		/* A thread's record has one time, so it takes the middle of what a poor clock allows. */
		record.since = record.time = since + (time - since) / 2;
		err = add_entry(&annex->by_tid, wire->tid, record.time, number, 0);
		if (!err)
			err = add_entry(&annex->by_stack, wire->stack_start, record.time, number, 0);
		break;
	default:
		return 0;
	}
	return err ? err : jit_array__push(&annex->records, record);
}

static int sort_indices(struct jit_annex *annex)
{
	if (sort_index(&annex->by_tid) || sort_index(&annex->by_stack))
		return -ENOMEM;
	return sort_index(&annex->ends);
}

int jit_annex__read_dumps(struct jit_annex *annex, const struct jit_process *process)
{
	jit_array__for_each(note, &process->notes) {
		struct jit_wire wire = ((const struct jit_dump *)note->dump)->wire;
		struct jit_wire_record record;

		/* A record that cannot be read, or no longer, may have replaced earlier methods. */
		wire.offset = note->offset;
		if (!note->offset || !jit_wire__next(&wire, &record))
			record.id = JIT_WIRE_METHODS_END;
		if (add_record(annex, &record, note->since, note->time))
			return -ENOMEM;
	}
	return sort_indices(annex);
}

int jit_annex__read_section(struct jit_annex *annex, const void *data, size_t size)
{
	struct jit_wire_record record;
	struct jit_wire wire;

	if (!jit_wire__open(&wire, data, size))
		return 0;
	while (jit_wire__next(&wire, &record)) {
		bool has_since = record.id == JIT_WIRE_METHODS || record.id == JIT_WIRE_METHODS_END;

		if (add_record(annex, &record, has_since ? record.since : record.time, record.time))
			return -ENOMEM;
	}
	/* The rest may have replaced any of the methods. */
	if (wire.fault)
		annex->has_layout = false;
	return sort_indices(annex);
}

void jit_annex__free(struct jit_annex *annex)
{
	jit_array__free(&annex->records);
	jit_array__free(&annex->by_tid.entries);
	jit_array__free(&annex->by_stack.entries);
	jit_array__free(&annex->ends.entries);
	jit_array__free(&annex->methods.entries);
}

int jit_annex__index_methods(struct jit_annex *annex)
{
	if (annex->has_indexed_methods)
		return 0;
	annex->methods.entries.count = 0;
	for (uint32_t number = 0; number < annex->records.count; number++) {
		const struct jit_annex_record *record = &annex->records.at[number];
		struct jit_cursor rows = record->rows;
		struct jit_wire_method method;

		for (uint32_t i = 0; i < record->nr_rows; i++) {
			uint32_t offset = rows.at - record->rows.at;

			if (!jit_wire__method(&rows, &method))
				break;
			if (add_entry(&annex->methods, method.id, record->since, number, offset))
				return -ENOMEM;
		}
	}
	if (sort_index(&annex->methods))
		return -ENOMEM;
	annex->has_indexed_methods = true;
	return 0;
}

static const struct jit_annex_record *record_of(const struct jit_annex *annex,
						const struct jit_annex_index *index, uint32_t entry)
{
	return &annex->records.at[index->entries.at[entry].record];
}

struct jit_str jit_annex__read_method(const struct jit_annex *annex, uint32_t entry,
				      struct jit_wire_method *method)
{
	const struct jit_annex_record *record = record_of(annex, &annex->methods, entry);
	struct jit_cursor rows = record->rows;
	const uint8_t *start;

	jit_cursor__take(&rows, annex->methods.entries.at[entry].offset);
	start = rows.at;
	jit_wire__method(&rows, method);
	/* Only a method that is alone in its record has origins, and they are the rest of that. */
	return (struct jit_str){ (const char *)start, (record->nr_rows == 1 ? rows.end : rows.at) - start };
}

/* The text at @offset of @texts. Empty if it is damaged. */
static struct jit_str text_at(struct jit_cursor texts, uint16_t offset)
{
	struct jit_str text;

	jit_cursor__take(&texts, offset);
	text = jit_cursor__string(&texts);
	return jit_cursor__ok(&texts) && text.size <= JIT_MAX_NAME ? text : jit_str("");
}

bool jit_annex__origin(const struct jit_annex *annex, uint32_t entry, uint64_t offset,
		       struct jit_annex_origin *origin)
{
	struct jit_wire_method method;
	struct jit_str bytes = jit_annex__read_method(annex, entry, &method);
	struct jit_cursor in = jit_cursor(bytes.data, bytes.size, method.lines.swap), rows;
	uint32_t count = 0;

	jit_wire__method(&in, &method);
	rows = jit_cursor__items(&in, jit_cursor__u32(&in), ORIGIN_SIZE);
	if (!jit_cursor__ok(&in))
		return false;
	while (jit_cursor__left(&method.lines) && jit_cursor__u16(&method.lines) <= offset) {
		jit_cursor__u16(&method.lines);
		count++;
	}
	if (!count)
		return false;
	jit_cursor__items(&rows, count - 1, ORIGIN_SIZE);
	origin->file = text_at(in, jit_cursor__u16(&rows));
	origin->function = text_at(in, jit_cursor__u16(&rows));
	origin->line = jit_cursor__u32(&rows);
	return jit_cursor__ok(&rows) && origin->file.size && origin->line;
}

/* Whether methods that began at @since may have been ended by @time. */
static bool has_ended(const struct jit_annex *annex, uint64_t since, uint64_t time)
{
	const struct jit_annex_index *ends = &annex->ends;
	uint32_t earlier = since ? jit_array__count_up_to(&ends->entries, key, since - 1) : 0;

	return earlier < ends->entries.count && ends->entries.at[earlier].since <= time;
}

bool jit_annex__method(const struct jit_annex *annex, uint64_t id, uint64_t time,
		       struct jit_wire_method *method, struct jit_str *file,
		       struct jit_annex_span *span)
{
	struct jit_annex_span all = find_entries(&annex->methods, id, time);
	const struct jit_annex_record *newest;
	struct jit_wire_method earlier;

	*span = (struct jit_annex_span){ all.end, all.end };
	if (all.first == all.end)
		return false;
	newest = record_of(annex, &annex->methods, --span->first);
	jit_annex__read_method(annex, span->first, method);
	*file = newest->name;

	/* Until a method is sure to have come, the one before it may still have had the id. */
	while (span->first > all.first && time < record_of(annex, &annex->methods, span->first)->time) {
		jit_annex__read_method(annex, --span->first, &earlier);
		if (span->end - span->first > MOST_IN_DOUBT || earlier.bytecodes != method->bytecodes ||
		    !jit_str__equal(earlier.name, method->name))
			return false;
	}
	return method->name.size && method->name.size <= JIT_MAX_NAME &&
	       !has_ended(annex, newest->since, time);
}

/* The kernel keeps a name's first bytes. Newer JVMs give it the first few, "..", and the last few. */
static bool is_short_for(const struct jit_comm *comm, struct jit_str name)
{
	size_t size = strnlen(comm->name, sizeof(comm->name));
	const char *gap = memmem(comm->name, size, "..", 2);

	if (size < JIT_COMM_SIZE - 1 || name.size < size)
		return jit_str__equal((struct jit_str){ comm->name, size }, name);
	return !memcmp(comm->name, name.data, gap ? (size_t)(gap - comm->name) : size);
}

/*
 * A thread runs for a moment before its runtime tells of it, and may run for long before an agent
 * attaches. Its first name is taken for that time too, unless the kernel knew it by another one.
 */
static bool is_first_name(const struct jit_annex_record *record, const struct jit_comm *comm,
			  const struct jit_thread_moment *moment)
{
	const struct jit_comm *then = jit_threads__find(moment->threads, moment->tid, record->time);
	bool is_inherited = comm->born && comm->time == comm->born;

	return then && then->born == comm->born &&
	       (then == comm || is_inherited || is_short_for(comm, record->name));
}

static const struct jit_annex_record *find_by_tid(const struct jit_annex *annex,
						  const struct jit_thread_moment *moment,
						  const struct jit_comm *comm)
{
	const struct jit_annex_index *index = &annex->by_tid;
	struct jit_annex_span span = find_entries(index, moment->tid, moment->time);
	const struct jit_annex_record *record;

	if (span.first < span.end) {
		record = record_of(annex, index, span.end - 1);
		if (record->time >= comm->born)
			return comm->time <= record->time || is_short_for(comm, record->name) ?
			       record : NULL;
	}
	if (span.end == index->entries.count || index->entries.at[span.end].key != moment->tid)
		return NULL;
	record = record_of(annex, index, span.end);
	return is_first_name(record, comm, moment) ? record : NULL;
}

/*
 * A runtime in a container knows its threads by other ids than the recording does, but their stacks
 * tell them apart. A stack may have passed to a thread that is not logged, so the names must agree.
 */
static const struct jit_annex_record *find_by_stack(const struct jit_annex *annex,
						    const struct jit_thread_moment *moment,
						    const struct jit_comm *comm)
{
	const struct jit_annex_index *index = &annex->by_stack;
	uint32_t below = jit_array__count_up_to(&index->entries, key, moment->sp);
	const struct jit_annex_record *record;
	struct jit_annex_span span;

	if (!below)
		return NULL;
	span = find_entries(index, index->entries.at[below - 1].key, moment->time);
	if (span.first == span.end)
		return NULL;
	record = record_of(annex, index, span.end - 1);
	if (moment->sp - record->stack_start >= record->stack_size || record->time < comm->born)
		return NULL;
	return is_short_for(comm, record->name) ? record : NULL;
}

struct jit_str jit_annex__thread_name(const struct jit_annex *annex,
				      const struct jit_thread_moment *moment)
{
	static const struct jit_comm unknown;
	const struct jit_annex_record *record;
	const struct jit_comm *comm;

	if (!annex->by_tid.entries.count)
		return jit_str("");
	comm = jit_threads__find(moment->threads, moment->tid, moment->time);
	if (!comm)
		comm = &unknown;
	if (record_of(annex, &annex->by_tid, 0)->pid == moment->pid)
		record = find_by_tid(annex, moment, comm);
	else
		record = find_by_stack(annex, moment, comm);
	return record ? record->name : jit_str("");
}

int jit_annex__index_tiers(struct jit_annex_index *index, const void *data, size_t size)
{
	struct jit_wire_record record;
	struct jit_wire wire;

	if (size > UINT32_MAX || !jit_wire__open(&wire, data, size))
		return 0;
	while (jit_wire__next(&wire, &record)) {
		if (record.id == JIT_WIRE_TIER && add_entry(index, record.addr, 0, 0, record.offset))
			return -ENOMEM;
	}
	return sort_index(index);
}

struct jit_str jit_annex__tier(const struct jit_annex_index *index, const void *data, size_t size,
			       uint64_t address)
{
	struct jit_annex_span span = find_entries(index, address, 0);
	struct jit_wire_record record;
	struct jit_wire wire;

	if (span.first == span.end || !jit_wire__open(&wire, data, size))
		return jit_str("");
	wire.offset = index->entries.at[span.first].offset;
	return jit_wire__next(&wire, &record) && record.id == JIT_WIRE_TIER ? record.name :
									      jit_str("");
}
