/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a file or of the kernel, by address. */
#ifndef JIT_SYMBOLS_SYMTAB_H
#define JIT_SYMBOLS_SYMTAB_H

#include <gelf.h>

#include "../base/array.h"

struct jit_symbol {
	uint64_t start, end;
	const char *name;	/* as it is in the file; someone else owns it */
	uint8_t binding;	/* STB_* */
	bool is_label;		/* it has no type, as in assembly code */
	bool is_plt;		/* the linker's stub through which @name is called */
};

/* All zeros is an empty table. */
struct jit_symtab {
	JIT_ARRAY(struct jit_symbol) symbols;
};

/* These return 0 or -ENOMEM. */

/* Adds @symbol if it can name code. One without a size will reach no further than @limit. */
int jit_symtab__add(struct jit_symtab *symtab, const GElf_Sym *symbol, const char *name,
		    uint64_t limit);
/* Call after the last addition. Of several names for one address, keeps the one that perf shows. */
int jit_symtab__finish(struct jit_symtab *symtab);
/* Adds the linker's stubs in @elf to a finished table, and finishes that again. */
int jit_symtab__add_plt(struct jit_symtab *symtab, Elf *elf);

/* The symbol that holds @address, or NULL. */
const struct jit_symbol *jit_symtab__find(const struct jit_symtab *symtab, uint64_t address);

/* The section of @elf that has this @name, or NULL. Gives its @header. */
Elf_Scn *jit_find_section(Elf *elf, const char *name, GElf_Shdr *header);

#endif /* JIT_SYMBOLS_SYMTAB_H */
