// SPDX-License-Identifier: MIT OR GPL-2.0
/* The calls that log. Each checks its arguments, takes the process's lock, and appends a batch. */
#include <errno.h>
#include <stdlib.h>

#include "handle.h"
#include "late.h"
#include "perf-map.h"
#include "private.h"

/*
 * A batch that @adds code leaves room to unload all code. So once the disk is full or the cap is
 * reached, code that goes can still be ended, and its name is not given to what comes after it.
 */
static int begin(struct jitdump *dump, struct jitdump_batch *batch, size_t size, bool adds)
{
	struct jitdump_process *process = dump->process;
	int err = jitdump_need_file(process);

	if (!err && adds)
		err = jitdump_table__reserve(&process->code);
	if (err)
		return err;
	*batch = (struct jitdump_batch){
		.size = size,
		.spare = adds ? (uint64_t)(process->code->live + 1) * sizeof(struct wire_unload) : 0,
		.max_size = adds ? dump->max_size : UINT64_MAX,
		.no_mmap = dump->flags & JITDUMP_NO_MMAP,
	};
	return jitdump_file__begin(&process->file, batch);
}

static struct wire_load next_load(struct jitdump *dump, uint64_t time)
{
	return (struct wire_load){
		.prefix = { .id = JIT_WIRE_LOAD, .time = time ? time : jitdump_now(dump) },
		.pid = dump->process->guard->pid,
		.tid = jitdump_process__tid(dump->process),
		.index = dump->process->last_index + 1,
	};
}

/* Appends a record that stands alone. @body is all that follows the @prefix. */
static int append_record(struct jitdump *dump, struct wire_prefix prefix, const void *body,
			 size_t size, bool adds)
{
	struct jitdump_batch batch;
	int err = begin(dump, &batch, sizeof(prefix) + size, adds);
	char *out;

	if (err)
		return err;
	out = wire_put(batch.data, &prefix, sizeof(prefix));
	if (size)
		wire_put(out, body, size);
	return jitdump_file__commit(&dump->process->file, &batch, batch.size);
}

/* Writes the records and notes the code as live. On success the table owns @entry's name. */
static int append(struct jitdump *dump, const struct jitdump_records *records,
		  struct jitdump_entry *entry)
{
	struct jitdump_process *process = dump->process;
	const struct jitdump_code *code = records->code;
	struct wire_load load = next_load(dump, code->timestamp);
	struct jitdump_batch batch;
	int err = begin(dump, &batch, records->size, true);

	if (err)
		return err;
	entry->key = code->address;
	entry->size = code->size;
	entry->index = load.index;
	entry->value = process->file.used;
	if (records->tier_size || records->inlines.size || records->unwind.size)
		entry->value |= JITDUMP_NO_MORE_LINES;
	err = jitdump_file__commit(&process->file, &batch,
				   jitdump_records__write(records, &load, batch.data));
	if (err)
		return err;
	process->last_index++;
	jitdump_table__set(process->code, entry);
	return 0;
}

static bool is_inherited(const struct jitdump_process *process, const struct jitdump_entry *entry)
{
	return entry->index <= process->inherited_index;
}

/* Returns the descriptor of the dump that holds @entry's records, or -ESTALE. */
static int dump_of(const struct jitdump_process *process, const struct jitdump_entry *entry)
{
	if (is_inherited(process, entry))
		return jitdump_ancestors__find(&process->ancestors, entry);
	return jitdump_file__check(&process->file) ? -ESTALE : process->file.fd.fd;
}

/* Logs the code at @entry again, with all the lines that it has been given and then @lines. */
static int reload(struct jitdump *dump, const struct jitdump_entry *entry,
		  const struct jitdump_line *lines, size_t nr_lines)
{
	struct jitdump_records records = { 0 };
	struct jitdump_entry again = { 0 };
	struct jitdump_late late = { 0 };
	int fd = dump_of(dump->process, entry);
	int err = fd < 0 ? fd : jitdump_late__read(&late, fd, entry, lines, nr_lines);

	/* A time from before the fork would put the copy outside the child's life. */
	if (is_inherited(dump->process, entry))
		late.code.timestamp = 0;
	if (!err && entry->name) {
		again.name = strdup(entry->name);
		err = again.name ? 0 : -ENOMEM;
	}
	if (!err)
		err = jitdump_records__prepare(&records, &late.code);
	if (!err)
		err = append(dump, &records, &again);
	if (err)
		free(again.name);
	jitdump_records__release(&records);
	jitdump_late__release(&late);
	return err;
}

/* Copies the records of inherited code into our dump. */
static void adopt(struct jitdump *dump, struct jitdump_entry *entry)
{
	const size_t size_at = offsetof(struct wire_prefix, size);
	struct jitdump_process *process = dump->process;
	struct jitdump_blob records = { 0 };
	uint64_t address = entry->key;
	int fd = dump_of(process, entry);
	struct jitdump_batch batch;
	uint32_t first_size;

	if (fd >= 0 && !jitdump_inherited__read(fd, entry, entry->value & JITDUMP_OFFSET_MASK,
						next_load(dump, 0), &records) &&
	    !begin(dump, &batch, records.size, true)) {
		memcpy(&first_size, records.data + size_at, sizeof(first_size));
		memset(records.data + size_at, 0, sizeof(first_size));
		wire_put(batch.data, records.data, records.size);
		entry = jitdump_table__find(process->code, address);
		if (!jitdump_file__commit(&process->file, &batch, first_size)) {
			entry->index = ++process->last_index;
			entry->value = (process->file.used - records.size) | JITDUMP_NO_MORE_LINES;
		}
	}
	free(records.data);
}

/*
 * Before the code at @address moves or goes, our dump needs a load of it with all its lines. If
 * that cannot be written, the move or the unload is still worth writing.
 */
static void settle(struct jitdump *dump, uint64_t address)
{
	struct jitdump_entry *entry = jitdump_table__find(dump->process->code, address);

	if (entry && entry->value & JITDUMP_HAS_LATE_LINES)
		reload(dump, entry, NULL, 0);
	else if (entry && is_inherited(dump->process, entry))
		adopt(dump, entry);
}

static bool has_own_late_lines(const struct jitdump_process *process,
			       const struct jitdump_entry *entry)
{
	return entry && entry->size && entry->value & JITDUMP_HAS_LATE_LINES &&
	       !is_inherited(process, entry);
}

void jitdump_settle_all(struct jitdump *dump)
{
	struct jitdump_process *process = dump->process;

	/* A reload may rebuild the table, which moves its entries. So make room first. */
	if (!process->code || jitdump_table__reserve(&process->code))
		return;
	for (size_t i = 0; i < process->code->count; i++)
		if (has_own_late_lines(process, &process->code->entries[i]))
			reload(dump, &process->code->entries[i], NULL, 0);
}

static int unload(struct jitdump *dump, uint64_t address, uint64_t time)
{
	struct jitdump_process *process = dump->process;
	struct jitdump_entry *entry = jitdump_table__find(process->code, address);
	const struct wire_unload record = {
		.prefix = { .id = JIT_WIRE_UNLOAD, .time = time ? time : jitdump_now(dump) },
		.pid = process->guard->pid,
		.tid = jitdump_process__tid(process),
		.address = address,
	};
	int err;

	if (!entry)
		return -ENOENT;
	err = append_record(dump, record.prefix, (const char *)&record + sizeof(record.prefix),
			    sizeof(record) - sizeof(record.prefix), false);
	if (!err)
		jitdump_table__remove(process->code, entry);
	return err;
}

/* Call this once @entry is in the table, where a new map finds it by itself. */
static int list_in_map(struct jitdump_process *process, const struct jitdump_entry *entry)
{
	bool started = process->map_started;
	int err = entry->name ? jitdump_need_map(process) : 0;

	return err || !entry->name || !started ? err : jitdump_map__add(&process->map, entry);
}

static int load(struct jitdump *dump, const struct jitdump_records *records)
{
	uint64_t address = records->code->address;
	struct jitdump_entry entry = { 0 };
	int err = 0;

	if (has_own_late_lines(dump->process, jitdump_table__find(dump->process->code, address)))
		settle(dump, address);
	if (dump->flags & JITDUMP_PERF_MAP) {
		entry.name = strdup(records->code->name);
		err = entry.name ? 0 : -ENOMEM;
	}
	if (!err)
		err = append(dump, records, &entry);
	if (!err)
		return list_in_map(dump->process, &entry);
	free(entry.name);
	/* Whatever was at the address is gone all the same. */
	unload(dump, address, 0);
	return err;
}

int jitdump_load(struct jitdump *dump, const struct jitdump_code *given)
{
	struct jitdump_code code = { 0 };
	struct jitdump_records records;
	int err;

	if (!dump || !given)
		return -EINVAL;
	err = jitdump_copy_sized(&code, sizeof(code), given, END_OF(struct jitdump_code, room_after));
	if (err)
		return err;
	err = jitdump_records__prepare(&records, &code);
	if (!err) {
		jitdump_process__lock(dump->process);
		err = load(dump, &records);
		jitdump_process__unlock(dump->process);
	}
	jitdump_records__release(&records);
	return err;
}

static int add_lines(struct jitdump *dump, struct jitdump_entry *entry,
		     const struct jitdump_line *lines, size_t nr_lines)
{
	const struct wire_prefix prefix = { .id = JIT_WIRE_LATE_LINES, .time = jitdump_now(dump) };
	struct jitdump_process *process = dump->process;
	uint64_t address = entry->key, offset = process->file.used;
	struct jitdump_blob record = { 0 };
	int fd = dump_of(process, entry);
	int err = fd < 0 ? fd : jitdump_late__encode(&record, fd, entry, lines, nr_lines);

	if (err)
		return err;
	if (!record.size)
		return reload(dump, entry, lines, nr_lines);
	err = append_record(dump, prefix, record.data + sizeof(prefix),
			    record.size - sizeof(prefix), true);
	if (!err)
		jitdump_table__find(process->code, address)->value = offset | JITDUMP_HAS_LATE_LINES;
	free(record.data);
	return err;
}

int jitdump_add_lines(struct jitdump *dump, uint64_t address, const struct jitdump_line *lines,
		      size_t nr_lines)
{
	struct jitdump_process *process;
	struct jitdump_entry *entry;
	int err;

	if (!dump || (nr_lines && !lines))
		return -EINVAL;
	process = dump->process;
	jitdump_process__lock(process);
	entry = jitdump_table__find(process->code, address);
	if (!entry)
		err = -ENOENT;
	else if (entry->value & JITDUMP_NO_MORE_LINES || is_inherited(process, entry))
		err = -EALREADY;
	else
		err = nr_lines ? add_lines(dump, entry, lines, nr_lines) : 0;
	jitdump_process__unlock(process);
	return err;
}

static int move(struct jitdump *dump, struct jitdump_entry moved, uint64_t new_address)
{
	struct jitdump_process *process = dump->process;
	const struct wire_move record = {
		.prefix = { .id = JIT_WIRE_MOVE, .time = jitdump_now(dump) },
		.pid = process->guard->pid,
		.tid = jitdump_process__tid(process),
		.vma = new_address,
		.old_address = moved.key,
		.new_address = new_address,
		.size = moved.size,
		.index = moved.index,
	};
	struct jitdump_entry *old;
	int err = append_record(dump, record.prefix, (const char *)&record + sizeof(record.prefix),
				sizeof(record) - sizeof(record.prefix), true);

	if (err) {
		unload(dump, moved.key, 0);
		unload(dump, new_address, 0);
		return err;
	}
	old = jitdump_table__find(process->code, moved.key);
	old->name = NULL;
	jitdump_table__remove(process->code, old);
	moved.key = new_address;
	moved.value |= JITDUMP_NO_MORE_LINES;
	jitdump_table__set(process->code, &moved);
	return list_in_map(process, &moved);
}

int jitdump_move(struct jitdump *dump, uint64_t old_address, uint64_t new_address)
{
	const struct jitdump_entry *entry;
	int err;

	if (!dump || !new_address)
		return -EINVAL;
	jitdump_process__lock(dump->process);
	settle(dump, old_address);
	entry = jitdump_table__find(dump->process->code, old_address);
	if (!entry)
		err = -ENOENT;
	else if (entry->size > UINT64_MAX - new_address)
		err = -EINVAL;
	else
		err = old_address == new_address ? 0 : move(dump, *entry, new_address);
	jitdump_process__unlock(dump->process);
	return err;
}

int jitdump_unload_at(struct jitdump *dump, uint64_t address, uint64_t time)
{
	int err;

	if (!dump)
		return -EINVAL;
	jitdump_process__lock(dump->process);
	settle(dump, address);
	err = unload(dump, address, time);
	jitdump_process__unlock(dump->process);
	return err;
}

int jitdump_unload(struct jitdump *dump, uint64_t address)
{
	return jitdump_unload_at(dump, address, 0);
}

int jitdump_append(struct jitdump *dump, uint32_t id, uint64_t time, const void *body, size_t size)
{
	const struct wire_prefix prefix = { .id = id, .time = time };
	int err;

	if (size > WIRE_MAX_SIZE)
		return -E2BIG;
	jitdump_process__lock(dump->process);
	err = append_record(dump, prefix, body, size, size > 0);
	jitdump_process__unlock(dump->process);
	return err;
}
