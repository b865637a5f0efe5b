/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a sample that can lead to code, and the sample id that ends other records. */
#ifndef JIT_RECORDING_SAMPLE_H
#define JIT_RECORDING_SAMPLE_H

#include "reader.h"

struct jit_sample {
	const struct jit_attr *attr;
	uint32_t pid, tid;
	uint64_t time;			/* the record's position if the recording is not timed */
	uint64_t ip, addr;		/* 0 if absent */
	uint64_t user_abi;		/* JIT_REGS_ABI_*, or 0 without user registers */
	struct jit_cursor callchain;	/* u64 each */
	struct jit_cursor branches;	/* JIT_BRANCH_ENTRY_SIZE each: from, to, flags */
	struct jit_cursor user_regs;	/* u64 for each bit of attr->user_regs */
	struct jit_cursor stack;	/* the part that was filled */
	struct jit_cursor intr_regs;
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
	sample->callchain = jit_cursor__items(&in, type & JIT_SAMPLE_CALLCHAIN ? jit_cursor__u64(&in) : 0,
					      sizeof(uint64_t));
	return jit_cursor__ok(&in);
}

/* Whether jit_sample__read() sees all that samples of this event can hold. */
bool jit_attr__is_understood(const struct jit_attr *attr);

/* The time of a kernel record that is no sample; 0 if perf made it up before recording. */
uint64_t jit_record__time(const struct jit_record *record, const struct jit_recording *recording);

/* Appends the sample id for a record of ours. */
void jit_sample_id__write(struct jit_buf *out, const struct jit_recording *recording, uint32_t pid,
			  uint64_t time);

#endif /* JIT_RECORDING_SAMPLE_H */
