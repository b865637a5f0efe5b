// SPDX-License-Identifier: GPL-2.0
#include "sideband.h"

#include <sys/mman.h>

#include "../recording/sample.h"

/* Compression could hide more events than fit in memory. A real one takes at least a byte. */
#define SPARE_EVENTS (1 << 18)

/* Records are in order for each CPU only, so they are gathered and sorted first. */
struct event {
	uint64_t time;
	uint32_t type, pid, parent, tid;
	uint32_t parent_tid;
	bool is_exec, in_kernel;
	union {
		struct jit_mapping mapping;
		char comm[JIT_COMM_SIZE];
	};
};

struct events {
	JIT_ARRAY(struct event) list;
	uint64_t last_time;
	uint64_t lost_records, lost_samples;
};

static int read_mapping(struct event *event, const struct jit_record *record)
{
	struct jit_mapping *mapping = &event->mapping;
	struct jit_cursor in = record->body;
	struct jit_str name;

	event->pid = jit_cursor__u32(&in);
	jit_cursor__u32(&in);
	mapping->layer.start = jit_cursor__u64(&in);
	mapping->layer.end = jit_add_capped(mapping->layer.start, jit_cursor__u64(&in));
	mapping->layer.time = event->time;
	mapping->pgoff = jit_cursor__u64(&in);
	mapping->prot = record->misc & JIT_MISC_MMAP_DATA ? PROT_READ : PROT_READ | PROT_EXEC;
	if (record->type == JIT_RECORD_MMAP2) {
		struct jit_cursor identity = in;

		jit_cursor__u64(&identity);
		mapping->inode = record->misc & JIT_MISC_MMAP_BUILD_ID ? 0 :
									 jit_cursor__u64(&identity);
		jit_cursor__copy(&in, mapping->identity, sizeof(mapping->identity));
		mapping->prot = jit_cursor__u32(&in);
		mapping->flags = jit_cursor__u32(&in);
	}
	name = jit_cursor__string(&in);
	event->in_kernel = (record->misc & JIT_MISC_CPUMODE) == JIT_MISC_KERNEL;
	/* perf gives a kernel whose addresses are hidden from it a mapping of no size. */
	if (event->in_kernel && !mapping->layer.end)
		mapping->layer.end = UINT64_MAX;
	if (!jit_cursor__ok(&in) || mapping->layer.start == mapping->layer.end ||
	    (!event->in_kernel && (record->misc & JIT_MISC_CPUMODE) != JIT_MISC_USER))
		return 0;

	mapping->misc = record->misc;
	mapping->seq = record->end;
	mapping->name = strndup(name.data, jit_min(name.size, PATH_MAX - 1));
	if (!mapping->name)
		return -ENOMEM;
	mapping->backing = jit_backing(mapping->name, mapping->flags);
	event->type = JIT_RECORD_MMAP2;
	return 0;
}

static int read_kernel_symbol(struct event *event, const struct jit_record *record)
{
	const uint16_t unregistered = 1;
	struct jit_mapping *mapping = &event->mapping;
	struct jit_cursor in = record->body;
	struct jit_str name;
	uint16_t flags;

	mapping->layer.start = jit_cursor__u64(&in);
	mapping->layer.end = jit_add_capped(mapping->layer.start, jit_cursor__u32(&in));
	mapping->layer.time = event->time;
	jit_cursor__u16(&in);	/* what made it */
	flags = jit_cursor__u16(&in);
	name = jit_cursor__string(&in);
	if (!jit_cursor__ok(&in) || (flags & unregistered) ||
	    mapping->layer.start == mapping->layer.end)
		return 0;
	mapping->backing = JIT_BACKING_MEMORY;
	mapping->name = strndup(name.data, name.size);
	if (!mapping->name)
		return -ENOMEM;
	event->in_kernel = true;
	event->type = JIT_RECORD_MMAP2;
	return 0;
}

static void read_comm(struct event *event, const struct jit_record *record)
{
	struct jit_cursor in = record->body;
	struct jit_str comm;

	event->pid = jit_cursor__u32(&in);
	event->tid = jit_cursor__u32(&in);
	comm = jit_cursor__string(&in);
	memcpy(event->comm, comm.data, jit_min(comm.size, sizeof(event->comm) - 1));
	event->is_exec = record->misc & JIT_MISC_COMM_EXEC;
	if (jit_cursor__ok(&in))
		event->type = JIT_RECORD_COMM;
}

static void read_task(struct event *event, const struct jit_record *record)
{
	struct jit_cursor in = record->body;

	event->pid = jit_cursor__u32(&in);
	event->parent = jit_cursor__u32(&in);
	event->tid = jit_cursor__u32(&in);
	event->parent_tid = jit_cursor__u32(&in);
	/* perf makes up forks for what is already running, and lists their mappings itself. */
	if (jit_cursor__ok(&in) && event->time && !(record->misc & JIT_MISC_FORK_EXEC))
		event->type = record->type;
}

static int gather(struct events *events, const struct jit_record *record,
		  const struct jit_recording *recording, struct jit_diag *diag)
{
	struct event *event;
	int err = 0;

	if (events->list.count > SPARE_EVENTS + jit_recording__size(recording))
		return jit_diag__error(diag, -E2BIG,
				       "%s unpacks to more mappings and processes than it has bytes",
				       recording->path);
	event = jit_array__add(&events->list);
	if (!event)
		return -ENOMEM;
	memset(event, 0, sizeof(*event));
	event->time = jit_record__time(record, recording);
	if (record->type == JIT_RECORD_MMAP || record->type == JIT_RECORD_MMAP2)
		err = read_mapping(event, record);
	else if (record->type == JIT_RECORD_KSYMBOL)
		err = read_kernel_symbol(event, record);
	else if (record->type == JIT_RECORD_COMM)
		read_comm(event, record);
	else
		read_task(event, record);
	if (record->type != JIT_RECORD_KSYMBOL)
		events->last_time = jit_max(events->last_time, event->time);
	/* The readers give no type to an event that is damaged or of no use. */
	if (!event->type)
		events->list.count--;
	return err;
}

static int replay(struct jit_sideband *sideband, struct event *event)
{
	struct jit_processes *all = &sideband->processes;
	int err;

	switch (event->type) {
	case JIT_RECORD_MMAP2:
		if (event->in_kernel)
			err = jit_processes__map(&sideband->kernel, 0, &event->mapping);
		else
			err = jit_processes__map(all, event->pid, &event->mapping);
		if (!err)
			event->mapping.name = NULL;
		return err;
	case JIT_RECORD_COMM:
		err = jit_threads__name(&sideband->threads, event->tid, event->comm, event->time);
		if (err || (!event->is_exec && event->tid != event->pid))
			return err;
		return jit_processes__name(all, event->pid, event->comm, event->is_exec,
					   event->time);
	case JIT_RECORD_FORK:
		err = jit_threads__fork(&sideband->threads, event->tid, event->parent_tid,
					event->time);
		if (err || event->pid == event->parent)
			return err;
		return jit_processes__fork(all, event->pid, event->parent, event->time);
	case JIT_RECORD_EXIT:
		jit_processes__leave(all, event->pid, event->tid, event->time);
		return 0;
	default:
		return 0;
	}
}

static int read_records(struct jit_sideband *sideband, struct jit_recording *recording,
			struct events *events, struct jit_diag *diag)
{
	struct jit_reader reader;
	struct jit_record record;
	int err = 0;

	jit_reader__init(&reader, recording, diag);
	reader.task = "following processes";
	while (!err && jit_reader__next(&reader, &record)) {
		if (record.type == JIT_RECORD_SAMPLE)
			continue;
		switch (record.type) {
		case JIT_RECORD_MMAP:
		case JIT_RECORD_MMAP2:
		case JIT_RECORD_COMM:
		case JIT_RECORD_FORK:
		case JIT_RECORD_EXIT:
		case JIT_RECORD_KSYMBOL:
			err = gather(events, &record, recording, diag);
			break;
		case JIT_RECORD_LOST:
			jit_cursor__u64(&record.body);	/* the event's id */
			events->lost_records += jit_cursor__u64(&record.body);
			break;
		case JIT_RECORD_LOST_SAMPLES:
			events->lost_samples += jit_cursor__u64(&record.body);
			break;
		case JIT_RECORD_TIME_CONV:
			sideband->has_counter |= jit_counter__parse(&sideband->counter,
								    record.body);
			break;
		case JIT_RECORD_AUXTRACE:
			sideband->opaque = "has an AUX trace";
			break;
		default:
			jit_cpu_time__read(&record, &sideband->cpu_time);
			if (record.type >= JIT_RECORD_FIRST_UNKNOWN &&
			    record.type < JIT_RECORD_ATTR)
				sideband->opaque = "has records of an unknown kind";
		}
	}
	return jit_reader__finish(&reader, err);
}

int jit_sideband__read(struct jit_sideband *sideband, struct jit_recording *recording,
		       struct jit_diag *diag)
{
	struct jit_cursor sample_times = recording->features[JIT_FEATURE_SAMPLE_TIME];
	struct events events = { 0 };
	int err = read_records(sideband, recording, &events, diag);

	jit_array__for_each(attr, &recording->attrs) {
		if (!jit_attr__is_understood(attr))
			sideband->opaque = "has sample fields that may hide addresses";
	}
	if (sample_times.at && jit_cursor__take(&sample_times, sizeof(uint64_t)))
		sideband->last_time = jit_cursor__u64(&sample_times);
	sideband->last_time = jit_max(sideband->last_time, events.last_time);

	/* Newer perfs count the losses once more at the end, by event. */
	sideband->lost = jit_max(events.lost_records, events.lost_samples);

	if (!err)
		err = jit_array__sort(&events.list, time);
	jit_array__for_each(event, &events.list) {
		if (!err)
			err = replay(sideband, event);
		if (event->type == JIT_RECORD_MMAP2)
			free(event->mapping.name);
	}
	jit_array__free(&events.list);
	if (!err)
		err = jit_threads__index(&sideband->threads);
	if (!err)
		err = jit_processes__index(&sideband->kernel);
	return err ? err : jit_processes__index(&sideband->processes);
}

void jit_sideband__free(struct jit_sideband *sideband)
{
	jit_processes__free(&sideband->processes);
	jit_processes__free(&sideband->kernel);
	jit_threads__free(&sideband->threads);
}
