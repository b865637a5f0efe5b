/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel called each thread of a recording, over time. */
#ifndef JIT_MODEL_THREADS_H
#define JIT_MODEL_THREADS_H

#include "../base/array.h"
#include "../base/table.h"

#define JIT_COMM_SIZE 16

/* A name that a thread had from @time on. */
struct jit_comm {
	uint64_t tid, time;
	uint64_t born;		/* when the thread began; 0 if that was before the recording */
	char name[JIT_COMM_SIZE];
};

/* All zeros is an empty set. */
struct jit_threads {
	JIT_ARRAY(struct jit_comm) comms;
	struct jit_table latest_by_tid;
};

/* These tell what happened, in time order. They return 0 or -ENOMEM. */
int jit_threads__name(struct jit_threads *all, uint32_t tid, const char name[JIT_COMM_SIZE],
		      uint64_t time);
int jit_threads__fork(struct jit_threads *all, uint32_t tid, uint32_t parent, uint64_t time);
/* Call after the last of them. */
int jit_threads__index(struct jit_threads *all);
void jit_threads__free(struct jit_threads *all);

/* The name of the thread that had @tid at @time, or NULL. It is empty if it is not known. */
const struct jit_comm *jit_threads__find(const struct jit_threads *all, uint32_t tid,
					 uint64_t time);

#endif /* JIT_MODEL_THREADS_H */
