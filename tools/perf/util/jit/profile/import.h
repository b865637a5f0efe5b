/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the profile of a recording one run of a dataset. */
#ifndef JIT_PROFILE_IMPORT_H
#define JIT_PROFILE_IMPORT_H

#include "dataset.h"
#include "profile.h"

/* Copies all that it needs, so @profile may be freed afterwards. Returns 0 or -ENOMEM. */
int jit_dataset__import(struct jit_dataset *data, struct jit_profile *profile, bool is_base);

#endif /* JIT_PROFILE_IMPORT_H */
