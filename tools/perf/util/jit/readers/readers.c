// SPDX-License-Identifier: GPL-2.0
#include "readers.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "../base/cursor.h"
#include "../base/file.h"
#include "../base/proc.h"
#include "../recording/format.h"
#include "events.h"
#include "reader.h"

/* The scout rests this long after each round, so a program that maps much can't keep it busy. */
#define REST_MS 1
#define IDLE_MS 1000
/* An interpreter is seen as its library is being mapped, and may take so many rounds to be whole. */
#define MAX_TRIES 100

struct candidate {
	uint32_t pid, tries;
};

struct jit_readers {
	struct jit_machine machine;
	struct jit_perf_events events;
	int poller, stopper;
	pthread_t scout;
	bool has_scout, must_stop;

	/* These are the scout's, while it runs. */
	JIT_ARRAY(struct candidate) candidates;
	bool is_armed;
	time_t needed_at;	/* when an interpreter was last running */
	struct jit_reading reading;
};

const char *jit_readers__try(pid_t pid)
{
	struct jit_interpreters *all = jit_interpreters__new();
	const char *objection = all ? jit_interpreters__examine(all, pid).objection : "memory ran out";

	jit_interpreters__delete(all);
	return objection;
}

static void note_failure(struct jit_readers *readers, int err)
{
	/* perf may end at any moment, and its events with it. */
	if (!readers->reading.err && err != -ESRCH && err != -EBADF)
		readers->reading.err = err;
}

static void arm(struct jit_readers *readers, bool is_on)
{
	readers->is_armed = is_on;
	jit_array__for_each(cpu, &readers->machine.cpus)
		jit_ring__switch_on(&cpu->switches, is_on);
	jit_array__for_each(cpu, &readers->machine.cpus) {
		if (is_on && !cpu->tid)
			note_failure(readers, jit_cpu__start_reader(cpu));
		note_failure(readers, jit_perf_events__direct(&readers->events, cpu->number,
							      is_on ? cpu->tid : 0));
	}
}

static void add_candidate(struct jit_readers *readers, uint32_t pid)
{
	const struct candidate added = { pid, 0 };

	jit_array__for_each(candidate, &readers->candidates) {
		if (candidate->pid == pid)
			return;
	}
	note_failure(readers, jit_array__push(&readers->candidates, added));
}

/*
 * The rings of several processors do not keep the order of events. So a record is only a reason to
 * look at its process, and /proc says what that is now.
 */
static void take_hint(struct jit_readers *readers, struct jit_cursor in)
{
	struct jit_interpreters *known = readers->machine.interpreters;
	uint32_t type = jit_cursor__u32(&in), misc = jit_cursor__u16(&in), pid, other;
	const struct jit_runtime *runtime;
	bool is_worth_a_look = false;

	jit_cursor__u16(&in);
	pid = jit_cursor__u32(&in);
	other = jit_cursor__u32(&in);
	if (type == JIT_RECORD_MMAP) {
		jit_cursor__take(&in, 3 * sizeof(uint64_t));
		runtime = jit_runtime__by_file(jit_cursor__string(&in));
		is_worth_a_look = runtime && runtime->frame_reader;
	} else if (type == JIT_RECORD_FORK) {
		is_worth_a_look = pid != other && readers->is_armed;
	} else if (type == JIT_RECORD_COMM) {
		is_worth_a_look = (misc & JIT_MISC_COMM_EXEC) && jit_interpreters__find(known, pid, NULL);
	}
	if (is_worth_a_look)
		add_candidate(readers, pid);
}

/* Returns whether @candidate needs no more looks. */
static bool settle(struct jit_readers *readers, struct candidate *candidate)
{
	struct jit_finding finding = jit_interpreters__examine(readers->machine.interpreters,
							       candidate->pid);
	struct jit_reading *reading = &readers->reading;

	if (!finding.objection)
		reading->runtimes |= jit_runtime__bit(finding.runtime);
	if (!finding.runtime || !finding.objection)
		return true;
	if (++candidate->tries < MAX_TRIES)
		return false;
	if (!reading->unread) {
		reading->unread = finding.runtime;
		reading->pid = candidate->pid;
		reading->objection = finding.objection;
	}
	return true;
}

static void scout_round(struct jit_readers *readers)
{
	struct jit_interpreters *known = readers->machine.interpreters;
	uint8_t record[2 * PATH_MAX];
	struct timespec now;
	uint32_t kept = 0;
	size_t size;

	jit_array__for_each(cpu, &readers->machine.cpus) {
		while ((size = jit_ring__take(&cpu->tasks, record, sizeof(record))))
			take_hint(readers, jit_cursor(record, size, false));
	}
	jit_array__for_each(candidate, &readers->candidates) {
		if (!settle(readers, candidate))
			readers->candidates.at[kept++] = *candidate;
	}
	readers->candidates.count = kept;
	jit_interpreters__prune(known);

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (known->list.count)
		readers->needed_at = now.tv_sec;
	/* A build may start one script after another, so the readers stay on for a while. */
	if (readers->is_armed ? now.tv_sec > readers->needed_at + 1 : known->list.count > 0)
		arm(readers, !readers->is_armed);
}

static void *run_scout(void *context)
{
	struct jit_readers *readers = context;
	struct epoll_event events[64];

	while (!__atomic_load_n(&readers->must_stop, __ATOMIC_ACQUIRE)) {
		scout_round(readers);
		usleep(REST_MS * 1000);
		epoll_wait(readers->poller, events, JIT_COUNT(events),
			   readers->candidates.count ? 0 : readers->is_armed ? IDLE_MS : -1);
	}
	return NULL;
}

static int add_cpus(struct jit_readers *readers)
{
	struct jit_table seen = { 0 };
	int err = 0;

	jit_array__for_each(event, &readers->events.list) {
		const struct jit_cpu cpu = { .machine = &readers->machine, .number = event->cpu };

		if (!err && jit_table__get(&seen, event->cpu) == JIT_NONE) {
			err = jit_table__set(&seen, event->cpu, 0);
			if (!err)
				err = jit_array__push(&readers->machine.cpus, cpu);
		}
	}
	jit_table__free(&seen);
	return err;
}

static int follow_thread(void *context, pid_t tid)
{
	struct jit_readers *readers = context;
	int err = 0;

	jit_array__for_each(cpu, &readers->machine.cpus) {
		if (!err)
			err = jit_ring__follow(&cpu->tasks, JIT_RING_TASKS, tid, cpu->number);
		if (!err)
			err = jit_ring__follow(&cpu->switches, JIT_RING_SWITCHES, tid, cpu->number);
	}
	/* A thread may end at any moment. */
	return err == -ESRCH ? 0 : err;
}

static int follow_process(struct jit_readers *readers, pid_t pid)
{
	int err = jit_pid__each_thread(pid, follow_thread, readers);

	add_candidate(readers, pid);
	return err;
}

/* An event whose thread has ended always has news, so only changes are waited for. */
static int watch(const struct jit_readers *readers, int fd)
{
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	return fd < 0 || epoll_ctl(readers->poller, EPOLL_CTL_ADD, fd, &wanted) ? -errno : 0;
}

static int start(struct jit_readers *readers, const struct jit_readers_opts *opts)
{
	struct rlimit files;
	int err = add_cpus(readers);

	/* Like perf, we need descriptors for each thread on each processor. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	for (size_t i = 0; i < opts->nr_targets && !err; i++)
		err = follow_process(readers, opts->targets[i]);
	if (err)
		return err;
	readers->poller = epoll_create1(EPOLL_CLOEXEC);
	readers->stopper = eventfd(0, EFD_CLOEXEC);
	err = watch(readers, readers->stopper);
	jit_array__for_each(cpu, &readers->machine.cpus) {
		if (!err && cpu->tasks.fds.count)
			err = watch(readers, *cpu->tasks.fds.at);
	}
	if (!err)
		err = jit_thread__start(&readers->scout, "jit-scout", run_scout, readers);
	readers->has_scout = !err;
	return err;
}

int jit_readers__start(struct jit_readers **started, const struct jit_readers_opts *opts,
		       const char **why)
{
	struct jit_readers *readers = calloc(1, sizeof(*readers));
	int err;

	*why = "memory ran out";
	if (!readers)
		return -ENOMEM;
	readers->poller = readers->stopper = -1;
	readers->machine.folder = opts->folder;
	readers->machine.log_span = opts->log_span;
	readers->machine.reads_waits = opts->reads_waits;
	err = jit_perf_events__find(&readers->events, opts, why);
	if (!err) {
		readers->machine.interpreters = jit_interpreters__new();
		err = readers->machine.interpreters ? start(readers, opts) : -ENOMEM;
		*why = "the kernel refuses us events of our own: see ulimit -l and ulimit -n";
	}
	if (err)
		jit_readers__stop(readers);
	else
		*started = readers;
	return err;
}

struct jit_reading jit_readers__stop(struct jit_readers *readers)
{
	struct jit_reading reading = { 0 };

	if (!readers)
		return reading;
	if (readers->has_scout) {
		__atomic_store_n(&readers->must_stop, true, __ATOMIC_RELEASE);
		eventfd_write(readers->stopper, 1);
		pthread_join(readers->scout, NULL);
	}
	jit_array__for_each(cpu, &readers->machine.cpus) {
		jit_cpu__stop_reader(cpu);
		note_failure(readers, cpu->err);
	}
	jit_array__for_each(cpu, &readers->machine.cpus) {
		jit_ring__free(&cpu->tasks);
		jit_ring__free(&cpu->switches);
	}
	if (readers->poller >= 0)
		close(readers->poller);
	if (readers->stopper >= 0)
		close(readers->stopper);
	reading = readers->reading;
	jit_perf_events__free(&readers->events);
	jit_interpreters__delete(readers->machine.interpreters);
	jit_array__free(&readers->machine.cpus);
	jit_array__free(&readers->candidates);
	free(readers);
	return reading;
}
