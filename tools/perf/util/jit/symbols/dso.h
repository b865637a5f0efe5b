/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that a recording maps: a program, a library, an image, the vDSO or a kernel module. It
 * gives names, lines and unwinding rules by address, which is the file's own: see
 * jit_dso__address(). symbols/dsos.h finds the files.
 */
#ifndef JIT_SYMBOLS_DSO_H
#define JIT_SYMBOLS_DSO_H

#include <elfutils/libdwfl.h>

#include "../base/cursor.h"
#include "../base/hash.h"
#include "sources.h"
#include "symtab.h"

/* A run of the file's code, and the address that the file gives it. */
struct jit_extent {
	uint64_t offset, size, address;
};

/* It differs once a file has been replaced or written to. */
struct jit_file_version {
	uint64_t device, inode, size, seconds, nanoseconds;
};

struct jit_dso {
	/* What the recording says of it. */
	char *path;
	struct jit_build_id id;		/* empty if the recording has none */
	bool is_image;
	uint32_t number;		/* its index in the list of all */
	/* The first that needed it, and its mapping there. */
	const struct jit_process *process;
	const struct jit_mapping *mapping;

	/* Where it is now. */
	bool was_sought;
	bool is_not_elf;		/* it is there in another format, as .NET's assemblies are */
	char *found_at;			/* NULL if it is gone, or is our own vDSO */
	bool has_moved;			/* it is an image in a place where perf does not look */

	/* Its content. */
	Elf *elf;			/* NULL if it is gone */
	struct jit_file_version version;	/* zeros unless it may go to a shelf */
	struct jit_symtab symtab;
	JIT_ARRAY(struct jit_extent) extents;
	char *cached_debug_file;	/* a path to try first for separate debug information */
	Dwfl *dwfl;			/* NULL for an image, which needs no other file */
	Dwfl_Module *module;
	bool has_read_dwarf, has_read_cfi;
	bool has_sought_debug_frame, may_have_debug_frame;
	struct jit_sources_index sources;
	uint64_t dwarf_bias;
	Dwarf_CFI *eh_frame;
};

/* Opens the ELF file at @path, and keeps no descriptor. Returns NULL if there is none. */
Elf *jit_open_elf(const char *path);
struct jit_build_id jit_build_id__of(Elf *elf);
/* Whether a file's build-id is the @recorded one, which perf may have padded with zeros. */
bool jit_build_id__matches(const struct jit_build_id *found, const struct jit_build_id *recorded);

/* Takes @elf over, and reads its symbols. Returns 0 or -ENOMEM. */
int jit_dso__load(struct jit_dso *dso, Elf *elf);
/* Gives the content of @from to @to, which has none. */
void jit_dso__move(struct jit_dso *to, struct jit_dso *from);
/* Frees what was loaded, so that @dso can be sought again. */
void jit_dso__unload(struct jit_dso *dso);

/* Gives the @address of the code at @offset in the file. Returns false if no code is there. */
bool jit_dso__address(const struct jit_dso *dso, uint64_t offset, uint64_t *address);
/* See jit_sources_index__find(). */
int jit_dso__calls(struct jit_dso *dso, uint64_t address, unsigned int wanted,
		   struct jit_calls *calls);
/* The unwinding rules at @address, for the caller to free(), or NULL. */
Dwarf_Frame *jit_dso__rules(struct jit_dso *dso, uint64_t address);
/* The path of the separate file that its symbols or DWARF were read from, or NULL. */
const char *jit_dso__debug_file(const struct jit_dso *dso);
/* The bytes of the section with this @name; none if it is absent. */
struct jit_cursor jit_dso__section(const struct jit_dso *dso, const char *name);

#endif /* JIT_SYMBOLS_DSO_H */
