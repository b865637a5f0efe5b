// SPDX-License-Identifier: GPL-2.0
/* Drops what has been replaced from a catalog, and frees the disk under it. */
#include <fcntl.h>
#include <unistd.h>

#include "catalog.h"

/* A log is pruned when it has grown by this much, and by a quarter of what was kept of it. */
#define LEAST_GROWTH (256 << 10)

bool jit_catalogs__own(const struct jit_catalogs *all, const char *path)
{
	char folder[PATH_MAX];

	for (size_t i = 0; i < all->nr_own_folders; i++) {
		if (jit_path__folder(folder, path) && !strcmp(folder, all->own_folders[i]))
			return true;
	}
	return false;
}

int jit_catalogs__open_own(const struct jit_catalogs *all, const char *path, const struct stat *st)
{
	int fd = jit_catalogs__own(all, path) ? open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
	struct stat opened;

	/* The program can write to that folder, so it could have linked any file there. */
	if (fd < 0 || (!fstat(fd, &opened) && opened.st_ino == st->st_ino &&
		       opened.st_dev == st->st_dev && opened.st_nlink == 1))
		return fd;
	close(fd);
	return -1;
}

void jit_punch_hole(int fd, struct jit_passage hole)
{
	fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)hole.from,
		  (off_t)(hole.to - hole.from));
}

void jit_catalog__erase_lines(const struct jit_file *file, int fd, struct jit_passage gap)
{
	const uint8_t *from = file->data + jit_sub_capped(gap.from, 1), *to = file->data + gap.to;
	const uint8_t *first = memchr(from, '\n', to - from), *last = memrchr(from, '\n', to - from);

	if (first && last - first > 1)
		jit_punch_hole(fd, (struct jit_passage){ first + 1 - file->data, last - file->data });
}

void jit_catalog__reclaim(struct jit_catalog *catalog, const struct jit_file *file,
			  const struct jit_passages *kept)
{
	int fd = jit_catalogs__open_own(catalog->all, file->path, &file->st);
	uint64_t end = catalog->start, size = 0;

	jit_array__for_each(passage, &kept->list) {
		if (fd >= 0 && passage->from > end)
			catalog->kind->erase(file, fd, (struct jit_passage){ end, passage->from });
		size += passage->to - passage->from;
		end = jit_max(end, passage->to);
	}
	if (fd >= 0)
		close(fd);
	catalog->prune_at = catalog->size + jit_max(size / 4, LEAST_GROWTH);
	/* The bytes that it goes by may be zeros now. */
	jit_catalog__advance(catalog, file, catalog->size);
}

/* A settled entry that has addresses of its own. */
struct claim {
	struct jit_layer layer;
	uint32_t name;
	bool is_block, has_ended;
};

struct claims {
	JIT_ARRAY(struct claim) list;
};

static struct claim *claim_of(const struct claims *claims, const struct jit_catalog_entry *entry)
{
	size_t count = jit_array__count_up_to(&claims->list, layer.time, entry->layer.time);

	return count && claims->list.at && claims->list.at[count - 1].layer.time == entry->layer.time ?
	       &claims->list.at[count - 1] : NULL;
}

static int gather(const struct jit_catalog *catalog, struct claims *claims)
{
	jit_array__for_each(entry, &catalog->entries) {
		struct claim claim = { entry->layer, entry->name, entry->flags & JIT_ENTRY_BLOCK, false };
		struct claim *unloaded;

		if (entry->passage.to > jit_min(catalog->settled, catalog->held) ||
		    entry->layer.start == entry->layer.end)
			continue;
		if (!(entry->flags & JIT_ENTRY_ATTACHED) && jit_array__push(&claims->list, claim))
			return -ENOMEM;
		unloaded = entry->flags & JIT_ENTRY_UNLOAD ? claim_of(claims, entry) : NULL;
		if (unloaded)
			unloaded->has_ended = true;
	}
	return 0;
}

/* Code is gone once other code lies over any part of it. */
static bool is_replaced(const struct jit_strata *strata, const struct claim *claim)
{
	bool shows = false;

	for (uint64_t addr = claim->layer.start; addr < claim->layer.end;) {
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct claim *top = jit_strata__top(strata, addr, JIT_NEVER - 1, &cell);

		if (top && top->name != claim->name && !claim->is_block)
			return true;
		shows |= top == claim;
		addr = cell.end;
	}
	return !shows;
}

/* V8 lists bytecode too, at ever new places in its heap. */
static bool is_no_code(const struct jit_catalog *catalog, const struct claim *claim)
{
	struct jit_cell cell = JIT_EVERYWHERE;

	return catalog->kind->lists_only_code &&
	       !jit_process__mapping(catalog->process, claim->layer.start, JIT_NEVER - 1, &cell);
}

static int drop_ended(struct jit_catalog *catalog)
{
	struct jit_strata strata = { 0 };
	struct claims claims = { 0 };
	uint32_t kept = 0;
	int err = gather(catalog, &claims) ?: jit_strata__build_array(&strata, &claims.list);

	for (uint32_t i = 0; i < claims.list.count && !err; i++) {
		struct claim *claim = &claims.list.at[i];

		claim->has_ended |= is_no_code(catalog, claim) || is_replaced(&strata, claim);
	}
	for (uint32_t i = 0; i < catalog->entries.count && !err; i++) {
		const struct claim *claim = claim_of(&claims, &catalog->entries.at[i]);

		if (!claim || !claim->has_ended)
			catalog->entries.at[kept++] = catalog->entries.at[i];
	}
	if (!err)
		catalog->entries.count = kept;
	jit_strata__free(&strata);
	jit_array__free(&claims.list);
	return err;
}

int jit_catalog__prune(struct jit_catalog *catalog, const struct jit_file *file)
{
	struct jit_passages kept = { 0 };
	int err;

	if (!jit_catalog__is_due(catalog) || !catalog->settled)
		return 0;
	err = drop_ended(catalog) ?: jit_array__push(&kept.list, catalog->spared) ?:
	      jit_array__push(&kept.list, ((struct jit_passage){ catalog->size, catalog->size })) ?:
	      jit_catalog__list(catalog, &kept);
	if (!err)
		jit_catalog__reclaim(catalog, file, &kept);
	jit_array__free(&kept.list);
	return err;
}
