// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

#define WORD sizeof(uint64_t)
/* In a sample's ABI: a block of SIMD registers follows the ordinary ones. */
#define REGS_ABI_SIMD 4ULL
#define READ_TIMES (JIT_READ_TIME_ENABLED | JIT_READ_TIME_RUNNING)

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
	attr = attr_of(recording, record);
	return word_from_end(record->body, words_after_time(attr ? attr : recording->attrs.at));
}

struct jit_task jit_record__thread(const struct jit_record *record,
				   const struct jit_recording *recording)
{
	const struct jit_attr *attr = attr_of(recording, record) ?: recording->attrs.at;
	struct jit_cursor in = record->body;
	struct jit_task task = { 0 };

	if (!attr || !(attr->sample_type & JIT_SAMPLE_TID))
		return task;
	jit_cursor__take(&in, jit_cursor__left(&in) - (words_after_time(attr) + 2) * WORD);
	task.pid = jit_cursor__u32(&in);
	task.tid = jit_cursor__u32(&in);
	return task;
}

/* The event must have both fields. */
void jit_sample__write_blank(struct jit_buf *out, const struct jit_attr *attr)
{
	/* This is room for any tracepoint's fields, and for a counter with all of its own. */
	enum { RAW_SIZE = 124, SPARE_WORDS = 8 };
	const uint64_t type = attr->sample_type, ahead_of_id = JIT_SAMPLE_IDENTIFIER | JIT_SAMPLE_IP |
		JIT_SAMPLE_TID | JIT_SAMPLE_TIME | JIT_SAMPLE_ADDR;
	size_t raw_at = count_bits(type & (JIT_SAMPLE_IDENTIFIER | (JIT_SAMPLE_RAW - 1))) * WORD;
	struct jit_cursor ids = attr->ids;
	uint64_t id = jit_cursor__u64(&ids);

	jit_buf__zeros(out, (count_bits(type) + SPARE_WORDS) * WORD + sizeof(uint32_t) + RAW_SIZE);
	if (type & JIT_SAMPLE_IDENTIFIER)
		jit_buf__set_u64(out, 0, id);
	if (type & JIT_SAMPLE_ID)
		jit_buf__set_u64(out, count_bits(type & ahead_of_id) * WORD, id);
	if ((type & JIT_SAMPLE_RAW) && !(type & JIT_SAMPLE_READ)) {
		jit_buf__set_u32(out, raw_at, RAW_SIZE);
		jit_buf__set_u16(out, raw_at + sizeof(uint32_t), attr->config);
	}
}

void jit_sample__set_origin(struct jit_buf *out, const struct jit_attr *attr, struct jit_task task,
			    uint64_t time)
{
	size_t at = count_bits(attr->sample_type & (JIT_SAMPLE_IDENTIFIER | JIT_SAMPLE_IP)) * WORD;

	jit_buf__set_u32(out, at, task.pid);
	jit_buf__set_u32(out, at + sizeof(task.pid), task.tid);
	jit_buf__set_u64(out, at + WORD, time);
}

void jit_sample__set_period(struct jit_buf *out, size_t body, const struct jit_attr *attr,
			    uint64_t period)
{
	const uint64_t before = JIT_SAMPLE_IDENTIFIER | JIT_SAMPLE_IP | JIT_SAMPLE_TID | JIT_SAMPLE_TIME |
				JIT_SAMPLE_ADDR | JIT_SAMPLE_ID | JIT_SAMPLE_STREAM_ID | JIT_SAMPLE_CPU;

	if (attr->sample_type & JIT_SAMPLE_PERIOD)
		jit_buf__set_u64(out, body + count_bits(attr->sample_type & before) * WORD, period);
}

static struct jit_cursor read_counts(struct jit_cursor *in, uint64_t format)
{
	size_t words = 1 + count_bits(format & (JIT_READ_ID | JIT_READ_LOST));
	struct jit_cursor counts = *in;
	uint64_t events = format & JIT_READ_GROUP ? jit_cursor__u64(in) : 1;

	skip_fields(in, format & READ_TIMES);
	jit_cursor__items(in, events, words * WORD);
	counts.end = in->at;
	return counts;
}

/* A group has its times before its counters, and a lone counter has them after its value. */
struct jit_counts jit_sample__counts(const struct jit_sample *sample)
{
	struct jit_counts counts = { sample->counts, sample->attr->read_format };

	if (counts.format & JIT_READ_GROUP) {
		jit_cursor__u64(&counts.in);
		skip_fields(&counts.in, counts.format & READ_TIMES);
		counts.format &= ~(uint64_t)READ_TIMES;
	}
	return counts;
}

bool jit_counts__next(struct jit_counts *counts, uint64_t *id, uint64_t *value)
{
	*value = jit_cursor__u64(&counts->in);
	skip_fields(&counts->in, counts->format & READ_TIMES);
	*id = jit_cursor__u64(&counts->in);
	skip_fields(&counts->in, counts->format & JIT_READ_LOST);
	return jit_cursor__ok(&counts->in);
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

/* Two counts of registers, each with the words in one, and then the words of all. */
static void skip_simd_regs(struct jit_cursor *in)
{
	uint64_t vectors = jit_cursor__u64(in), vector_words = jit_cursor__u64(in);
	uint64_t predicates = jit_cursor__u64(in), predicate_words = jit_cursor__u64(in);

	/* No record holds 65,536 words, so limiting the factors only prevents an overflow. */
	jit_cursor__items(in, jit_min(vectors, UINT16_MAX) * jit_min(vector_words, UINT16_MAX) +
			  jit_min(predicates, UINT16_MAX) * jit_min(predicate_words, UINT16_MAX),
			  WORD);
}

static struct jit_cursor read_regs(struct jit_cursor *in, uint64_t mask, uint64_t *abi)
{
	uint64_t flags = jit_cursor__u64(in);
	struct jit_cursor regs = jit_cursor__items(in, flags ? __builtin_popcountll(mask) : 0,
						   WORD);

	if (flags & REGS_ABI_SIMD)
		skip_simd_regs(in);
	*abi = flags & ~REGS_ABI_SIMD;
	return regs;
}

static void read_stack(struct jit_sample *sample, struct jit_cursor *in)
{
	uint64_t size = jit_cursor__u64(in), filled;
	struct jit_cursor stack = jit_cursor__items(in, size, 1);

	filled = size ? jit_cursor__u64(in) : 0;
	sample->stack = jit_cursor__items(&stack, jit_min(filled, size), 1);
	sample->stack_room = size;
}

static void read_rare_fields(struct jit_sample *sample, struct jit_cursor *in, uint64_t type)
{
	uint64_t abi;

	if (type & JIT_SAMPLE_RAW)
		sample->raw = jit_cursor__items(in, jit_cursor__u32(in), 1);
	if (type & JIT_SAMPLE_BRANCH_STACK)
		sample->branches = read_branches(in, sample->attr->branch_type);
	sample->user_fields.at = in->at;
	if (type & JIT_SAMPLE_REGS_USER)
		sample->user_regs = read_regs(in, sample->attr->user_regs, &sample->user_abi);
	if (type & JIT_SAMPLE_STACK_USER)
		read_stack(sample, in);
	sample->user_fields.end = in->at;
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

	sample->cookie = jit_cursor__u64(&in);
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
	sample->time = sample->ip = sample->addr = sample->user_abi = sample->cookie = 0;
	sample->mode = record->misc & JIT_MISC_CPUMODE;
	sample->callchain = sample->raw = sample->branches = sample->stack = none;
	sample->user_regs = sample->intr_regs = sample->counts = none;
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
	skip_fields(&in, type & (JIT_SAMPLE_ID | JIT_SAMPLE_STREAM_ID | JIT_SAMPLE_CPU));
	sample->period = type & JIT_SAMPLE_PERIOD ? jit_cursor__u64(&in) : sample->attr->period;
	if (type & JIT_SAMPLE_READ)
		sample->counts = read_counts(&in, sample->attr->read_format);
	sample->callchain_field = in;
	if (type & JIT_SAMPLE_CALLCHAIN)
		sample->callchain = jit_cursor__items(&in, jit_cursor__u64(&in), WORD);
	sample->callchain_field.end = in.at;
	sample->user_fields = jit_cursor(in.at, 0, in.swap);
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
