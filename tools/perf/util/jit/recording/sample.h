/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a sample that can lead to code, and the sample id that ends other records. */
#ifndef JIT_RECORDING_SAMPLE_H
#define JIT_RECORDING_SAMPLE_H

#include "../base/arch.h"
#include "reader.h"

struct jit_sample {
	const struct jit_attr *attr;
	uint32_t pid, tid;
	uint64_t time;			/* the record's position if the recording is not timed */
	uint64_t ip, addr;		/* 0 if absent */
	uint64_t period;
	uint64_t cookie;		/* of a CALLCHAIN_DEFERRED record */
	unsigned int mode;		/* the JIT_MISC_CPUMODE bits of its record */
	struct jit_cursor counts;	/* the counters that it read, in attr->read_format */
	uint64_t user_abi;		/* JIT_REGS_ABI_*, or 0 without user registers */
	struct jit_cursor callchain;	/* u64 each */
	struct jit_cursor raw;		/* a tracepoint's data */
	struct jit_cursor branches;	/* JIT_BRANCH_ENTRY_SIZE each: from, to, flags */
	struct jit_cursor user_regs;	/* u64 for each bit of attr->user_regs */
	struct jit_cursor stack;	/* the part that was filled */
	uint64_t stack_room;		/* and the bytes that could have been */
	struct jit_cursor intr_regs;
	/* Where these fields are in the record, with their sizes; or where they would be. */
	struct jit_cursor callchain_field, user_fields;	/* the latter: registers and stack */
};

/*
 * Reads a SAMPLE or CALLCHAIN_DEFERRED record. Returns false if it is too short or of no known
 * event; what could not be read is then empty.
 */
bool jit_sample__read(struct jit_sample *sample, const struct jit_recording *recording,
		      const struct jit_record *record);

/* The usual sample: of the only event, with an ip, a pid and a time, and at most a callchain. */
static inline bool jit_recording__has_plain_samples(const struct jit_recording *recording)
{
	const uint64_t needed = JIT_SAMPLE_IP | JIT_SAMPLE_TID | JIT_SAMPLE_TIME;
	const uint64_t optional = JIT_SAMPLE_ID | JIT_SAMPLE_CPU | JIT_SAMPLE_PERIOD |
				  JIT_SAMPLE_CALLCHAIN;

	return recording->attrs.count == 1 && recording->timed && !recording->swap &&
	       (recording->attrs.at->sample_type & ~optional) == needed;
}

/* jit_sample__read() for such a recording's SAMPLE, inline. Sets only the fields that it has. */
static inline bool jit_sample__read_plain(struct jit_sample *sample, uint64_t type,
					  const struct jit_record *record)
{
	struct jit_cursor in = { record->body.at, record->body.end, false, false };
	size_t skipped = !!(type & JIT_SAMPLE_ID) + !!(type & JIT_SAMPLE_CPU) +
			 !!(type & JIT_SAMPLE_PERIOD);

	sample->ip = jit_cursor__u64(&in);
	sample->pid = jit_cursor__u32(&in);
	sample->tid = jit_cursor__u32(&in);
	sample->time = jit_cursor__u64(&in);
	jit_cursor__take(&in, skipped * sizeof(uint64_t));
	sample->callchain =
		jit_cursor__items(&in, type & JIT_SAMPLE_CALLCHAIN ? jit_cursor__u64(&in) : 0,
				  sizeof(uint64_t));
	return jit_cursor__ok(&in);
}

/* The counters that a sample read, for an event whose read format has their ids. */
struct jit_counts {
	struct jit_cursor in;
	uint64_t format;
};

struct jit_counts jit_sample__counts(const struct jit_sample *sample);
/* Reads the next counter. Returns false after the last. */
bool jit_counts__next(struct jit_counts *counts, uint64_t *id, uint64_t *value);

/* Whether jit_sample__read() sees all that samples of this event can hold. */
bool jit_attr__is_understood(const struct jit_attr *attr);

/* The time of a kernel record that is no sample; 0 if perf made it up before recording. */
uint64_t jit_record__time(const struct jit_record *record, const struct jit_recording *recording);

struct jit_task {
	uint32_t pid, tid;
};

/* The thread of such a record, in a recording that is timed. Zeros if its event does not tell. */
struct jit_task jit_record__thread(const struct jit_record *record,
				   const struct jit_recording *recording);

/* Fills the empty @out with the body of a sample of @attr in which all else is zero or empty. */
void jit_sample__write_blank(struct jit_buf *out, const struct jit_attr *attr);
/* These change the sample of @attr whose body is in @out: at its start, or from offset @body on. */
void jit_sample__set_origin(struct jit_buf *out, const struct jit_attr *attr, struct jit_task task,
			    uint64_t time);
void jit_sample__set_period(struct jit_buf *out, size_t body, const struct jit_attr *attr,
			    uint64_t period);

/* Appends the sample id for a record of ours. */
void jit_sample_id__write(struct jit_buf *out, const struct jit_recording *recording, uint32_t pid,
			  uint64_t time);

#endif /* JIT_RECORDING_SAMPLE_H */
