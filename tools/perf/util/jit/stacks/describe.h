/* SPDX-License-Identifier: GPL-2.0 */
/* Works out the frames of a new location. */
#ifndef JIT_STACKS_DESCRIBE_H
#define JIT_STACKS_DESCRIBE_H

#include "locations.h"

/* Where a location was first met. */
struct jit_site {
	const struct jit_process *process;
	uint64_t address;
	const struct jit_mapping *mapping;	/* or NULL */
};

/* These append the frames of @location to @set->frame_ids. They return 0 or -ENOMEM. */
int jit_describe__user(struct jit_locations *set, struct jit_location *location,
		       const struct jit_site *site);
/* @name and @dso may be NULL. */
int jit_describe__kernel(struct jit_locations *set, const char *name, const struct jit_dso *dso);

#endif /* JIT_STACKS_DESCRIBE_H */
