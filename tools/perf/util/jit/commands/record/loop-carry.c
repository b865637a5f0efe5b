// SPDX-License-Identifier: GPL-2.0
#include "loop-carry.h"

#include "../../base/proc.h"
#include "../../recording/sample.h"

/* The latest thread that had some tid, before the carry's time. */
struct thread {
	uint32_t pid, tid;
	uint64_t forked, seen, exited;
};

struct sifter {
	struct jit_carry *carry;
	const struct jit_processes *processes;
	JIT_ARRAY(struct thread) threads;
	struct jit_table by_tid;
	uint64_t *last_fork;	/* by process: when it made the last child that is needed */
};

/* The fields that the five kinds of record begin with. */
struct origin {
	uint32_t pid, tid;
	uint64_t time;
	struct jit_cursor rest;
};

static bool is_mapping(const struct jit_record *record)
{
	return record->type == JIT_RECORD_MMAP || record->type == JIT_RECORD_MMAP2;
}

static struct origin origin_of(const struct sifter *sifter, const struct jit_record *record)
{
	struct origin origin = {
		.time = jit_record__time(record, &sifter->carry->analysis->recording), .rest = record->body,
	};

	origin.pid = jit_cursor__u32(&origin.rest);
	if (record->type == JIT_RECORD_FORK || record->type == JIT_RECORD_EXIT)
		jit_cursor__u32(&origin.rest);	/* the parent */
	origin.tid = jit_cursor__u32(&origin.rest);
	return origin;
}

static int follow_thread(struct sifter *sifter, const struct jit_record *record)
{
	struct origin origin = origin_of(sifter, record);
	uint32_t index = jit_table__get(&sifter->by_tid, origin.tid);
	struct thread *thread, first = { .pid = origin.pid, .tid = origin.tid };

	if (is_mapping(record) || origin.time >= sifter->carry->time)
		return 0;
	if (index >= sifter->threads.count) {
		index = sifter->threads.count;
		if (jit_array__push(&sifter->threads, first) ||
		    jit_table__set(&sifter->by_tid, origin.tid, index))
			return -ENOMEM;
	}
	thread = &sifter->threads.at[index];
	if (record->type == JIT_RECORD_EXIT) {
		thread->exited = jit_max(thread->exited, origin.time);
		return 0;
	}
	if (record->type == JIT_RECORD_FORK)
		thread->forked = jit_max(thread->forked, origin.time);
	if (origin.time >= thread->seen) {
		thread->seen = origin.time;
		thread->pid = origin.pid;
	}
	return 0;
}

static bool is_running(const struct thread *thread)
{
	return thread->exited <= thread->seen;
}

static void find_needed(struct sifter *sifter)
{
	const struct jit_processes *all = sifter->processes;
	struct jit_carry *carry = sifter->carry;

	/* A process whose first thread has left may still have others. */
	jit_array__for_each(thread, &sifter->threads) {
		const struct jit_process *process = jit_processes__find(all, thread->pid, carry->time);

		if (process && process->ended < carry->time && is_running(thread) &&
		    jit_pid__is_alive((pid_t)thread->tid))
			carry->is_needed[process->number] = true;
	}
	/* A child comes after its parent, whose memory and logs it may be using. */
	for (uint32_t i = all->list.count; i--;) {
		const struct jit_process *process = all->list.at[i];

		carry->is_needed[i] |= process->ended >= carry->time && process->replaced >= carry->time;
		if (!carry->is_needed[i] || !process->parent)
			continue;
		carry->is_needed[process->parent->number] = true;
		sifter->last_fork[process->parent->number] =
			jit_max(sifter->last_fork[process->parent->number], process->started);
	}
}

/* A JIT may change its pages' protection for ever, and each change is a mapping. */
static bool is_hidden(const struct sifter *sifter, const struct jit_process *process,
		      struct origin origin)
{
	uint64_t start = jit_cursor__u64(&origin.rest);
	uint64_t end = jit_add_capped(start, jit_cursor__u64(&origin.rest));
	struct jit_cell cell = JIT_EVERYWHERE;
	const struct jit_mapping *mapping = jit_process__mapping(process, start, origin.time, &cell);

	/* A file tells of the dump, or ends the code under it, even when it is gone. */
	if (!mapping || mapping->backing != JIT_BACKING_MEMORY || mapping->is_copy ||
	    origin.time <= sifter->last_fork[process->number])
		return false;
	for (uint64_t addr = start; addr < end; addr = cell.end) {
		cell = JIT_EVERYWHERE;
		mapping = jit_process__mapping(process, addr, sifter->carry->time, &cell);
		if (!mapping || mapping->layer.time <= origin.time)
			return false;
	}
	return true;
}

static bool is_needed(const struct sifter *sifter, const struct jit_record *record)
{
	struct origin origin = origin_of(sifter, record);
	const struct jit_process *process = jit_processes__find(sifter->processes, origin.pid, origin.time);
	uint32_t index = jit_table__get(&sifter->by_tid, origin.tid);

	if (origin.time >= sifter->carry->time ||
	    (is_mapping(record) && (record->misc & JIT_MISC_CPUMODE) == JIT_MISC_KERNEL))
		return true;
	if (!process || !sifter->carry->is_needed[process->number])
		return false;
	if (is_mapping(record))
		return !is_hidden(sifter, process, origin);
	/* Each thread's latest name is written anew. */
	if (record->type == JIT_RECORD_COMM)
		return record->misc & JIT_MISC_COMM_EXEC;
	if (origin.tid == origin.pid)
		return true;
	return record->type == JIT_RECORD_FORK && index < sifter->threads.count &&
	       is_running(&sifter->threads.at[index]) && sifter->threads.at[index].forked == origin.time;
}

/* The thread that it had its name from may be gone. */
static void write_name(struct sifter *sifter, const struct thread *thread)
{
	struct jit_carry *carry = sifter->carry;
	const struct jit_process *process = jit_processes__find(sifter->processes, thread->pid, thread->seen);
	const struct jit_comm *comm = jit_threads__find(&carry->analysis->sideband.threads, thread->tid,
							thread->seen);
	struct jit_buf *out = &carry->records;
	size_t start = out->size;

	if (!comm || !process || !carry->is_needed[process->number] ||
	    (!is_running(thread) && thread->tid != thread->pid))
		return;
	jit_buf__u32(out, JIT_RECORD_COMM);
	jit_buf__u32(out, 0);
	jit_buf__u32(out, thread->pid);
	jit_buf__u32(out, thread->tid);
	jit_buf__bytes(out, comm->name, sizeof(comm->name));
	jit_sample_id__write(out, &carry->analysis->recording, thread->pid, thread->seen);
	jit_buf__set_u16(out, start + JIT_RECORD_HEADER_SIZE - sizeof(uint16_t), out->size - start);
}

int jit_carry__sift(struct jit_carry *carry, struct jit_cursor records)
{
	struct sifter sifter = { .carry = carry, .processes = &carry->analysis->sideband.processes };
	size_t count = sifter.processes->list.count + 1UL;
	struct jit_cursor in = records;
	struct jit_record record;
	int err;

	carry->is_needed = calloc(count, sizeof(*carry->is_needed));
	sifter.last_fork = calloc(count, sizeof(*sifter.last_fork));
	err = carry->is_needed && sifter.last_fork ? 0 : -ENOMEM;
	while (!err && jit_record__read(&record, &in))
		err = follow_thread(&sifter, &record);
	if (!err)
		find_needed(&sifter);
	for (in = records; !err && jit_record__read(&record, &in); records = in) {
		if (is_needed(&sifter, &record))
			jit_buf__bytes(&carry->records, records.at, in.at - records.at);
	}
	for (uint32_t i = 0; i < sifter.threads.count && !err; i++)
		write_name(&sifter, &sifter.threads.at[i]);
	jit_array__free(&sifter.threads);
	jit_table__free(&sifter.by_tid);
	free(sifter.last_fork);
	return carry->records.failed ? -ENOMEM : err;
}

void jit_carry__free(struct jit_carry *carry)
{
	jit_buf__free(&carry->records);
	free(carry->is_needed);
}
