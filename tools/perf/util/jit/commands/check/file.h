/* SPDX-License-Identifier: GPL-2.0 */
/* What perf can learn from a mapped file, native or an image: names, lines and unwinding rules. */
#ifndef JIT_COMMANDS_CHECK_FILE_H
#define JIT_COMMANDS_CHECK_FILE_H

#include <elfutils/libdw.h>

#include "../../base/array.h"

struct jit_check_symbol {
	uint64_t start, end;
	const char *name;
};

/* A run of the file's bytes and where the file says they belong. */
struct jit_check_extent {
	uint64_t offset, size, address;
};

struct jit_check_file {
	Elf *elf, *debug;	/* @elf is NULL if the file is gone */
	bool has_moved;		/* or is in a place where perf does not look */
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame;
	JIT_ARRAY(struct jit_check_symbol) symbols;
	JIT_ARRAY(struct jit_check_extent) extents;
};

/* Finds the file as jit_elf__find() does. Returns 0, even if there is none, or -ENOMEM. */
int jit_check_file__open(struct jit_check_file *file, const char *path, const char *build_id);
void jit_check_file__close(struct jit_check_file *file);

/* These take an offset in the file. */
const char *jit_check_file__name(const struct jit_check_file *file, uint64_t offset);
bool jit_check_file__has_line(const struct jit_check_file *file, uint64_t offset);
/* The unwinding rules there, for the caller to free(), or NULL. */
Dwarf_Frame *jit_check_file__rules(const struct jit_check_file *file, uint64_t offset);

#endif /* JIT_COMMANDS_CHECK_FILE_H */
