/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes an image: an ET_DYN file in which code's file offset is its vaddr, and what lies between
 * functions is a hole. See util/genelf.c.
 */
#ifndef JIT_IMAGE_GENELF_H
#define JIT_IMAGE_GENELF_H

#include "../base/gather.h"
#include "../base/hash.h"
#include "../cfi/eh_frame.h"
#include "../logs/annex.h"
#include "debug_info.h"

/* An image's code may begin here, after its headers, or up to 15 bytes later for its alignment. */
#define JIT_IMAGE_HEADERS_END 128
/*
 * perf 7.3 has libdw load a file at 0x10000, and then looks for lines as if it were at 0. So it
 * finds none for code at a lower vaddr, and code that has lines begins here where it can.
 */
#define JIT_IMAGE_CODE_AT (0x10000 + JIT_IMAGE_HEADERS_END)

/* A smaller gap is written as zeros: one more write would cost more. */
#define JIT_IMAGE_HOLE (16 << 10)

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
	struct jit_buf annex;		/* the caller may fill it: see logs/annex.h */
	struct jit_buf resolved;	/* and this one: see stacks/resolved.h */
};

/* @fd is an empty file. All of these return 0 or a negative errno. */
void jit_elf__init(struct jit_elf *elf, int fd, struct jit_target target);
/* Functions come in order of their vaddr, and do not overlap. Their bytes must outlive @elf. */
int jit_elf__add(struct jit_elf *elf, const struct jit_elf_function *function);
/* Adds unwinding rules for the function just added, which is @code. */
void jit_elf__add_frames(struct jit_elf *elf, const struct jit_elf_function *function,
			 const struct jit_code *code);
/* Adds a text to the symbols' names, and returns its offset there. */
uint32_t jit_elf__add_name(struct jit_elf *elf, struct jit_str name);
/* Adds an absolute symbol with the name at offset @name: see link.h. */
void jit_elf__add_label(struct jit_elf *elf, uint32_t name, uint64_t vaddr);
int jit_elf__finish(struct jit_elf *elf);
void jit_elf__free(struct jit_elf *elf);

/*
 * perf's own interface, for one function. @debug holds rows as in a jitdump line table, and
 * @unwinding an .eh_frame and then its header. Returns 0 or -1.
 */
int jit_write_elf(int fd, uint64_t code_addr, const char *sym, const void *code, int csize,
		  void *debug, int nr_debug_entries, void *unwinding, uint64_t unwinding_header_size,
		  uint64_t unwinding_size);

#endif /* JIT_IMAGE_GENELF_H */
