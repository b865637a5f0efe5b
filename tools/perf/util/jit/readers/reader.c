// SPDX-License-Identifier: GPL-2.0
#include "reader.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/file.h"
#include "../base/proc.h"
#include "../logs/snapshots.h"
#include "events.h"

#define STACK_SIZE (512 << 10)
#define FLUSH_SIZE (64 << 10)
#define KNOWN_THREADS 1024
#define MAX_SWITCHES 8
/* The shortest slice that the scheduler grants, in nanoseconds. */
#define SLICE 100000

struct own_tid {
	uint32_t serial, tid, own;
};

struct reader {
	struct jit_cpu *cpu;
	uint64_t seen;		/* the switches that there had been at the last snapshot */
	struct own_tid tids[KNOWN_THREADS];
	struct jit_remote memory;
	struct jit_snapshot snapshot;
	JIT_ARRAY(struct jit_read_frame) first_try;
	const struct jit_frame_reader *cached;	/* whose @cache it is */
	void *cache;
	struct jit_snapshot_writer writer;
	int log;
	unsigned long long span;	/* the number of the stretch of time that it is for */
};

/* The kernel's struct sched_attr, which the C library has only of late. */
struct schedule {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime, deadline, period;
};

/*
 * Root can have a real-time class, which always preempts. For anyone else, a thread with a shorter
 * slice does so as a rule, from Linux 6.12 on. Whether it did is checked for each sample.
 */
static void take_place(int cpu)
{
	const struct schedule real_time = { .size = sizeof(real_time), .policy = SCHED_FIFO, .priority = 1 };
	struct schedule brief = { 0 };
	cpu_set_t *only = CPU_ALLOC(cpu + 1);
	size_t size = CPU_ALLOC_SIZE(cpu + 1);

	if (only) {
		CPU_ZERO_S(size, only);
		CPU_SET_S(cpu, size, only);
		sched_setaffinity(0, size, only);
		CPU_FREE(only);
	}
	if (!syscall(SYS_sched_setattr, 0, &real_time, 0) ||
	    syscall(SYS_sched_getattr, 0, &brief, sizeof(brief), 0))
		return;
	brief.runtime = SLICE;
	syscall(SYS_sched_setattr, 0, &brief, 0);
}

/* The number that its own pid namespace has for the thread, or 0 if it has ended. */
static uint32_t own_tid(struct reader *reader, const struct jit_interpreter *interpreter, uint32_t tid)
{
	struct own_tid *known = &reader->tids[tid % KNOWN_THREADS];
	struct jit_pid_status status;

	if (known->tid == tid && known->serial == interpreter->serial)
		return known->own;
	*known = (struct own_tid){ interpreter->serial, tid, 0 };
	if (!jit_pid__status((pid_t)interpreter->pid, (pid_t)tid, &status))
		known->own = status.own_tid;
	return known->own;
}

/* Whether the thread has surely been on no processor since @out, when it left ours. */
static bool has_stood_still(const struct reader *reader, const struct jit_switch *out)
{
	jit_array__for_each(cpu, &reader->cpu->machine->cpus) {
		struct jit_switch later;

		for (uint64_t number = jit_ring__count(&cpu->switches); number; number--) {
			if (!jit_ring__switch(&cpu->switches, number - 1, &later))
				return false;
			if (later.time <= out->time)
				break;
			if (later.tid == out->tid && !later.is_out)
				return false;
		}
	}
	return true;
}

static int look(struct reader *reader, const struct jit_interpreter *interpreter, uint32_t tid)
{
	if (reader->cached && reader->cached != interpreter->reader) {
		reader->cached->free_cache(reader->cache);
		reader->cache = NULL;
	}
	reader->cached = interpreter->reader;
	jit_remote__begin(&reader->memory, interpreter->pid);
	return interpreter->reader->read(&reader->cache, interpreter, &reader->memory, tid,
					 &reader->snapshot);
}

/* What was read of a running thread may mix two stacks. It counts if it reads the same again. */
static int look_again(struct reader *reader, const struct jit_interpreter *interpreter, uint32_t tid)
{
	int err = 0;

	reader->first_try.count = 0;
	jit_array__for_each(frame, &reader->snapshot.frames) {
		if (jit_array__push(&reader->first_try, *frame))
			return -ENOMEM;
	}
	err = look(reader, interpreter, tid);
	if (!err && reader->first_try.count != reader->snapshot.frames.count)
		return -EAGAIN;
	for (uint32_t i = 0; i < reader->first_try.count && !err; i++) {
		const struct jit_read_frame *first = &reader->first_try.at[i];

		/* The innermost frame may have gone on to its next line. */
		if (first->function != reader->snapshot.frames.at[i].function ||
		    (i && first->line != reader->snapshot.frames.at[i].line))
			err = -EAGAIN;
	}
	return err;
}

static int flush(struct reader *reader)
{
	struct jit_buf *out = &reader->writer.out;
	size_t size = out->size;
	char path[PATH_MAX];

	if (!size)
		return 0;
	if (reader->log < 0 &&
	    jit_path(path, "%s/" JIT_SNAPSHOTS_NAME, reader->cpu->machine->folder, reader->cpu->number,
		     reader->span))
		reader->log = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	out->size = 0;
	return reader->log < 0 ? -errno : jit_write_all(reader->log, out->data, size);
}

/* A log must be read from its start, so it numbers its functions anew. */
static void turn_to_span(struct reader *reader, uint64_t span)
{
	if (span <= reader->span)
		return;
	if (reader->log >= 0)
		close(reader->log);
	if (reader->cached)
		reader->cached->free_cache(reader->cache);
	jit_intern__free(&reader->snapshot.functions);
	jit_snapshot_writer__free(&reader->writer);
	memset(&reader->writer, 0, sizeof(reader->writer));
	reader->cached = NULL;
	reader->cache = NULL;
	reader->log = -1;
	reader->span = span;
}

/* Reads the thread that left our processor with the switch of that @number, if it is an interpreter's. */
static int take_snapshot(struct reader *reader, uint64_t number)
{
	const struct jit_ring *ring = &reader->cpu->switches;
	struct jit_interpreter interpreter;
	struct jit_moment moment = { 0 };
	uint64_t log_span = reader->cpu->machine->log_span;
	struct jit_switch out, in;
	uint32_t tid;
	int err;

	if (!jit_ring__switch(ring, number, &out) || !out.is_out ||
	    !jit_interpreters__find(reader->cpu->machine->interpreters, out.pid, &interpreter))
		return 0;
	moment.tid = out.tid;
	moment.time = out.time;
	while (number && !moment.since && jit_ring__switch(ring, --number, &in)) {
		if (!in.is_out)
			moment.since = in.time;
	}

	tid = own_tid(reader, &interpreter, out.tid);
	if (!tid)
		return 0;
	if (log_span)
		turn_to_span(reader, out.time / log_span);
	err = look(reader, &interpreter, tid);
	if (has_stood_still(reader, &out))
		moment.flags |= JIT_SNAPSHOT_STILL;
	else if (!err)
		err = look_again(reader, &interpreter, tid);
	if (err == -ENOMEM)
		return err;
	if (err)
		moment.flags |= JIT_SNAPSHOT_TORN;
	else if (reader->snapshot.is_cut)
		moment.flags |= JIT_SNAPSHOT_CUT;
	err = jit_snapshot_writer__add(&reader->writer, &moment, &reader->snapshot);
	return err || (!log_span && reader->writer.out.size < FLUSH_SIZE) ? err : flush(reader);
}

/*
 * The last switch tells which thread we have taken the processor from. One that was sampled as it
 * began to wait may have left it to another first.
 */
static int take_snapshots(struct reader *reader)
{
	uint64_t count = jit_ring__count(&reader->cpu->switches);
	uint64_t number = jit_max(reader->seen, jit_sub_capped(count, reader->cpu->machine->reads_waits ?
								      MAX_SWITCHES : 1));
	int err = 0;

	for (reader->seen = count; number < count && !err; number++)
		err = take_snapshot(reader, number);
	return err;
}

static int finish(struct reader *reader, int err)
{
	if (!err)
		err = flush(reader);
	if (reader->log >= 0)
		close(reader->log);
	if (reader->cached)
		reader->cached->free_cache(reader->cache);
	jit_remote__free(&reader->memory);
	jit_array__free(&reader->snapshot.frames);
	jit_intern__free(&reader->snapshot.functions);
	jit_array__free(&reader->first_try);
	jit_snapshot_writer__free(&reader->writer);
	free(reader);
	return err;
}

static void *run_reader(void *context)
{
	struct jit_cpu *cpu = context;
	struct reader *reader = calloc(1, sizeof(*reader));
	int err = reader ? 0 : -ENOMEM;
	sigset_t sample;

	if (reader) {
		reader->cpu = cpu;
		reader->log = -1;
	}
	take_place(cpu->number);
	cpu->tid = (pid_t)syscall(SYS_gettid);
	sem_post(&cpu->is_ready);

	sigemptyset(&sample);
	sigaddset(&sample, JIT_SAMPLE_SIGNAL);
	while (!err && !__atomic_load_n(&cpu->must_stop, __ATOMIC_ACQUIRE)) {
		if (sigwaitinfo(&sample, NULL) > 0)
			err = take_snapshots(reader);
	}
	cpu->err = reader ? finish(reader, err) : err;
	return NULL;
}

int jit_thread__start(pthread_t *thread, const char *name, void *(*run)(void *), void *context)
{
	pthread_attr_t attr;
	sigset_t all, earlier;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = -pthread_create(thread, &attr, run, context);
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	if (!err)
		pthread_setname_np(*thread, name);
	return err;
}

int jit_cpu__start_reader(struct jit_cpu *cpu)
{
	int err;

	sem_init(&cpu->is_ready, false, 0);
	err = jit_thread__start(&cpu->thread, "jit-reader", run_reader, cpu);
	while (!err && sem_wait(&cpu->is_ready))
		continue;
	return err;
}

void jit_cpu__stop_reader(struct jit_cpu *cpu)
{
	if (!cpu->tid)
		return;
	__atomic_store_n(&cpu->must_stop, true, __ATOMIC_RELEASE);
	pthread_kill(cpu->thread, JIT_SAMPLE_SIGNAL);
	pthread_join(cpu->thread, NULL);
	sem_destroy(&cpu->is_ready);
	cpu->tid = 0;
}
