/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Source lines and inlined calls, from a file's DWARF. libdw would walk a unit from its start for
 * each address, so a unit's inlined calls are indexed when it is first asked about.
 */
#ifndef JIT_SYMBOLS_SOURCES_H
#define JIT_SYMBOLS_SOURCES_H

#include <elfutils/libdw.h>

#include "../base/array.h"
#include "../model/strata.h"

/* One of the functions that are running at an address. Its texts belong to libdw. */
struct jit_call {
	const char *function;	/* perhaps mangled; NULL for the one that holds the code */
	const char *file;	/* or NULL */
	uint32_t line;		/* where it is, or 0 */
};

struct jit_calls {
	JIT_ARRAY(struct jit_call) list;	/* innermost first */
};

struct jit_unit_range {
	uint64_t start, end;
	uint32_t unit;
};

/* Set @dwarf, which may be NULL; the rest starts as zeros. */
struct jit_sources_index {
	Dwarf *dwarf;
	bool is_indexed;
	JIT_ARRAY(struct jit_unit) units;
	JIT_ARRAY(struct jit_unit_range) ranges;
};

enum {
	JIT_WANT_LINES = 1 << 0,
	JIT_WANT_INLINES = 1 << 1,
};

/*
 * Fills @calls with what is running at @address: at least the function that holds the code. Only
 * what is @wanted is looked up; without inlined calls, that function gets the line of the
 * outermost. Returns 0 or -ENOMEM.
 */
int jit_sources_index__find(struct jit_sources_index *index, uint64_t address, unsigned int wanted,
			    struct jit_calls *calls);
void jit_sources_index__free(struct jit_sources_index *index);

#endif /* JIT_SYMBOLS_SOURCES_H */
