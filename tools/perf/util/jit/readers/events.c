// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../recording/reader.h"

/* Marks an event that samples waits, in the table of their processors. */
#define WAITS (1U << 30)

static bool is_software(const struct jit_attr *attr, uint64_t config)
{
	return attr->type == JIT_EVENT_SOFTWARE && attr->config == config;
}

/* perf adds a dummy event, which only follows mappings. */
static bool is_dummy(const struct jit_attr *attr)
{
	return is_software(attr, PERF_COUNT_SW_DUMMY);
}

static bool samples_waits(const struct jit_attr *attr)
{
	return attr->type == JIT_EVENT_TRACEPOINT || is_software(attr, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

static const char *find_objection(const struct jit_recording *recording, bool with_waits)
{
	bool has_clock = false;

	jit_array__for_each(attr, &recording->attrs) {
		/* A thread that is switched out stands still by itself. */
		if (has_clock && with_waits && samples_waits(attr)) {
			with_waits = false;
			continue;
		}
		has_clock |= !is_dummy(attr);
		if (!is_dummy(attr) && !is_software(attr, PERF_COUNT_SW_CPU_CLOCK) &&
		    !is_software(attr, PERF_COUNT_SW_TASK_CLOCK))
			return "that takes -e cpu-clock or task-clock, and no other event";
	}
	if (!recording->timed)
		return "that takes samples with their times, and no --per-thread";
	return recording->attrs.at->monotonic ? NULL : "that takes -k mono";
}

/* Each entry of the index has an event's id, its buffer, its processor and its thread. */
static int read_index(const struct jit_recording *recording, struct jit_cursor in,
		      struct jit_table *cpus)
{
	for (uint64_t count = jit_cursor__u64(&in); count && jit_cursor__ok(&in); count--) {
		uint64_t id = jit_cursor__u64(&in), cpu;
		uint32_t attr = recording->attrs.count == 1 ? 0 : jit_table__get(&recording->attr_by_id, id);

		jit_cursor__u64(&in);
		cpu = jit_cursor__u64(&in);
		jit_cursor__u64(&in);
		if (attr != JIT_NONE && !is_dummy(&recording->attrs.at[attr]) && cpu < WAITS &&
		    jit_cursor__ok(&in) &&
		    jit_table__set(cpus, id, cpu | (samples_waits(&recording->attrs.at[attr]) ? WAITS : 0)))
			return -ENOMEM;
	}
	return 0;
}

static int find_cpus(const struct jit_readers_opts *opts, struct jit_table *cpus, const char **why)
{
	struct jit_diag silent = { 0 };
	struct jit_recording recording;
	struct jit_reader reader;
	struct jit_record record;
	int err = -EAGAIN;

	if (!jit_recording__open(&recording, opts->recording, true, &silent)) {
		jit_reader__init(&reader, &recording, &silent);
		while (err == -EAGAIN && jit_reader__next(&reader, &record)) {
			if (record.type == JIT_RECORD_ID_INDEX && read_index(&recording, record.body, cpus))
				err = -ENOMEM;
			else if (record.type == JIT_RECORD_FINISHED_INIT || record.type == JIT_RECORD_SAMPLE)
				err = 0;
		}
		jit_reader__finish(&reader, 0);
		*why = find_objection(&recording, opts->reads_waits);
	}
	jit_recording__close(&recording);
	if (err == -EAGAIN && opts->is_ready)
		err = 0;
	if (!err && !*why && !cpus->count)
		*why = "this perf does not tell each event's processor, as 6.0 and later do without --per-thread";
	return !err && *why ? -ENOTSUP : err;
}

static int borrow(const struct jit_perf_events *events, int fd)
{
	int copy = (int)syscall(SYS_pidfd_getfd, events->perf, fd, 0);

	return copy < 0 ? -errno : copy;
}

static int add_if_event(struct jit_perf_events *events, DIR *folder, const char *name,
			const struct jit_table *cpus)
{
	struct jit_perf_event event = { .fd = (int)strtol(name, NULL, 10) };
	char link[sizeof("anon_inode:[perf_event]")] = "";
	uint32_t cpu = JIT_NONE;
	uint64_t id;
	int copy;

	if (readlinkat(dirfd(folder), name, link, sizeof(link) - 1) < 0 ||
	    strcmp(link, "anon_inode:[perf_event]"))
		return 0;
	copy = borrow(events, event.fd);
	if (copy < 0)
		return copy;
	if (!ioctl(copy, PERF_EVENT_IOC_ID, &id))
		cpu = jit_table__get(cpus, id);
	close(copy);
	event.cpu = (int)(cpu & ~WAITS);
	event.samples_waits = cpu & WAITS;
	return cpu == JIT_NONE ? 0 : jit_array__push(&events->list, event);
}

static int list_events(struct jit_perf_events *events, pid_t perf, const struct jit_table *cpus)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *folder;
	int err = 0;

	events->perf = (int)syscall(SYS_pidfd_open, perf, 0);
	jit_path(path, "/proc/%d/fd", perf);
	folder = events->perf < 0 ? NULL : opendir(path);
	if (!folder)
		return -errno;
	while (!err && (entry = readdir(folder)))
		err = add_if_event(events, folder, entry->d_name, cpus);
	closedir(folder);
	return err || events->list.count ? err : -ESRCH;
}

int jit_perf_events__find(struct jit_perf_events *events, const struct jit_readers_opts *opts,
			  const char **why)
{
	struct jit_table cpus = { 0 };
	int err;

	*events = (struct jit_perf_events){ .perf = -1 };
	*why = NULL;
	err = find_cpus(opts, &cpus, why);
	if (!err) {
		err = list_events(events, opts->perf, &cpus);
		*why = err == -ESRCH ? "perf was started through a wrapper that hides its events" :
		       "that takes Linux 5.6, and the right to trace perf and the program";
	}
	jit_table__free(&cpus);
	return err;
}

/* Both settings belong to the open file, so they outlast our copy of its descriptor. */
int jit_perf_events__direct(const struct jit_perf_events *events, int cpu, pid_t tid)
{
	const struct f_owner_ex owner = { F_OWNER_TID, tid };
	int err = 0, is_on = tid != 0;

	for (uint32_t i = 0; i < events->list.count && !err; i++) {
		int copy;

		if (events->list.at[i].cpu != cpu)
			continue;
		copy = borrow(events, events->list.at[i].fd);
		if (copy < 0)
			return copy;
		if ((is_on && fcntl(copy, F_SETOWN_EX, &owner)) || ioctl(copy, FIOASYNC, &is_on))
			err = -errno;
		close(copy);
	}
	return err;
}

int jit_perf_events__switch_waits(const struct jit_perf_events *events, bool on)
{
	int err = 0;

	for (uint32_t i = 0; i < events->list.count && !err; i++) {
		int copy;

		if (!events->list.at[i].samples_waits)
			continue;
		copy = borrow(events, events->list.at[i].fd);
		if (copy < 0)
			return copy;
		if (ioctl(copy, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
			err = -errno;
		close(copy);
	}
	return err;
}

void jit_perf_events__free(struct jit_perf_events *events)
{
	if (events->perf >= 0)
		close(events->perf);
	events->perf = -1;
	jit_array__free(&events->list);
}
