// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

#define WORD sizeof(uint64_t)

/* For a few bits this beats the library call that popcount is on plain x86-64. */
static inline unsigned int count_bits(uint64_t bits)
{
	unsigned int count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

static inline void skip_fields(struct jit_cursor *in, uint64_t present)
{
	jit_cursor__take(in, count_bits(present) * WORD);
}

static uint64_t word_from_end(struct jit_cursor in, unsigned int words_after)
{
	jit_cursor__take(&in, jit_cursor__left(&in) - (words_after + 1) * WORD);
	return jit_cursor__u64(&in);
}

/* Events that differ in layout agree on where the id is, so the first one can tell. */
static const struct jit_attr *find_attr(const struct jit_recording *recording,
					const struct jit_record *record)
{
	uint64_t type = recording->attrs.at->sample_type, id;
	bool fixed = type & JIT_SAMPLE_IDENTIFIER;
	struct jit_cursor in = record->body;
	uint32_t index;

	if (!fixed && !(type & JIT_SAMPLE_ID))
		return recording->attrs.at;
	if (fixed)
		type = 0;
	if (record->type == JIT_RECORD_SAMPLE) {
		skip_fields(&in, type & (JIT_SAMPLE_IP | JIT_SAMPLE_TID | JIT_SAMPLE_TIME |
					 JIT_SAMPLE_ADDR));
		id = jit_cursor__u64(&in);
	} else {
		id = word_from_end(in, count_bits(type & (JIT_SAMPLE_STREAM_ID | JIT_SAMPLE_CPU)));
	}
	index = id ? jit_table__get(&recording->attr_by_id, id) : 0;
	return index == JIT_NONE ? NULL : &recording->attrs.at[index];
}

static inline const struct jit_attr *attr_of(const struct jit_recording *recording,
					     const struct jit_record *record)
{
	return recording->attrs.count == 1 ? recording->attrs.at : find_attr(recording, record);
}

static unsigned int words_after_time(const struct jit_attr *attr)
{
	return count_bits(attr->sample_type & (JIT_SAMPLE_ID | JIT_SAMPLE_STREAM_ID |
					       JIT_SAMPLE_CPU | JIT_SAMPLE_IDENTIFIER));
}

uint64_t jit_record__time(const struct jit_record *record, const struct jit_recording *recording)
{
	const struct jit_attr *attr;

	if (!recording->timed)
		return record->start;
	attr = attr_of(recording, record) ?: recording->attrs.at;
	return word_from_end(record->body, words_after_time(attr));
}

static void skip_counts(struct jit_cursor *in, uint64_t format)
{
	uint64_t events = format & JIT_READ_GROUP ? jit_cursor__u64(in) : 1;

	skip_fields(in, format & (JIT_READ_TIME_ENABLED | JIT_READ_TIME_RUNNING));
	jit_cursor__items(in, events, (1 + count_bits(format & (JIT_READ_ID | JIT_READ_LOST))) * WORD);
}

static struct jit_cursor read_branches(struct jit_cursor *in, uint64_t branch_type)
{
	uint64_t count = jit_cursor__u64(in);
	struct jit_cursor branches;

	skip_fields(in, branch_type & JIT_BRANCH_HW_INDEX);
	branches = jit_cursor__items(in, count, JIT_BRANCH_ENTRY_SIZE);
	if (branch_type & JIT_BRANCH_COUNTERS)
		jit_cursor__items(in, count, WORD);
	return branches;
}

static struct jit_cursor read_regs(struct jit_cursor *in, uint64_t mask, uint64_t *abi)
{
	*abi = jit_cursor__u64(in);
	return jit_cursor__items(in, *abi ? __builtin_popcountll(mask) : 0, WORD);
}

static struct jit_cursor read_stack(struct jit_cursor *in)
{
	uint64_t size = jit_cursor__u64(in), filled;
	struct jit_cursor stack = jit_cursor__items(in, size, 1);

	filled = size ? jit_cursor__u64(in) : 0;
	return jit_cursor__items(&stack, jit_min(filled, size), 1);
}

static void read_rare_fields(struct jit_sample *sample, struct jit_cursor *in, uint64_t type)
{
	uint64_t abi;

	if (type & JIT_SAMPLE_RAW)
		jit_cursor__take(in, jit_cursor__u32(in));
	if (type & JIT_SAMPLE_BRANCH_STACK)
		sample->branches = read_branches(in, sample->attr->branch_type);
	if (type & JIT_SAMPLE_REGS_USER)
		sample->user_regs = read_regs(in, sample->attr->user_regs, &sample->user_abi);
	if (type & JIT_SAMPLE_STACK_USER)
		sample->stack = read_stack(in);
	if (type & (JIT_SAMPLE_WEIGHT | JIT_SAMPLE_WEIGHT_STRUCT))
		jit_cursor__u64(in);
	skip_fields(in, type & (JIT_SAMPLE_DATA_SRC | JIT_SAMPLE_TRANSACTION));
	if (type & JIT_SAMPLE_REGS_INTR)
		sample->intr_regs = read_regs(in, sample->attr->intr_regs, &abi);
}

static bool read_deferred(struct jit_sample *sample, const struct jit_recording *recording,
			  const struct jit_record *record)
{
	struct jit_cursor in = record->body;

	jit_cursor__u64(&in);	/* the cookie that ties it to its samples */
	sample->callchain = jit_cursor__items(&in, jit_cursor__u64(&in), WORD);
	sample->pid = jit_cursor__u32(&in);
	sample->tid = jit_cursor__u32(&in);
	sample->time = jit_record__time(record, recording);
	return jit_cursor__ok(&in);
}

bool jit_sample__read(struct jit_sample *sample, const struct jit_recording *recording,
		      const struct jit_record *record)
{
	struct jit_cursor in = record->body, none = { in.at, in.at, in.swap, false };
	uint64_t type;

	sample->attr = attr_of(recording, record);
	sample->pid = sample->tid = JIT_NONE;
	sample->time = sample->ip = sample->addr = sample->user_abi = 0;
	sample->callchain = sample->branches = sample->stack = none;
	sample->user_regs = sample->intr_regs = none;
	if (!sample->attr)
		return false;
	if (record->type == JIT_RECORD_CALLCHAIN_DEFERRED)
		return read_deferred(sample, recording, record);

	type = sample->attr->sample_type;
	if (type & JIT_SAMPLE_IDENTIFIER)
		jit_cursor__u64(&in);
	if (type & JIT_SAMPLE_IP)
		sample->ip = jit_cursor__u64(&in);
	if (type & JIT_SAMPLE_TID) {
		sample->pid = jit_cursor__u32(&in);
		sample->tid = jit_cursor__u32(&in);
	}
	if (type & JIT_SAMPLE_TIME)
		sample->time = jit_cursor__u64(&in);
	if (!recording->timed)
		sample->time = record->start;
	if (type & JIT_SAMPLE_ADDR)
		sample->addr = jit_cursor__u64(&in);
	skip_fields(&in, type & (JIT_SAMPLE_ID | JIT_SAMPLE_STREAM_ID | JIT_SAMPLE_CPU |
				 JIT_SAMPLE_PERIOD));
	if (type & JIT_SAMPLE_READ)
		skip_counts(&in, sample->attr->read_format);
	if (type & JIT_SAMPLE_CALLCHAIN)
		sample->callchain = jit_cursor__items(&in, jit_cursor__u64(&in), WORD);
	if (type >= JIT_SAMPLE_RAW) {
		struct jit_cursor rest = in;

		read_rare_fields(sample, &rest, type);
		return jit_cursor__ok(&rest);
	}
	return jit_cursor__ok(&in);
}

bool jit_attr__is_understood(const struct jit_attr *attr)
{
	return attr->sample_type < JIT_SAMPLE_FIRST_UNKNOWN &&
	       !(attr->sample_type & JIT_SAMPLE_AUX) &&
	       attr->read_format < JIT_READ_FIRST_UNKNOWN &&
	       attr->branch_type < JIT_BRANCH_FIRST_UNKNOWN;
}

void jit_sample_id__write(struct jit_buf *out, const struct jit_recording *recording, uint32_t pid,
			  uint64_t time)
{
	const struct jit_attr *attr = recording->attrs.at;
	uint64_t type = attr->sample_id_all ? attr->sample_type : 0;
	struct jit_cursor ids = attr->ids;
	uint64_t id = jit_cursor__u64(&ids);

	if (type & JIT_SAMPLE_TID) {
		jit_buf__u32(out, pid);
		jit_buf__u32(out, pid);
	}
	/* perf applies a record without a time at once, which is where its position puts it. */
	if (type & JIT_SAMPLE_TIME)
		jit_buf__u64(out, recording->timed ? time : 0);
	if (type & JIT_SAMPLE_ID)
		jit_buf__u64(out, id);
	if (type & JIT_SAMPLE_STREAM_ID)
		jit_buf__u64(out, id);
	if (type & JIT_SAMPLE_CPU)
		jit_buf__u64(out, 0);
	if (type & JIT_SAMPLE_IDENTIFIER)
		jit_buf__u64(out, id);
}
