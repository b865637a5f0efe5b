/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a pprof file, or all those of a folder, one run of a dataset. */
#ifndef JIT_PROFILE_PPROF_RUN_H
#define JIT_PROFILE_PPROF_RUN_H

#include "pprof-stage.h"

/* Whether @path is a pprof file, or a folder that is no recording. */
bool jit_path__has_pprof(const char *path);
/* A file is in the filter's span of time if its start is. */
int jit_dataset__import_pprof(struct jit_dataset *data, const char *path,
			      const struct jit_pprof_opts *opts, struct jit_diag *diag);

#endif /* JIT_PROFILE_PPROF_RUN_H */
