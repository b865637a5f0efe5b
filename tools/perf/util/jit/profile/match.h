/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the functions of a new run among those of the earlier ones. The program may have been edited
 * or moved in between, so a name need not be the same to the letter. Two functions of one run never
 * become one.
 */
#ifndef JIT_PROFILE_MATCH_H
#define JIT_PROFILE_MATCH_H

#include "dataset.h"

/*
 * Gives the @ids of all the @count functions of a run, and adds those that are new. Their ordinals
 * are their own run's. Returns 0 or -ENOMEM.
 */
int jit_dataset__match_functions(struct jit_dataset *data,
				 const struct jit_data_function *functions, uint32_t count,
				 uint32_t *ids);

#endif /* JIT_PROFILE_MATCH_H */
