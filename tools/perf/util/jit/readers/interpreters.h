/* SPDX-License-Identifier: GPL-2.0 */
/* The running processes whose frames can be read. One thread keeps the list, and any may ask it. */
#ifndef JIT_READERS_INTERPRETERS_H
#define JIT_READERS_INTERPRETERS_H

#include <pthread.h>

#include "../base/frame-reader.h"
#include "../base/runtime.h"

/* What the file of an interpreter exports. */
struct jit_exports {
	uint64_t device, inode;
	uint64_t offsets[JIT_MAX_READER_SYMBOLS];	/* from its first mapping; or 0 */
};

struct jit_interpreters {
	pthread_rwlock_t lock;		/* of @list */
	JIT_ARRAY(struct jit_interpreter) list;
	uint32_t serials;
	JIT_ARRAY(struct jit_exports) files;
	struct jit_remote memory;
};

/* Returns NULL if memory ran out. */
struct jit_interpreters *jit_interpreters__new(void);
/* Accepts NULL. */
void jit_interpreters__delete(struct jit_interpreters *all);

/* What a look at a process found. */
struct jit_finding {
	const struct jit_runtime *runtime;	/* NULL if it is of none that has a frame reader */
	const char *objection;			/* why it cannot be read, or NULL */
};

/* Looks at the process @pid as it is now, and lists it if and only if it can be read. */
struct jit_finding jit_interpreters__examine(struct jit_interpreters *all, uint32_t pid);
/* Drops the processes that have ended. */
void jit_interpreters__prune(struct jit_interpreters *all);
/* Returns whether @pid is listed. If it is and @found is not NULL, gives it. */
bool jit_interpreters__find(struct jit_interpreters *all, uint32_t pid, struct jit_interpreter *found);

#endif /* JIT_READERS_INTERPRETERS_H */
