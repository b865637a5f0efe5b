/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Links code that is copied into an image, so that a disassembler names its callees truly.
 *
 * objdump labels the target of a direct call or jump with the nearest symbol before it, and in a
 * copy that is often a stranger. So each function is followed by a symbol "[no function]", and each
 * target gets a label: an absolute symbol with the callee's name, which perf does not load. Or the
 * instruction is changed, to point at the callee or at a label past all code.
 *
 * Call jit_linker__reserve() for every symbol of the image, then jit_linker__link() for each piece
 * of code, then jit_linker__finish(), and last jit_elf__finish().
 */
#ifndef JIT_IMAGE_LINK_H
#define JIT_IMAGE_LINK_H

#include "genelf.h"

struct jit_callee {
	struct jit_str name;	/* empty if nothing is known; valid until the next question */
	uint64_t vaddr;		/* where the image has that instruction or the callee's symbol, or 0 */
};

enum jit_link_mode {
	JIT_LINK_MIXED,		/* an instruction is changed only if its label has no room */
	JIT_LINK_LABELS,	/* none is changed, since a trace is decoded from this code */
	JIT_LINK_AIMED,		/* all are, so that the calls of one callee share a label */
};

struct jit_link_span {
	uint64_t start, end;
};

struct jit_link_label {
	uint64_t vaddr;
	uint32_t name;
};

struct jit_linker {
	/* Set these; the rest starts as zeros. */
	const struct jit_arch *arch;	/* with NULL, no call is linked */
	/*
	 * Fills the zeroed @callee for the address @target in the profiled process. It is also asked
	 * about bytes that only look like calls, so it should know nothing of unmapped addresses.
	 */
	void (*find)(void *context, uint64_t target, struct jit_callee *callee);
	void *context;
	enum jit_link_mode mode;

	JIT_ARRAY(struct jit_link_span) spans;
	JIT_ARRAY(struct jit_link_label) labels;
	struct jit_intern names;
	struct jit_table label_by_vaddr, stub_by_name;
	uint64_t last_stub;
	JIT_ARRAY(uint8_t *) copies;
};

/* All of these return 0 or -ENOMEM. */

/* Says that a symbol will lie at @vaddr. They come in order, and do not overlap. */
int jit_linker__reserve(struct jit_linker *linker, uint64_t vaddr, uint64_t size);
/*
 * Links the @size bytes at *@bytes, which were made to run at @addr and go to @vaddr. If any has to
 * change, *@bytes is set to a copy that lasts as long as @linker.
 */
int jit_linker__link(struct jit_linker *linker, const uint8_t **bytes, uint32_t size, uint64_t addr,
		     uint64_t vaddr);
/* Adds the labels to @elf. */
int jit_linker__finish(struct jit_linker *linker, struct jit_elf *elf);
void jit_linker__free(struct jit_linker *linker);

#endif /* JIT_IMAGE_LINK_H */
