// SPDX-License-Identifier: MIT OR GPL-2.0
/* The public calls. Each checks its arguments, takes the process's lock, and appends one batch. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "counter.h"
#include "late.h"
#include "perf-map.h"
#include "process.h"
#include "records.h"

#define KNOWN_FLAGS (JITDUMP_PERF_MAP | JITDUMP_NO_MMAP)
#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

struct jitdump {
	struct jitdump_process *process;
	uint64_t max_size;
	uint64_t flags;
	bool counter;
};

/* Copies a struct from an older or newer caller, who must not use fields that we don't know. */
static int copy_sized(void *ours, size_t our_size, const void *theirs, size_t least)
{
	size_t size = *(const size_t *)theirs;

	if (size < least)
		return -EINVAL;
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return -ENOTSUP;
	memcpy(ours, theirs, size < our_size ? size : our_size);
	return 0;
}

/* The folder is made absolute now, for children that are forked after a chdir(). */
static int choose_folder(char folder[PATH_MAX], const char *wanted)
{
	size_t length = 0;

	if (!wanted || !wanted[0])
		wanted = secure_getenv("JITDUMPDIR");
	if (!wanted)
		wanted = "";
	if (wanted[0] && wanted[0] != '/') {
		if (!getcwd(folder, PATH_MAX - 1))
			return -errno;
		length = strlen(folder);
		folder[length++] = '/';
	}
	if (length + strlen(wanted) >= PATH_MAX)
		return -ENAMETOOLONG;
	memcpy(folder + length, wanted, strlen(wanted) + 1);
	return 0;
}

static bool wants_counter(void)
{
	const char *value = secure_getenv("JITDUMP_USE_ARCH_TIMESTAMP");

	return JITDUMP_HAS_COUNTER && value && value[0] && strcmp(value, "0") != 0;
}

/* For the first user: goes on with the dump that earlier users finished, if it is the right one. */
static int start(struct jitdump_process *process, const char *directory)
{
	bool counter = wants_counter();
	char folder[PATH_MAX];
	int err = choose_folder(folder, directory);

	if (err)
		return err;
	if (!process->file.used || counter != process->counter ||
	    strcmp(folder, process->folder) != 0 || jitdump_file__resume(&process->file))
		process->file.used = 0;
	process->counter = counter;
	memcpy(process->folder, folder, strlen(folder) + 1);
	return 0;
}

/* A forked child makes its dump when it first needs one. */
static int need_file(struct jitdump_process *process)
{
	if (process->file.used)
		return 0;
	process->inherited_index = process->last_index;
	return jitdump_file__create(&process->file, process->folder[0] ? process->folder : NULL,
				    process->counter);
}

/* A child's map starts with the code that it inherited, for perf looks in no other. */
static int need_map(struct jitdump_process *process)
{
	const struct jitdump_table *code = process->code;
	int err;

	if (process->map.fd >= 0)
		return 0;
	err = jitdump_map__open(&process->map);
	if (err || process->map_started)
		return err;
	process->map_started = true;
	for (size_t i = 0; !err && code && i < code->count; i++)
		if (code->entries[i].size && code->entries[i].name)
			err = jitdump_map__add(&process->map, &code->entries[i]);
	return err;
}

static int join(struct jitdump *dump, const struct jitdump_options *options)
{
	struct jitdump_process *process = dump->process;
	int err = options->flags & JITDUMP_PERF_MAP ? need_map(process) : 0;

	if (!err && !process->users)
		err = start(process, options->directory);
	if (!err)
		err = need_file(process);
	if (!err)
		process->users++;
	if (!process->users)
		jitdump_fd__close(&process->map);
	dump->max_size = options->max_size ? options->max_size : UINT64_MAX;
	dump->flags = options->flags;
	dump->counter = process->counter;
	return err;
}

int jitdump_open(struct jitdump **dump, const struct jitdump_options *given)
{
	struct jitdump_options options = { 0 };
	struct jitdump_process *process;
	struct jitdump *handle;
	int err = 0;

	if (!dump)
		return -EINVAL;
	*dump = NULL;
	if (given)
		err = copy_sized(&options, sizeof(options), given,
				 END_OF(struct jitdump_options, flags));
	if (err)
		return err;
	if (options.flags & ~(uint64_t)KNOWN_FLAGS)
		return -ENOTSUP;
	if (options.max_size &&
	    options.max_size < sizeof(struct wire_header) + sizeof(struct wire_prefix))
		return -EFBIG;
	process = jitdump_process__get();
	handle = process ? malloc(sizeof(*handle)) : NULL;
	if (!handle)
		return -ENOMEM;
	handle->process = process;
	jitdump_process__lock(process);
	err = join(handle, &options);
	jitdump_process__unlock(process);
	if (err)
		free(handle);
	else
		*dump = handle;
	return err;
}

int jitdump_close(struct jitdump *dump)
{
	struct jitdump_process *process;
	int err = 0;

	if (!dump)
		return 0;
	process = dump->process;
	jitdump_process__lock(process);
	if (!--process->users) {
		struct jitdump_table *code = process->code;

		if (process->file.used)
			err = jitdump_file__finish(&process->file, jitdump_now(dump));
		jitdump_fd__close(&process->map);
		process->code = NULL;
		jitdump_table__free(code);
	}
	jitdump_process__unlock(process);
	free(dump);
	return err;
}

/*
 * A batch that @adds code leaves room to unload all code. So once the disk is full or the cap is
 * reached, code that goes can still be ended, and its name is not given to what comes after it.
 */
static int begin(struct jitdump *dump, struct jitdump_batch *batch, size_t size, bool adds)
{
	struct jitdump_process *process = dump->process;
	int err = need_file(process);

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

static int unload(struct jitdump *dump, uint64_t address)
{
	struct jitdump_process *process = dump->process;
	struct jitdump_entry *entry = jitdump_table__find(process->code, address);
	const struct wire_unload record = {
		.prefix = { .id = WIRE_UNLOAD, .time = jitdump_now(dump) },
		.pid = process->guard->pid,
		.tid = jitdump_process__tid(process),
		.address = address,
	};
	struct jitdump_batch batch;
	int err = entry ? begin(dump, &batch, sizeof(record), false) : -ENOENT;

	if (err)
		return err;
	wire_put(batch.data, &record, sizeof(record));
	err = jitdump_file__commit(&process->file, &batch, sizeof(record));
	if (!err)
		jitdump_table__remove(process->code, entry);
	return err;
}

/* Writes the records and notes the code as live. On success the table owns @entry's name. */
static int append(struct jitdump *dump, const struct jitdump_records *records,
		  struct jitdump_entry *entry)
{
	struct jitdump_process *process = dump->process;
	const struct jitdump_code *code = records->code;
	struct wire_load load = {
		.prefix.time = code->timestamp ? code->timestamp : jitdump_now(dump),
		.pid = process->guard->pid,
		.tid = jitdump_process__tid(process),
		.index = process->last_index + 1,
	};
	struct jitdump_batch batch;
	int err = begin(dump, &batch, records->size, true);

	if (err)
		return err;
	entry->key = code->address;
	entry->size = code->size;
	entry->index = load.index;
	entry->value = records->inlines.size || records->unwind.size ? 0 : process->file.used;
	err = jitdump_file__commit(&process->file, &batch,
				   jitdump_records__write(records, &load, batch.data));
	if (err)
		return err;
	process->last_index++;
	jitdump_table__set(process->code, entry);
	return 0;
}

/* Call this once @entry is in the table, where a new map finds it by itself. */
static int list_in_map(struct jitdump_process *process, const struct jitdump_entry *entry)
{
	bool started = process->map_started;
	int err = entry->name ? need_map(process) : 0;

	return err || !entry->name || !started ? err : jitdump_map__add(&process->map, entry);
}

static int load(struct jitdump *dump, const struct jitdump_records *records)
{
	struct jitdump_entry entry = { 0 };
	int err = 0;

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
	unload(dump, records->code->address);
	return err;
}

int jitdump_load(struct jitdump *dump, const struct jitdump_code *given)
{
	struct jitdump_code code = { 0 };
	struct jitdump_records records;
	int err;

	if (!dump || !given)
		return -EINVAL;
	err = copy_sized(&code, sizeof(code), given, END_OF(struct jitdump_code, room_after));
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

static int reload(struct jitdump *dump, const struct jitdump_entry *entry,
		  const struct jitdump_line *lines, size_t nr_lines)
{
	struct jitdump_records records = { 0 };
	struct jitdump_entry again = { 0 };
	struct jitdump_late late;
	int err = jitdump_late__read(&late, &dump->process->file, entry, lines, nr_lines);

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

/* A table on its own would not do: stock perf gives it to the next load, whichever that is. */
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
	else if (!entry->value || !process->file.used || entry->index <= process->inherited_index)
		err = -EALREADY;
	else
		err = nr_lines ? reload(dump, entry, lines, nr_lines) : 0;
	jitdump_process__unlock(process);
	return err;
}

static int move(struct jitdump *dump, struct jitdump_entry moved, uint64_t new_address)
{
	struct jitdump_process *process = dump->process;
	const struct wire_move record = {
		.prefix = { .id = WIRE_MOVE, .time = jitdump_now(dump) },
		.pid = process->guard->pid,
		.tid = jitdump_process__tid(process),
		.vma = new_address,
		.old_address = moved.key,
		.new_address = new_address,
		.size = moved.size,
		.index = moved.index,
	};
	struct jitdump_entry *old;
	struct jitdump_batch batch;
	int err = begin(dump, &batch, sizeof(record), true);

	if (!err) {
		wire_put(batch.data, &record, sizeof(record));
		err = jitdump_file__commit(&process->file, &batch, sizeof(record));
	}
	if (err) {
		unload(dump, moved.key);
		unload(dump, new_address);
		return err;
	}
	old = jitdump_table__find(process->code, moved.key);
	old->name = NULL;
	jitdump_table__remove(process->code, old);
	moved.key = new_address;
	moved.value = 0;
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

int jitdump_unload(struct jitdump *dump, uint64_t address)
{
	int err;

	if (!dump)
		return -EINVAL;
	jitdump_process__lock(dump->process);
	err = unload(dump, address);
	jitdump_process__unlock(dump->process);
	return err;
}

uint64_t jitdump_now(const struct jitdump *dump)
{
	return jitdump_clock__read(dump && dump->counter);
}

int jitdump_path(struct jitdump *dump, char *path, size_t size)
{
	int err;

	if (!dump || !path)
		return -EINVAL;
	jitdump_process__lock(dump->process);
	err = need_file(dump->process);
	if (!err && (size_t)snprintf(path, size, "%s", dump->process->file.path) >= size)
		err = -ERANGE;
	jitdump_process__unlock(dump->process);
	return err;
}
