/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for the kernel's addresses. They come from a list in the format of /proc/kallsyms, or from
 * a vmlinux, and only from one that is shown to be of the recorded kernel.
 */
#ifndef JIT_SYMBOLS_KERNEL_H
#define JIT_SYMBOLS_KERNEL_H

#include "dsos.h"

/* Set @dsos; the rest starts as zeros. */
struct jit_kernel {
	struct jit_dsos *dsos;
	bool is_loaded;
	struct jit_dso *dso;		/* the kernel itself, or NULL if the recording lacks it */
	bool is_hidden;			/* this user may not see its addresses */
	struct jit_buf list;		/* the text that the names of @symtab point into */
	char list_path[PATH_MAX];	/* where that was read, or empty */
	struct jit_symtab symtab;
	bool is_borrowed;		/* @symtab is the one of jit_kernel__read_ahead() */
	uint64_t shift;			/* a recorded address, less the address in the symbols */
};

struct jit_kernel_symbol {
	const char *name;	/* or NULL */
	struct jit_dso *dso;	/* the kernel or a module; NULL for neither */
	struct jit_cell cell;	/* the times at which this holds */
};

/*
 * Reads the running kernel's list, which is slow, once for this process and those that it forks.
 * From then on they must read only recordings of this boot.
 */
void jit_kernel__read_ahead(void);
/* Finds what was at @address at @time. Returns 0 or -ENOMEM. */
int jit_kernel__find(struct jit_kernel *kernel, uint64_t address, uint64_t time,
		     struct jit_kernel_symbol *found);
/* Reads the list that the names came from into @text, as it is. Returns 0 or -ENOMEM. */
int jit_kernel__list(const struct jit_kernel *kernel, struct jit_buf *text);
void jit_kernel__free(struct jit_kernel *kernel);

#endif /* JIT_SYMBOLS_KERNEL_H */
