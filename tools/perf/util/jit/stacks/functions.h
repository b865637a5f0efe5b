/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which function a name in a log or a symbol table stands for. */
#ifndef JIT_STACKS_FUNCTIONS_H
#define JIT_STACKS_FUNCTIONS_H

#include "../symbols/dso.h"
#include "frames.h"

/* What is known of a compilation besides its name. See enum jit_identity. */
struct jit_evidence {
	/* Where its source begins; only looked up for JIT_IDENTITY_SOURCE. */
	struct jit_str file;
	uint32_t line;
	/* The start of the mapping that it is in; only for JIT_IDENTITY_MEMORY. */
	uint64_t memory;
	uint64_t address, size;
};

/* All of these give the function's @id, and return 0 or -ENOMEM. */

/* For JIT code that a log calls @spelling. An inlined call has no @evidence. */
int jit_functions__logged(struct jit_frames *frames, struct jit_str spelling,
			  const struct jit_evidence *evidence, uint32_t *id);
/* For the @symbol of @dso. A call that was inlined has only a name there. */
int jit_functions__native(struct jit_frames *frames, const struct jit_dso *dso,
			  const struct jit_symbol *symbol, uint32_t *id);
/* For a name that needs no more said of it, as the kernel's do and "[unknown]". */
int jit_functions__plain(struct jit_frames *frames, struct jit_str name, enum jit_origin origin,
			 uint32_t *id);

#endif /* JIT_STACKS_FUNCTIONS_H */
