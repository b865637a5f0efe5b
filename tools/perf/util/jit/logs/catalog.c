// SPDX-License-Identifier: GPL-2.0
#include "catalog.h"

#include "../base/hash.h"

/* A log with fewer entries is read whole, so that all of a runtime's first code is seen together. */
#define FEW_ENTRIES 1024
/* The last entries tell how far a log reaches. */
#define LAST_ENTRIES 64
#define FINGERPRINT_SIZE 256

int jit_passages__tidy(struct jit_passages *passages)
{
	struct jit_passage *last = passages->list.at;

	if (jit_array__sort(&passages->list, from))
		return -ENOMEM;
	jit_array__for_each(passage, &passages->list) {
		if (passage->from <= last->to)
			last->to = jit_max(last->to, passage->to);
		else
			*++last = *passage;
	}
	if (passages->list.count)
		passages->list.count = last + 1 - passages->list.at;
	return 0;
}

bool jit_passages__hold(const struct jit_passages *passages, uint64_t offset)
{
	size_t before = jit_array__count_up_to(&passages->list, from, offset);

	return before && offset < passages->list.at[before - 1].to;
}

static void clear(struct jit_catalog *catalog)
{
	if (catalog->kind->clear)
		catalog->kind->clear(catalog);
	jit_array__free(&catalog->entries);
}

void jit_catalogs__finish(struct jit_catalogs *all, uint64_t now)
{
	for (uint32_t i = all->list.count; i--;) {
		struct jit_catalog *catalog = all->list.at[i];

		if (!catalog->process) {
			clear(catalog);
			free(catalog);
			all->list.at[i] = all->list.at[--all->list.count];
			continue;
		}
		catalog->process = NULL;
		if (!catalog->seen_at) {
			catalog->seen_size = catalog->size;
			catalog->seen_at = now;
		}
	}
	jit_array__free(&all->sampled);
}

void jit_catalogs__free(struct jit_catalogs *all)
{
	jit_array__for_each(catalog, &all->list)
		(*catalog)->process = NULL;
	jit_catalogs__finish(all, 0);
	jit_array__free(&all->list);
}

/* A runtime may truncate its log and start again, and an inode may come to be another file's. */
static uint64_t fingerprint_of(const struct jit_file *file, uint64_t size)
{
	struct jit_str head = { (const char *)file->data, jit_min(size, FINGERPRINT_SIZE) };

	if (!size)
		return 0;
	return jit_mix(jit_hash(head) * 3, jit_hash((struct jit_str){ head.data + size - head.size, head.size }));
}

void jit_catalog__advance(struct jit_catalog *catalog, const struct jit_file *file, uint64_t size)
{
	catalog->size = size;
	catalog->fingerprint = fingerprint_of(file, size);
}

static struct jit_catalog *find(const struct jit_catalogs *all, const struct jit_catalog_kind *kind,
				const struct stat *st)
{
	jit_array__for_each(catalog, &all->list) {
		if ((*catalog)->inode == st->st_ino && (*catalog)->device == st->st_dev &&
		    (*catalog)->kind == kind)
			return *catalog;
	}
	return NULL;
}

struct jit_catalog *jit_catalogs__get(struct jit_catalogs *all, const struct jit_catalog_kind *kind,
				      const struct jit_file *file, const struct jit_process *process)
{
	struct jit_catalog *catalog = find(all, kind, &file->st);

	if (!catalog) {
		catalog = calloc(1, kind->size);
		if (!catalog || jit_array__push(&all->list, catalog)) {
			free(catalog);
			return NULL;
		}
	} else if (file->size < catalog->size || fingerprint_of(file, catalog->size) != catalog->fingerprint) {
		clear(catalog);
		memset(catalog, 0, kind->size);
	}
	if (!catalog->all) {
		*catalog = (struct jit_catalog){
			.all = all, .kind = kind, .device = file->st.st_dev, .inode = file->st.st_ino,
			.held = JIT_NEVER,
		};
	}
	/* Going by when we saw a record, and not by its stamp, needs no trust in the runtime's clock. */
	if (catalog->seen_at && catalog->seen_at <= all->horizon) {
		catalog->settled = catalog->seen_size;
		catalog->seen_at = 0;
	}
	catalog->process = process;
	catalog->is_inherited = process->first_fork < all->horizon;
	return catalog;
}

int jit_catalog__add(struct jit_catalog *catalog, uint64_t addr, uint64_t size, struct jit_str name,
		     struct jit_passage passage, uint32_t flags)
{
	const struct jit_catalog_entry entry = {
		{ addr, jit_add_capped(addr, size), catalog->serial++ }, passage, jit_hash(name),
		flags | (jit_name__is_stub(name) ? JIT_ENTRY_BLOCK : 0),
	};

	return jit_array__push(&catalog->entries, entry);
}

int jit_catalog__attach(struct jit_catalog *catalog, uint32_t index, struct jit_passage passage,
			uint32_t flags)
{
	struct jit_catalog_entry entry = catalog->entries.at[index];

	entry.passage = passage;
	entry.flags |= JIT_ENTRY_ATTACHED | flags;
	return jit_array__push(&catalog->entries, entry);
}

static bool is_needed(const struct jit_catalog *catalog, const struct jit_catalog_entry *entry)
{
	const uint64_t *sampled = catalog->all->sampled.at;
	size_t count;

	if ((entry->flags & JIT_ENTRY_ALWAYS_READ) || entry->passage.from >= catalog->held ||
	    entry->layer.time + LAST_ENTRIES >= catalog->serial)
		return true;
	/* The end counts too: it is the return address of a call that is the last instruction. */
	count = jit_count_up_to(sampled, catalog->all->sampled.count, sizeof(*sampled), 0, entry->layer.end);
	return count && sampled[count - 1] >= entry->layer.start;
}

int jit_catalog__select(const struct jit_catalog *catalog, struct jit_passages *passages)
{
	struct jit_passage last = { catalog->start, catalog->size };

	passages->is_partial = catalog->serial >= FEW_ENTRIES;
	if (passages->is_partial)
		last.from = last.to;
	jit_array__for_each(entry, &catalog->entries) {
		if (is_needed(catalog, entry) && jit_array__push(&passages->list, entry->passage))
			return -ENOMEM;
	}
	return jit_array__push(&passages->list, last) ?: jit_passages__tidy(passages);
}

int jit_catalog__list(const struct jit_catalog *catalog, struct jit_passages *passages)
{
	jit_array__for_each(entry, &catalog->entries) {
		if (jit_array__push(&passages->list, entry->passage))
			return -ENOMEM;
	}
	return jit_passages__tidy(passages);
}
