/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the call frame information in a jitdump's unwinding record. */
#ifndef JIT_CFI_PRODUCER_H
#define JIT_CFI_PRODUCER_H

#include "../base/array.h"
#include "../base/cursor.h"

struct jit_cie {
	uint64_t offset;		/* in the producer's frame */
	uint64_t code_align;
	int64_t data_align;
	uint8_t return_column;
	uint8_t encoding;		/* of its FDEs' addresses */
	bool has_augmentation, is_signal;
	struct jit_cursor program;
	uint8_t room[8];		/* holds @program in a CIE of our own making */
};

struct jit_fde {
	uint64_t start, size;		/* see jit_producer_cfi__code_start() */
	uint32_t cie;
	struct jit_cursor program;
};

/* All zeros is an empty record. */
struct jit_producer_cfi {
	struct jit_cursor record;
	JIT_ARRAY(struct jit_cie) cies;
	JIT_ARRAY(struct jit_fde) fdes;	/* the valid ones, by start */
	bool is_absolute;		/* starts are addresses, so it can serve several loads */
	bool declines;			/* it has a CIE and no FDE */
};

/*
 * Replaces @cfi with the body of a @record, unless it holds that already. What is damaged, or
 * would not be right at another address, is left out. Returns 0 or -ENOMEM.
 */
int jit_producer_cfi__read(struct jit_producer_cfi *cfi, struct jit_cursor record,
			   unsigned int address_size);

/* Fills the empty @cfi from the @bytes of an .eh_frame at @address. Returns 0 or -ENOMEM. */
int jit_producer_cfi__read_section(struct jit_producer_cfi *cfi, struct jit_cursor bytes,
				   uint64_t address, unsigned int address_size);

/* The index of the first FDE that starts at or after @start. */
static inline size_t jit_producer_cfi__first(const struct jit_producer_cfi *cfi, uint64_t start)
{
	return start ? jit_array__count_up_to(&cfi->fdes, start, start - 1) : 0;
}

/* The start that an FDE has for the first byte of the code loaded at @addr. */
uint64_t jit_producer_cfi__code_start(const struct jit_producer_cfi *cfi, uint64_t addr,
				      uint32_t size, bool is_own);

void jit_producer_cfi__free(struct jit_producer_cfi *cfi);

#endif /* JIT_CFI_PRODUCER_H */
