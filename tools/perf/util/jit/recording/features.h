/* SPDX-License-Identifier: GPL-2.0 */
/* The features of a recording that are tables: its events' names, and its files' build-ids. */
#ifndef JIT_RECORDING_FEATURES_H
#define JIT_RECORDING_FEATURES_H

#include "../base/hash.h"
#include "recording.h"

/* The name that perf gave the event @attr of @recording, or "" if the recording has lost it. */
struct jit_str jit_recording__event_name(const struct jit_recording *recording,
					 const struct jit_attr *attr);
/* The name of @attr if it is one of the kernel's generic events, else NULL. */
const char *jit_attr__generic_name(const struct jit_attr *attr);

struct jit_listed_file {
	struct jit_str path;
	struct jit_build_id id;
};

/* Takes the next file off @table, which starts as the build-id feature. False at the end. */
bool jit_build_ids__next(struct jit_cursor *table, struct jit_listed_file *file);

#endif /* JIT_RECORDING_FEATURES_H */
