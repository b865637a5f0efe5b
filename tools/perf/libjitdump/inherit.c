// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "inherit.h"

void jitdump_ancestors__add(struct jitdump_ancestors *all, struct jitdump_fd *file,
			    uint32_t last_index)
{
	if (file->fd < 0)
		return;
	if (all->count == JITDUMP_MAX_ANCESTORS) {
		jitdump_fd__close(&all->list[0].file);
		memmove(all->list, all->list + 1, --all->count * sizeof(all->list[0]));
	}
	all->list[all->count++] = (struct jitdump_ancestor){ *file, last_index };
	file->fd = -1;
}

void jitdump_ancestors__close(struct jitdump_ancestors *all)
{
	while (all->count)
		jitdump_fd__close(&all->list[--all->count].file);
}

/* Reads the tables at @offset and the load that ends them. A tier is the shortest of them. */
static int read_group(int fd, uint64_t offset, struct jitdump_blob *records, size_t *load_at)
{
	struct wire_prefix prefix;

	do {
		char *data;

		*load_at = records->size;
		if (pread(fd, &prefix, sizeof(prefix), offset) != sizeof(prefix) ||
		    prefix.size < sizeof(struct wire_tier) ||
		    prefix.size > WIRE_MAX_SIZE - records->size)
			return -ESTALE;
		data = realloc(records->data, records->size + prefix.size);
		if (!data)
			return -ENOMEM;
		records->data = data;
		if (pread(fd, data + records->size, prefix.size, offset) != (ssize_t)prefix.size ||
		    memcmp(data + records->size, &prefix, sizeof(prefix)) != 0)
			return -ESTALE;
		records->size += prefix.size;
		offset += prefix.size;
	} while (prefix.id != JIT_WIRE_LOAD);
	return prefix.size > sizeof(struct wire_load) ? 0 : -ESTALE;
}

static void shift(char *field, uint64_t distance)
{
	uint64_t address;

	memcpy(&address, field, sizeof(address));
	address += distance;
	wire_put(field, &address, sizeof(address));
}

/* Unwinding data is relative to its code, and needs no change. Returns the table's size. */
static size_t restamp_table(char *table, uint64_t time, uint64_t distance)
{
	size_t at = sizeof(struct wire_lines);
	struct wire_prefix prefix;

	memcpy(&prefix, table, sizeof(prefix));
	prefix.time = time;
	wire_put(table, &prefix, sizeof(prefix));
	if (prefix.id != JIT_WIRE_UNWINDING)
		shift(table + sizeof(prefix), distance);
	while (prefix.id == JIT_WIRE_LINES && at + sizeof(struct wire_row) < prefix.size) {
		shift(table + at, distance);
		at += sizeof(struct wire_row);
		at += strnlen(table + at, prefix.size - at) + 1;
	}
	return prefix.size;
}

int jitdump_ancestors__find(const struct jitdump_ancestors *all, const struct jitdump_entry *entry)
{
	const struct jitdump_ancestor *ancestor = all->list, *end = all->list + all->count;
	uint64_t size;

	while (ancestor < end && ancestor->last_index < entry->index)
		ancestor++;
	if (ancestor == end || jitdump_fd__check(&ancestor->file, &size))
		return -ESTALE;
	return ancestor->file.fd;
}

int jitdump_inherited__read(int fd, const struct jitdump_entry *entry, uint64_t offset,
			    struct wire_load load, struct jitdump_blob *records)
{
	struct wire_load old;
	size_t load_at;
	int err = read_group(fd, offset, records, &load_at);

	if (err)
		return err;
	memcpy(&old, records->data + load_at, sizeof(old));
	if (old.index != entry->index || old.size != entry->size)
		return -ESTALE;
	for (size_t at = 0; at < load_at;)
		at += restamp_table(records->data + at, load.prefix.time, entry->key - old.address);
	load.prefix.size = old.prefix.size;
	load.vma = entry->key;
	load.address = entry->key;
	load.size = old.size;
	wire_put(records->data + load_at, &load, sizeof(load));
	return 0;
}
