/* SPDX-License-Identifier: GPL-2.0 */
/* An image's DWARF 4: a unit for each function that has lines. See util/genelf_debug.c. */
#ifndef JIT_IMAGE_DEBUG_INFO_H
#define JIT_IMAGE_DEBUG_INFO_H

#include "../base/intern.h"
#include "../model/code.h"

#define JIT_DWARF_VERSION 4

struct jit_elf_function {
	struct jit_str name;
	uint64_t vaddr, size;
	const uint8_t *bytes;		/* or NULL */
	const struct jit_tables *tables;
};

/* The name of a file or of a function. */
struct jit_dwarf_text {
	uint32_t id;			/* in @names of struct jit_dwarf */
	uint32_t offset;		/* in .debug_str, or JIT_NONE */
	uint32_t file_unit, file;	/* the last unit that had it as a file, and its number there */
	uint32_t origin_unit, origin;	/* the same for a function's abstract entry, and its offset */
};

/* What the current unit calls a position's function and file. */
struct jit_dwarf_place {
	uint32_t origin, file;
};

struct jit_dwarf {
	struct jit_buf info, abbrev, line, aranges, str;

	unsigned int address_size;
	uint32_t unit;			/* from 1 */
	struct jit_intern names;
	JIT_ARRAY(struct jit_dwarf_text) texts;	/* for each of @names */
	struct jit_dwarf_text spare;	/* stands in after a failed allocation */
	uint32_t recent[256];		/* a guess at a text's id by its address, to spare hashing */
	struct jit_buf files, program;	/* of the current unit */
	JIT_ARRAY(struct jit_dwarf_place) places;	/* for each of its positions */
	uint32_t nr_files;
	bool failed;
};

void jit_dwarf__init(struct jit_dwarf *dwarf, struct jit_target target);
/* Describes @function if it has rows. Its texts are copied. */
void jit_dwarf__add(struct jit_dwarf *dwarf, const struct jit_elf_function *function);
/* Returns 0, or -ENOMEM if any step has failed. */
int jit_dwarf__finish(struct jit_dwarf *dwarf);
void jit_dwarf__free(struct jit_dwarf *dwarf);

/* From debug_lines.c. The result of the first is valid until the next call of any. */
struct jit_dwarf_text *jit_dwarf__text(struct jit_dwarf *dwarf, struct jit_str text);
/* The bytes of @text, valid as long as it is. */
struct jit_str jit_dwarf__spelling(const struct jit_dwarf *dwarf, const struct jit_dwarf_text *text);
/* The number of @name in the current unit's table of files. */
uint32_t jit_dwarf__file(struct jit_dwarf *dwarf, struct jit_str name);
/* Appends the current unit's line table. Call it after the last jit_dwarf__file(). */
void jit_dwarf__lines(struct jit_dwarf *dwarf, const struct jit_elf_function *function);
/* Appends @text and a NUL. */
void jit_dwarf__string(struct jit_buf *out, struct jit_str text);

/* Begins something that starts with its size in 32 bits, and returns the offset that ends it. */
static inline size_t jit_dwarf__begin(struct jit_buf *out)
{
	jit_buf__u32(out, 0);
	return out->size;
}

static inline void jit_dwarf__end(struct jit_buf *out, size_t start)
{
	jit_buf__set_u32(out, start - sizeof(uint32_t), out->size - start);
}

#endif /* JIT_IMAGE_DEBUG_INFO_H */
