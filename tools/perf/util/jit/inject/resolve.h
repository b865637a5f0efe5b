/* SPDX-License-Identifier: GPL-2.0 */
/* `inject --jit-stacks`: writes a recording in which each sample has its frames as a callchain. */
#ifndef JIT_INJECT_RESOLVE_H
#define JIT_INJECT_RESOLVE_H

#include "../../jit.h"
#include "../analysis/analysis.h"
#include "../recording/writer.h"
#include "usage.h"

struct jit_resolve {
	struct jit_analysis *analysis;
	const struct jit_input_opts *input;
	const struct jit_inject_opts *opts;
	const char *images_folder;
	const char *scratch_folder;
	/* Records to add, placed as in the input. */
	struct jit_additions *additions;
	/* If it is not NULL, each sample's ip is touched in it. */
	struct jit_usage *usage;
	/* What was written: one image unless there are no samples, and its functions. */
	uint32_t images, functions;
};

/* Fails if the samples of @recording can't be rewritten. */
int jit_resolve__check(const struct jit_recording *recording, struct jit_diag *diag);
/* Writes the image and the output. Returns 0 or a negative errno. */
int jit_resolve__write(struct jit_resolve *job, struct jit_diag *diag);

#endif /* JIT_INJECT_RESOLVE_H */
