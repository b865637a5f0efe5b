/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code that a dump or a map describes, read straight from that log: what an image would say of it,
 * for recordings that have no images.
 */
#ifndef JIT_STACKS_LOGGED_H
#define JIT_STACKS_LOGGED_H

#include <elfutils/libdw.h>

#include "../base/table.h"
#include "../model/code.h"

struct jit_logged {
	const struct jit_code *code;
	struct jit_tables tables;
	bool has_read_cfi;
	/* An ELF file of only the code's unwinding table, for libdw to read. */
	struct jit_buf file;
	Elf *elf;
	Dwarf_CFI *cfi;
};

/* All zeros is an empty set. */
struct jit_logged_set {
	JIT_ARRAY(struct jit_logged *) list;
	struct jit_table by_code;
};

/* Gives the entry for @code, with its tables decoded. Returns 0 or -ENOMEM. */
int jit_logged_set__get(struct jit_logged_set *set, const struct jit_code *code,
			struct jit_logged **logged, struct jit_diag *diag);
void jit_logged_set__free(struct jit_logged_set *set);

/* The row that covers @offset in the code, or NULL. */
const struct jit_row *jit_logged__row(const struct jit_logged *logged, uint64_t offset);
/* Gives the @rules at @offset, for the caller to free(), or NULL. Returns 0 or -ENOMEM. */
int jit_logged__rules(struct jit_logged *logged, uint64_t offset, Dwarf_Frame **rules);

#endif /* JIT_STACKS_LOGGED_H */
