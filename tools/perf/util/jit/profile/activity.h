/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each stack was doing, and which of its frames are the user's. A frame's role does not settle
 * either: memcpy() is the user's when the program calls it, and the collector's when that does.
 */
#ifndef JIT_PROFILE_ACTIVITY_H
#define JIT_PROFILE_ACTIVITY_H

#include "dataset.h"

struct jit_activity_names {
	const char *key;	/* for programs */
	const char *label;
	const char *note;	/* the one frame of a stack that has none of the user's */
	enum jit_role role;	/* of that frame */
};

extern const struct jit_activity_names jit_activities[JIT_ACTIVITIES];

/* Sets each entry's activity, @states and @notes. Returns 0 or -ENOMEM, as the next does. */
int jit_activity__classify(struct jit_dataset *data);
/* After that, leaves out all other frames. The entries keep their activities. */
int jit_activity__keep_users(struct jit_dataset *data);

#endif /* JIT_PROFILE_ACTIVITY_H */
