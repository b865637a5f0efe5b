/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#ifndef LIBJITDUMP_HANDLE_H
#define LIBJITDUMP_HANDLE_H

#include "process.h"

#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

struct jitdump {
	struct jitdump_process *process;
	uint64_t max_size;
	uint64_t flags;
	bool counter;
};

/* Copies a struct from an older or newer caller, who must not use fields that we don't know. */
int jitdump_copy_sized(void *ours, size_t our_size, const void *theirs, size_t least);

/* These make the file, if this process has none yet. They need the lock. */
int jitdump_need_file(struct jitdump_process *process);
int jitdump_need_map(struct jitdump_process *process);

/* Logs again all code that has late lines, for stock perf to find them. Needs the lock. */
void jitdump_settle_all(struct jitdump *dump);

#endif /* LIBJITDUMP_HANDLE_H */
