// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

static struct jit_comm latest(const struct jit_threads *all, uint32_t tid)
{
	uint32_t index = jit_table__get(&all->latest_by_tid, tid);

	return index == JIT_NONE ? (struct jit_comm){ 0 } : all->comms.at[index];
}

static int add(struct jit_threads *all, struct jit_comm comm, uint32_t tid, uint64_t time)
{
	comm.tid = tid;
	comm.time = time;
	if (jit_array__push(&all->comms, comm))
		return -ENOMEM;
	return jit_table__set(&all->latest_by_tid, tid, all->comms.count - 1);
}

int jit_threads__name(struct jit_threads *all, uint32_t tid, const char name[JIT_COMM_SIZE],
		      uint64_t time)
{
	struct jit_comm comm = latest(all, tid);

	memcpy(comm.name, name, sizeof(comm.name));
	return add(all, comm, tid, time);
}

int jit_threads__fork(struct jit_threads *all, uint32_t tid, uint32_t parent, uint64_t time)
{
	struct jit_comm comm = latest(all, parent);

	comm.born = time;
	return add(all, comm, tid, time);
}

int jit_threads__index(struct jit_threads *all)
{
	jit_table__free(&all->latest_by_tid);
	return jit_array__sort(&all->comms, tid);
}

void jit_threads__free(struct jit_threads *all)
{
	jit_table__free(&all->latest_by_tid);
	jit_array__free(&all->comms);
}

const struct jit_comm *jit_threads__find(const struct jit_threads *all, uint32_t tid, uint64_t time)
{
	size_t first = tid ? jit_array__count_up_to(&all->comms, tid, tid - 1) : 0;
	size_t last = jit_array__count_up_to(&all->comms, tid, tid), earlier;

	if (first == last)
		return NULL;
	earlier = jit_count_up_to(all->comms.at + first, last - first, sizeof(struct jit_comm),
				  offsetof(struct jit_comm, time), time);
	return earlier ? &all->comms.at[first + earlier - 1] : NULL;
}
