/* SPDX-License-Identifier: GPL-2.0 */
/* Wall time: an event that is made up of CPU time and of waiting, for the views to offer too. */
#ifndef JIT_PROFILE_WALL_H
#define JIT_PROFILE_WALL_H

#include "dataset.h"

#define JIT_WALL_EVENT "wall"

/* The first event that has samples and counts time, on a processor or off it; or JIT_NONE. */
uint32_t jit_dataset__find_time(const struct jit_dataset *data, bool has_waits);
/* Call it after the last run. Adds the event if some run has both kinds. Returns 0 or -ENOMEM. */
int jit_dataset__add_wall(struct jit_dataset *data);

#endif /* JIT_PROFILE_WALL_H */
