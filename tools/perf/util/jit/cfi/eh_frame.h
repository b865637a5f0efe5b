/* SPDX-License-Identifier: GPL-2.0 */
/* Builds an image's .eh_frame and .eh_frame_hdr. */
#ifndef JIT_CFI_EH_FRAME_H
#define JIT_CFI_EH_FRAME_H

#include "../base/arch.h"
#include "../base/buf.h"
#include "../model/code.h"
#include "host.h"

struct jit_cfi_code {
	const uint8_t *bytes;		/* NULL if unknown */
	uint32_t size;
	uint64_t addr;			/* where the producer loaded it */
	uint64_t vaddr;			/* in the image */
	/* The body of the latest unwinding record before this load, or empty. */
	struct jit_cursor unwind;
	/* No other load lies between that record and this one. */
	bool unwind_is_own;
	/* For a runtime that has rules of its own: what its hook takes. Otherwise NULL. */
	const struct jit_code *logged;
	const struct jit_tables *tables;
};

/* Describes logged @code, whose @tables are decoded, for an image that has it at @vaddr. */
struct jit_cfi_code jit_cfi_code(const struct jit_code *code, const struct jit_tables *tables,
				 uint64_t vaddr);

struct jit_eh_frame_entry {
	uint64_t vaddr;
	size_t offset;			/* of its FDE in the frame */
};

struct jit_eh_frame {
	struct jit_buf frame, hdr;

	const struct jit_arch *arch;	/* or NULL */
	unsigned int address_size;
	JIT_ARRAY(struct jit_eh_frame_entry) entries;
	uint64_t covered;		/* where the last FDE's code ends */
	size_t cies[16];		/* offsets of the latest CIEs, for sharing */
	size_t cie_count;
	struct jit_producer_cfi producer;
	struct jit_buf scratch;
};

void jit_eh_frame__init(struct jit_eh_frame *eh, uint16_t elf_machine, bool swap,
			unsigned int address_size);

/*
 * Describes @code, which must lie above all code added before: with the producer's FDEs if it has
 * valid ones, else with rules read off the instructions, else not at all. A record with a CIE and
 * no FDE asks for no rules. A failed allocation is reported by jit_eh_frame__finish().
 */
void jit_eh_frame__add(struct jit_eh_frame *eh, const struct jit_cfi_code *code);

/* The same for the @host file's own code that starts between two of its offsets, kept as vaddrs. */
void jit_eh_frame__add_host(struct jit_eh_frame *eh, const struct jit_host_cfi *host, uint64_t from,
			    uint64_t to);

/* The bytes that hdr and frame will take together; 0 if there is no FDE. */
size_t jit_eh_frame__size(const struct jit_eh_frame *eh);

/*
 * Completes hdr, a multiple of 8 bytes, for @vaddr, and frame for the address right after it.
 * All the code must be within 2 GB of them. Call it once. Returns 0 or -ENOMEM.
 */
int jit_eh_frame__finish(struct jit_eh_frame *eh, uint64_t vaddr);

void jit_eh_frame__free(struct jit_eh_frame *eh);

#endif /* JIT_CFI_EH_FRAME_H */
