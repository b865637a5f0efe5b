/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that a view is written to. It appears whole or not at all, and is as private as a
 * recording. Links, devices and pipes are written through, and "-" is standard output.
 */
#ifndef JIT_COMMANDS_OUTPUT_H
#define JIT_COMMANDS_OUTPUT_H

#include "../base/diag.h"
#include "../base/draft.h"

struct jit_output {
	const char *path;
	FILE *file;
	struct jit_draft draft;
};

/* Fails if @path is a recording. Ask before the work, so that the user does not wait for this. */
int jit_output__check(const char *path, struct jit_diag *diag);
int jit_output__open(struct jit_output *output, const char *path, struct jit_diag *diag);
/* Gives the file its name, unless the writer has failed with @err. Returns the first error. */
int jit_output__close(struct jit_output *output, int err, struct jit_diag *diag);

#endif /* JIT_COMMANDS_OUTPUT_H */
