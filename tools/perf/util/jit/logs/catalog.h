/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording that never ends can't read its logs whole for each interval. A log's catalog lists the
 * passages that describe each range of addresses. An interval then reads what is new, and the old
 * passages that its samples point into. What has been replaced is dropped from the catalog, and from
 * the disk too if the log is ours.
 */
#ifndef JIT_LOGS_CATALOG_H
#define JIT_LOGS_CATALOG_H

#include "../model/process.h"

/* A shorter hole would free no block, or hardly any. */
#define JIT_LEAST_HOLE 8192

/* The bytes of a log from one offset up to another. */
struct jit_passage {
	uint64_t from, to;
};

struct jit_passages {
	JIT_ARRAY(struct jit_passage) list;
	bool is_partial;	/* some of the log was left out of this selection */
};

/* Sorts them, and joins those that touch. Returns 0 or -ENOMEM. */
int jit_passages__tidy(struct jit_passages *passages);
/* Whether one of the tidy @passages has the byte at @offset. */
bool jit_passages__hold(const struct jit_passages *passages, uint64_t offset);

enum jit_entry_flags {
	JIT_ENTRY_ALWAYS_READ = 1 << 0,	/* it is needed although no sample points into it */
	JIT_ENTRY_BLOCK = 1 << 1,	/* later entries may lie inside it without ending it */
	JIT_ENTRY_ATTACHED = 1 << 2,	/* it has the layer of another entry, and shares its fate */
	JIT_ENTRY_UNLOAD = 1 << 3,	/* and it ends that entry */
};

struct jit_catalog_entry {
	struct jit_layer layer;		/* the time is a serial number. An empty one is never dropped */
	struct jit_passage passage;
	uint32_t name;			/* a hash; namesakes may overlap */
	uint32_t flags;
};

struct jit_catalog;

/* Each kind of log has a struct that begins with a catalog. */
struct jit_catalog_kind {
	size_t size;
	bool lists_only_code;	/* so an entry that lies in none of the process's mappings is of no use */
	void (*clear)(struct jit_catalog *catalog);	/* frees the rest of that struct; or NULL */
	/*
	 * Takes the records in @gap out of @file, which stays valid. Even a short gap counts: replaced code
	 * that stayed would lend its name to the code that was taken from above it. @fd can write.
	 */
	void (*erase)(const struct jit_file *file, int fd, struct jit_passage gap);
};

struct jit_catalog {
	struct jit_catalogs *all;
	const struct jit_catalog_kind *kind;
	uint64_t device, inode, fingerprint;
	const struct jit_process *process;	/* NULL unless this interval has read it */

	uint64_t start, size;		/* the offsets between which it has been catalogued */
	JIT_ARRAY(struct jit_catalog_entry) entries;
	uint64_t serial;		/* of the next entry */
	uint64_t seen_size, seen_at;	/* the log had that size by that time; or zeros */
	uint64_t settled;		/* and this size before any sample that is still to come */
	uint64_t prune_at;		/* the size at which that is next worth its time */

	/* Its kind may set these. */
	uint64_t held;			/* entries from this offset on are read, and end no others */
	struct jit_passage spared;	/* it stays on the disk without an entry */
	bool is_inherited;		/* another process may still run what this one has replaced */
};

/* All zeros is an empty set. */
struct jit_catalogs {
	/* Set these for each interval. */
	uint64_t horizon;		/* no sample of it or a later one is before this time */
	const char *const *own_folders;	/* the logs in them are written for us alone */
	size_t nr_own_folders;

	JIT_ARRAY(uint64_t) sampled;	/* sorted: whatever in its samples may be an address */
	JIT_ARRAY(struct jit_catalog *) list;
};

/* Call it after each interval. Forgets the logs that it did not read. */
void jit_catalogs__finish(struct jit_catalogs *all, uint64_t now);
/* Leaves an empty set. */
void jit_catalogs__free(struct jit_catalogs *all);

/* The catalog of a log of @process. It is empty if @file is new, or written anew. NULL without memory. */
struct jit_catalog *jit_catalogs__get(struct jit_catalogs *all, const struct jit_catalog_kind *kind,
				      const struct jit_file *file, const struct jit_process *process);
bool jit_catalogs__own(const struct jit_catalogs *all, const char *path);
/* Opens the log at @path to make holes in it, if it is ours and is the file @st. Otherwise -1. */
int jit_catalogs__open_own(const struct jit_catalogs *all, const char *path, const struct stat *st);
/* Frees the disk under @hole, which then reads as zeros. Not every file system can. */
void jit_punch_hole(int fd, struct jit_passage hole);

/* These return 0 or -ENOMEM. */

/* Drops the entries that have been replaced, if it is time to. Their indices then change. */
int jit_catalog__prune(struct jit_catalog *catalog, const struct jit_file *file);
/* Gives the tidy @passages that this interval needs. The last ends where the new bytes begin. */
int jit_catalog__select(const struct jit_catalog *catalog, struct jit_passages *passages);
/* Gives those of all entries. */
int jit_catalog__list(const struct jit_catalog *catalog, struct jit_passages *passages);
/* Adds an entry for @size bytes at @addr. */
int jit_catalog__add(struct jit_catalog *catalog, uint64_t addr, uint64_t size, struct jit_str name,
		     struct jit_passage passage, uint32_t flags);
/* Adds a @passage to the entry of that @index. */
int jit_catalog__attach(struct jit_catalog *catalog, uint32_t index, struct jit_passage passage,
			uint32_t flags);

/* Notes that @file is catalogued up to @size. */
void jit_catalog__advance(struct jit_catalog *catalog, const struct jit_file *file, uint64_t size);
/* Frees the disk between the tidy @kept passages, and puts off the next pruning. */
void jit_catalog__reclaim(struct jit_catalog *catalog, const struct jit_file *file,
			  const struct jit_passages *kept);
/* The @erase of a log that is made of lines. The whole ones in @gap become one line of zeros. */
void jit_catalog__erase_lines(const struct jit_file *file, int fd, struct jit_passage gap);

static inline bool jit_catalog__is_due(const struct jit_catalog *catalog)
{
	return catalog->size >= catalog->prune_at && !catalog->is_inherited;
}

#endif /* JIT_LOGS_CATALOG_H */
