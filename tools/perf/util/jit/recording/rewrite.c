// SPDX-License-Identifier: GPL-2.0
#include "rewrite.h"

#include "waits.h"

#define FLUSH_SIZE (256 << 10)
#define WORD sizeof(uint64_t)

int jit_rewrite__begin(struct jit_rewrite *rewrite, const struct jit_recording *from,
		       const char *folder)
{
	memset(rewrite, 0, sizeof(*rewrite));
	rewrite->from = from;
	rewrite->first_time = UINT64_MAX;
	rewrite->out.swap = rewrite->aux_index.swap = from->swap;
	rewrite->attrs.swap = rewrite->event_desc.swap = rewrite->sample_times.swap = from->swap;
	jit_buf__u64(&rewrite->aux_index, 0);
	return jit_draft__open(&rewrite->scratch, folder, 0600);
}

static int flush(struct jit_rewrite *rewrite, size_t least)
{
	struct jit_buf *out = &rewrite->out;
	size_t size = out->size;

	if (out->failed)
		return -ENOMEM;
	if (size < least)
		return 0;
	out->size = 0;
	rewrite->written += size;
	return jit_write_all(rewrite->scratch.fd, out->data, size);
}

static void append(struct jit_buf *out, const uint8_t *start, const uint8_t *end)
{
	jit_buf__bytes(out, start, end - start);
}

static bool is_dropped(const struct jit_recording *recording, uint32_t type)
{
	switch (type) {
	case JIT_RECORD_CALLCHAIN_DEFERRED:
		return true;
	/* They have become the periods of samples. */
	case JIT_RECORD_SWITCH:
	case JIT_RECORD_SWITCH_CPU_WIDE:
		return recording->waits;
	/* The rounds of one file of a directory say nothing of the others. */
	case JIT_RECORD_FINISHED_ROUND:
		return recording->nr_parts > 1;
	/* A pipe's header has been read already, and is written anew. */
	case JIT_RECORD_ATTR:
	case JIT_RECORD_FEATURE:
	case JIT_RECORD_TRACING_DATA:
	case JIT_RECORD_BUILD_ID:
		return recording->is_pipe;
	default:
		return false;
	}
}

int jit_rewrite__copy(struct jit_rewrite *rewrite, const struct jit_record *record)
{
	struct jit_buf *out = &rewrite->out;
	size_t at;

	if (is_dropped(rewrite->from, record->type))
		return 0;
	at = jit_record__begin(out, record->type, record->misc);
	append(out, record->body.at, record->body.end);
	jit_record__end(out, at);
	if (record->type == JIT_RECORD_AUXTRACE) {
		jit_buf__u64(&rewrite->aux_index, rewrite->written + at);
		jit_buf__u64(&rewrite->aux_index, out->size - at);
	}
	if (record->type == JIT_RECORD_AUXTRACE || record->type == JIT_RECORD_TRACING_DATA)
		append(out, record->payload.at, record->payload.end);
	return flush(rewrite, FLUSH_SIZE);
}

/* Registers that were recorded without a stack were asked for by name, and are kept. */
static size_t dropped_size(const struct jit_sample *sample)
{
	return sample->attr->sample_type & JIT_SAMPLE_STACK_USER ?
	       jit_cursor__left(&sample->user_fields) : 0;
}

size_t jit_rewrite__chain_room(const struct jit_record *record, const struct jit_sample *sample)
{
	size_t rest = jit_cursor__left(&record->body) - jit_cursor__left(&sample->callchain_field) -
		      dropped_size(sample);

	return jit_sub_capped(UINT16_MAX, JIT_RECORD_HEADER_SIZE + rest + WORD) / WORD;
}

int jit_rewrite__sample(struct jit_rewrite *rewrite, const struct jit_record *record,
			const struct jit_sample *sample, uint64_t ip, const uint64_t *chain,
			size_t count)
{
	uint64_t type = sample->attr->sample_type;
	struct jit_buf *out = &rewrite->out;
	size_t at = jit_record__begin(out, record->type, record->misc), body = out->size;

	rewrite->first_time = jit_min(rewrite->first_time, sample->time);
	rewrite->last_time = jit_max(rewrite->last_time, sample->time);
	append(out, record->body.at, sample->callchain_field.at);
	if (type & JIT_SAMPLE_IP)
		jit_buf__set_u64(out, body + (type & JIT_SAMPLE_IDENTIFIER ? WORD : 0), ip);
	jit_sample__set_period(out, body, sample->attr, sample->period);
	jit_buf__u64(out, count);
	for (size_t i = 0; i < count; i++)
		jit_buf__u64(out, chain[i]);
	append(out, sample->callchain_field.end, sample->user_fields.at);
	append(out, sample->user_fields.at + dropped_size(sample), record->body.end);
	if (out->size - at > UINT16_MAX)
		return -EMSGSIZE;
	jit_record__end(out, at);
	return flush(rewrite, FLUSH_SIZE);
}

/* Big-endian compilers fill bit fields from the top. */
static uint64_t attr_flag(bool swap, unsigned int bit)
{
	return 1ULL << (JIT_HOST_IS_LITTLE != swap ? bit : 63 - bit);
}

/* Makes the @size bytes of an attribute at offset @at of @out describe the new samples. */
static void mend_attr(struct jit_buf *out, size_t at, size_t size)
{
	struct jit_cursor in = jit_cursor(out->data + at, size, out->swap);
	uint64_t type, flags;

	jit_cursor__take(&in, JIT_ATTR_SAMPLE_TYPE_AT);
	type = jit_cursor__u64(&in);
	jit_cursor__u64(&in);	/* the read format */
	flags = jit_cursor__u64(&in);
	if (out->failed || !jit_cursor__ok(&in))
		return;
	if ((type & JIT_SAMPLE_STACK_USER) && size >= JIT_ATTR_CLOCK_AT) {
		jit_buf__set_u64(out, at + JIT_ATTR_USER_REGS_AT, 0);
		jit_buf__set_u32(out, at + JIT_ATTR_USER_STACK_AT, 0);
	}
	if (type & JIT_SAMPLE_STACK_USER)
		type &= ~(uint64_t)(JIT_SAMPLE_STACK_USER | JIT_SAMPLE_REGS_USER);
	flags &= ~(attr_flag(out->swap, JIT_ATTR_BIT_EXCLUDE_USER_CHAIN) |
		   attr_flag(out->swap, JIT_ATTR_BIT_DEFER_CALLCHAIN) |
		   attr_flag(out->swap, JIT_ATTR_BIT_DEFER_OUTPUT));
	jit_buf__set_u64(out, at + JIT_ATTR_SAMPLE_TYPE_AT, type | JIT_SAMPLE_CALLCHAIN);
	jit_buf__set_u64(out, at + JIT_ATTR_FLAGS_AT, flags);
	/* Otherwise perf would build the user's frames from the branches once more. */
	in = jit_cursor(out->data + at, size, out->swap);
	jit_cursor__take(&in, JIT_ATTR_BRANCH_TYPE_AT);
	type = jit_cursor__u64(&in);
	if (type & JIT_BRANCH_CALL_STACK)
		jit_buf__set_u64(out, at + JIT_ATTR_BRANCH_TYPE_AT,
				 type & ~(uint64_t)JIT_BRANCH_CALL_STACK);
}

static int mend_attrs(struct jit_rewrite *rewrite)
{
	const struct jit_recording *from = rewrite->from;
	struct jit_buf *bytes = &rewrite->attrs;
	size_t size = 0;

	jit_array__for_each(attr, &from->attrs)
		size = jit_max(size, jit_attr__size_in_file(from, attr->raw));
	jit_array__for_each(attr, &from->attrs) {
		size_t at = bytes->size;

		jit_buf__bytes(bytes, attr->raw.at, jit_min(size, jit_cursor__left(&attr->raw)));
		jit_buf__zeros(bytes, at + size - bytes->size);
		if (bytes->failed)
			return -ENOMEM;
		if (from->is_pipe)
			jit_buf__set_u32(bytes, at + JIT_ATTR_SIZE_AT, size);
		mend_attr(bytes, at, size);
	}
	for (uint32_t i = 0; i < from->attrs.count; i++) {
		struct jit_attr attr = from->attrs.at[i];

		attr.raw = jit_cursor(bytes->data + i * size, size, from->swap);
		if (jit_array__push(&rewrite->to.attrs, attr))
			return -ENOMEM;
	}
	return 0;
}

/* The descriptions hold a second copy of each attribute, and that is the one that samply reads. */
static int mend_event_desc(struct jit_rewrite *rewrite)
{
	struct jit_cursor in = rewrite->from->features[JIT_FEATURE_EVENT_DESC];
	struct jit_buf *out = &rewrite->event_desc;
	const uint8_t *start = in.at, *attr;
	uint32_t count, size;

	if (!start)
		return 0;
	append(out, in.at, in.end);
	if (out->failed)
		return -ENOMEM;
	count = jit_cursor__u32(&in);
	size = jit_cursor__u32(&in);
	for (uint32_t i = 0;
	     i < count && (attr = jit_cursor__take(&in, size)) && jit_cursor__ok(&in); i++) {
		uint32_t ids = jit_cursor__u32(&in);
		struct jit_cursor name = jit_cursor__items(&in, jit_cursor__u32(&in), 1);

		mend_attr(out, attr - start, size);
		if (i < rewrite->from->attrs.count && jit_cursor__left(&name) >= sizeof(JIT_WAITING_EVENT) &&
		    jit_waits__has_event(rewrite->from, &rewrite->from->attrs.at[i]))
			strncpy((char *)out->data + (name.at - start), JIT_WAITING_EVENT, jit_cursor__left(&name));
		jit_cursor__items(&in, ids, WORD);
	}
	rewrite->to.features[JIT_FEATURE_EVENT_DESC] = jit_cursor(out->data, out->size, out->swap);
	return 0;
}

/* perf's --time with percentages needs these, and perf 7.3 does not record them by default. */
static int set_sample_times(struct jit_rewrite *rewrite)
{
	struct jit_buf *out = &rewrite->sample_times;

	if (!rewrite->last_time)
		return 0;
	jit_buf__u64(out, rewrite->first_time);
	jit_buf__u64(out, rewrite->last_time);
	rewrite->to.features[JIT_FEATURE_SAMPLE_TIME] = jit_cursor(out->data, out->size, out->swap);
	return out->failed ? -ENOMEM : 0;
}

int jit_rewrite__finish(struct jit_rewrite *rewrite)
{
	const struct jit_recording *from = rewrite->from;
	struct jit_recording *to = &rewrite->to;
	struct jit_buf *index = &rewrite->aux_index;
	int err = flush(rewrite, 0);

	if (!err)
		err = jit_file__map(&rewrite->part.file, rewrite->scratch.fd,
				    from->parts->file.path);
	if (err)
		return err;
	rewrite->part.fd = rewrite->scratch.fd;
	rewrite->part.end = rewrite->part.file.size;
	*to = (struct jit_recording){
		.path = from->path,
		.is_rewritten = true,
		.swap = from->swap,
		.is_dir = from->is_dir,
		.timed = from->timed,
		.parts = &rewrite->part,
		.nr_parts = 1,
	};
	memcpy(to->features, from->features, sizeof(to->features));
	to->features[JIT_FEATURE_COMPRESSED].at = to->features[JIT_FEATURE_DIR_FORMAT].at = NULL;
	jit_buf__set_u64(index, 0, index->size / JIT_PERF_SECTION_SIZE);
	if (index->failed)
		return -ENOMEM;
	if (from->features[JIT_FEATURE_AUXTRACE].at)
		to->features[JIT_FEATURE_AUXTRACE] = jit_cursor(index->data, index->size,
								from->swap);
	err = set_sample_times(rewrite);
	if (!err)
		err = mend_attrs(rewrite);
	return err ? err : mend_event_desc(rewrite);
}

void jit_rewrite__free(struct jit_rewrite *rewrite)
{
	jit_array__free(&rewrite->to.attrs);
	jit_file__close(&rewrite->part.file);
	jit_draft__close(&rewrite->scratch);
	jit_buf__free(&rewrite->out);
	jit_buf__free(&rewrite->aux_index);
	jit_buf__free(&rewrite->attrs);
	jit_buf__free(&rewrite->event_desc);
	jit_buf__free(&rewrite->sample_times);
}
