/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the images of a plan, and gives each its path and build-id. */
#ifndef JIT_INJECT_IMAGES_H
#define JIT_INJECT_IMAGES_H

#include "annexes.h"
#include "plan.h"

struct jit_images_opts {
	const char *folder;
	bool beside_dumps;		/* an image of one function goes there, not to @folder */
	const char *buildid_dir;	/* NULL: where perf keeps its build-id cache */
	bool with_unwinding;
	bool keeps_bytes;		/* see JIT_LINK_LABELS */
	const struct jit_annexes *annexes;
};

/* Fills in the @file of each image. Returns 0 or a negative errno, which it reports. */
int jit_images__write(struct jit_plan *plan, const struct jit_images_opts *opts,
		      struct jit_diag *diag);
/* Makes the folder @path, and gives the name by which a recording should know that @folder. */
int jit_images__make_folder(char folder[PATH_MAX], const char *path, struct jit_diag *diag);

#endif /* JIT_INJECT_IMAGES_H */
