/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes an image: an ET_DYN file in which code's file offset is its vaddr, and what lies between
 * functions is a hole. See util/genelf.c.
 */
#ifndef JIT_OUTPUTS_GENELF_H
#define JIT_OUTPUTS_GENELF_H

#include "../base/gather.h"
#include "../base/hash.h"
#include "../cfi/eh_frame.h"
#include "debug_info.h"

struct jit_elf {
	struct jit_target target;
	uint64_t code_start, code_end;
	struct jit_buf symtab, strtab;
	struct jit_dwarf dwarf;
	struct jit_digest build_id;	/* of all its content, once it is finished */
	struct jit_gather code;		/* the file, and bytes that have yet to be written */
	uint64_t written_end;		/* where those end */

	/* The caller may fill and finish these tables, and then says for which vaddr. */
	struct jit_eh_frame unwind;
	uint64_t unwind_vaddr, unwind_offset;
};

/* @fd is an empty file. All of these return 0 or a negative errno. */
void jit_elf__init(struct jit_elf *elf, int fd, struct jit_target target);
/* Functions come in order of their vaddr, and do not overlap. Their bytes must outlive @elf. */
int jit_elf__add(struct jit_elf *elf, const struct jit_function *function);
/* Adds unwinding rules for the function just added, which was loaded at @addr. */
void jit_elf__add_frames(struct jit_elf *elf, const struct jit_function *function, uint64_t addr);
int jit_elf__finish(struct jit_elf *elf);
void jit_elf__free(struct jit_elf *elf);

/*
 * perf's own interface, for one function. @debug holds rows as in a jitdump line table, and
 * @unwinding an .eh_frame and then its header. Returns 0 or -1.
 */
int jit_write_elf(int fd, uint64_t code_addr, const char *sym, const void *code, int csize,
		  void *debug, int nr_debug_entries, void *unwinding, uint64_t unwinding_header_size,
		  uint64_t unwinding_size);

#endif /* JIT_OUTPUTS_GENELF_H */
