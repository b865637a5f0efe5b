// SPDX-License-Identifier: GPL-2.0
/* The header and the features of an output, in a file's format or a pipe's. */
#include "reader.h"
#include "writer.h"

/*
 * What perf assumes of a compressed recording: zstd, and its default ring buffer or a larger one.
 */
#define COMPRESSION_ZSTD 1
#define ASSUMED_RING_SIZE (4 << 20)
#define ATTR_SIZE_OF_LINUX_4 112

size_t jit_record__begin(struct jit_buf *out, uint32_t type, uint16_t misc)
{
	size_t offset = out->size;

	jit_buf__u32(out, type);
	jit_buf__u16(out, misc);
	jit_buf__u16(out, 0);
	return offset;
}

void jit_record__end(struct jit_buf *out, size_t offset)
{
	jit_buf__set_u16(out, offset + JIT_RECORD_HEADER_SIZE - sizeof(uint16_t),
			 out->size - offset);
}

static void append(struct jit_buf *out, struct jit_cursor bytes)
{
	jit_buf__bytes(out, bytes.at, jit_cursor__left(&bytes));
}

/* How far the first @edits edits move what follows them. */
struct shift {
	uint32_t edits;
	uint64_t by;
};

/* Where the byte at @seq ends up. @shift keeps the last answer, so that a near one is quick. */
static uint64_t shifted(const struct jit_additions *additions, struct shift *shift,
			uint64_t seq)
{
	const struct jit_edit *edits = additions->edits.at;

	for (; shift->edits && edits[shift->edits - 1].seq > seq; shift->edits--)
		shift->by -= edits[shift->edits - 1].size - edits[shift->edits - 1].skip;
	for (; shift->edits < additions->edits.count && edits[shift->edits].seq <= seq;
	     shift->edits++)
		shift->by += edits[shift->edits].size - edits[shift->edits].skip;
	return seq + shift->by;
}

/* The index of AUXTRACE records holds their file offsets. */
static void write_aux_index(struct jit_buf *out, struct jit_cursor in,
			    const struct jit_additions *additions, uint64_t header_growth)
{
	struct shift shift = { 0 };

	jit_buf__u64(out, jit_cursor__u64(&in));
	while (jit_cursor__left(&in) >= JIT_PERF_SECTION_SIZE) {
		jit_buf__u64(out, shifted(additions, &shift, jit_cursor__u64(&in)) + header_growth);
		jit_buf__u64(out, jit_cursor__u64(&in));
	}
}

/* Some features are needed to read the records at all, so lost ones are made anew. */
static bool has_feature(const struct jit_recording *recording,
			const struct jit_additions *additions, int id)
{
	return recording->features[id].at ||
	       (id == JIT_FEATURE_BUILD_ID && additions->build_ids.size) ||
	       (id == JIT_FEATURE_COMPRESSED && recording->compressed) ||
	       (id == JIT_FEATURE_DIR_FORMAT && recording->nr_parts > 1);
}

static void write_feature(struct jit_buf *out, const struct jit_recording *recording,
			  const struct jit_additions *additions, int id, uint64_t header_growth)
{
	struct jit_cursor old = recording->features[id];

	if (old.at && id == JIT_FEATURE_AUXTRACE) {
		write_aux_index(out, old, additions, header_growth);
	} else if (old.at) {
		append(out, old);
	} else if (id == JIT_FEATURE_DIR_FORMAT) {
		jit_buf__u64(out, 1);
	} else if (id == JIT_FEATURE_COMPRESSED) {
		const uint32_t fields[] = { 0, COMPRESSION_ZSTD, 1, 1, ASSUMED_RING_SIZE };

		for (size_t i = 0; i < JIT_COUNT(fields); i++)
			jit_buf__u32(out, fields[i]);
	}
	if (id == JIT_FEATURE_BUILD_ID)
		jit_buf__bytes(out, additions->build_ids.data, additions->build_ids.size);
}

static void write_features(struct jit_buf *head, struct jit_buf *tail,
			   const struct jit_recording *recording,
			   const struct jit_additions *additions, uint64_t data_at,
			   uint64_t tail_at)
{
	uint64_t bitmap[JIT_FEATURES / 64] = { 0 };
	size_t entry = 0;

	for (int id = 0; id < JIT_FEATURES; id++) {
		if (has_feature(recording, additions, id)) {
			bitmap[id / 64] |= 1ULL << id % 64;
			jit_buf__zeros(tail, JIT_PERF_SECTION_SIZE);
		}
	}
	for (size_t i = 0; i < JIT_COUNT(bitmap); i++)
		jit_buf__u64(head, bitmap[i]);

	for (int id = 0; id < JIT_FEATURES; id++) {
		size_t start = tail->size;

		if (!has_feature(recording, additions, id))
			continue;
		write_feature(tail, recording, additions, id, data_at - recording->parts->start);
		jit_buf__set_u64(tail, entry, tail_at + start);
		jit_buf__set_u64(tail, entry + sizeof(uint64_t), tail->size - start);
		entry += JIT_PERF_SECTION_SIZE;
	}
}

/*
 * An older perf reads attributes that are longer than its own from a pipe, but refuses them in a
 * file. So those from a pipe lose the fields at their end that are zero.
 */
uint64_t jit_attr__size_in_file(const struct jit_recording *recording, struct jit_cursor attr)
{
	static const uint64_t zero;
	uint64_t size = jit_cursor__left(&attr);

	while (recording->is_pipe && size >= ATTR_SIZE_OF_LINUX_4 + sizeof(zero) &&
	       !memcmp(attr.at + size - sizeof(zero), &zero, sizeof(zero)))
		size -= sizeof(zero);
	return size;
}

int jit_framing__file(const struct jit_recording *recording, const struct jit_additions *additions,
		      struct jit_buf *head, struct jit_buf *tail)
{
	const struct jit_part *first = recording->parts;
	uint64_t attrs_at = JIT_PERF_FILE_HEADER_SIZE, ids_at = attrs_at, attr_size = 0;
	uint64_t attrs_size, data_size;
	struct shift shift = { 0 };

	jit_array__for_each(attr, &recording->attrs) {
		attrs_at += jit_cursor__left(&attr->ids);
		attr_size = jit_max(attr_size, jit_attr__size_in_file(recording, attr->raw));
	}
	attrs_size = recording->attrs.count * (attr_size + JIT_PERF_SECTION_SIZE);
	data_size = shifted(additions, &shift, first->end) - first->start;

	jit_buf__u64(head, JIT_PERF_MAGIC);
	jit_buf__u64(head, JIT_PERF_FILE_HEADER_SIZE);
	jit_buf__u64(head, attr_size + JIT_PERF_SECTION_SIZE);
	jit_buf__u64(head, attrs_at);
	jit_buf__u64(head, attrs_size);
	jit_buf__u64(head, attrs_at + attrs_size);
	jit_buf__u64(head, data_size);
	jit_buf__zeros(head, JIT_PERF_SECTION_SIZE);
	write_features(head, tail, recording, additions, attrs_at + attrs_size,
		       attrs_at + attrs_size + data_size);

	jit_array__for_each(attr, &recording->attrs)
		append(head, attr->ids);
	jit_array__for_each(attr, &recording->attrs) {
		size_t at = head->size, size = jit_min(attr_size, jit_cursor__left(&attr->raw));

		jit_buf__bytes(head, attr->raw.at, size);
		jit_buf__zeros(head, attr_size - size);
		if (recording->is_pipe)
			jit_buf__set_u32(head, at + JIT_ATTR_SIZE_AT, attr_size);
		jit_buf__u64(head, ids_at);
		jit_buf__u64(head, jit_cursor__left(&attr->ids));
		ids_at += jit_cursor__left(&attr->ids);
	}
	return head->failed || tail->failed ? -ENOMEM : 0;
}

/* In a file's header these records have type 0. */
static void pipe_build_ids(struct jit_buf *out, struct jit_cursor in)
{
	struct jit_record record;

	while (jit_record__read(&record, &in)) {
		size_t at = jit_record__begin(out, JIT_RECORD_BUILD_ID, record.misc);

		append(out, record.body);
		jit_record__end(out, at);
	}
}

static void pipe_tracing_data(struct jit_buf *out, struct jit_cursor data)
{
	size_t at = jit_record__begin(out, JIT_RECORD_TRACING_DATA, 0);
	size_t size = jit_cursor__left(&data), padded = jit_round_up(size, sizeof(uint64_t));

	jit_buf__u32(out, padded);
	jit_record__end(out, at);
	append(out, data);
	jit_buf__zeros(out, padded - size);
}

static void pipe_features(struct jit_buf *out, const struct jit_recording *recording,
			  const struct jit_additions *additions, struct jit_diag *diag)
{
	for (int id = JIT_FEATURE_HOSTNAME; id < JIT_FEATURES; id++) {
		size_t at;

		/* These two describe files. */
		if (!has_feature(recording, additions, id) || id == JIT_FEATURE_AUXTRACE ||
		    id == JIT_FEATURE_DIR_FORMAT)
			continue;
		at = jit_record__begin(out, JIT_RECORD_FEATURE, 0);
		jit_buf__u64(out, id);
		write_feature(out, recording, additions, id, 0);
		jit_buf__zeros(out, (at - out->size) % sizeof(uint64_t));
		jit_record__end(out, at);
		if (out->size - at > UINT16_MAX && !out->failed) {
			out->size = at;
			jit_diag__warn(diag, "feature-lost",
				       "feature %d of %s is too large for a pipe and is left out",
				       id, recording->path);
		}
	}
	if (recording->features[JIT_FEATURE_TRACING_DATA].at)
		pipe_tracing_data(out, recording->features[JIT_FEATURE_TRACING_DATA]);
	if (recording->features[JIT_FEATURE_BUILD_ID].at)
		pipe_build_ids(out, recording->features[JIT_FEATURE_BUILD_ID]);
}

int jit_framing__pipe(const struct jit_recording *recording, const struct jit_additions *additions,
		      struct jit_buf *head, struct jit_diag *diag)
{
	jit_buf__u64(head, JIT_PERF_MAGIC);
	jit_buf__u64(head, JIT_PERF_PIPE_HEADER_SIZE);
	if (recording->is_pipe)
		return head->failed ? -ENOMEM : 0;

	jit_array__for_each(attr, &recording->attrs) {
		size_t at = jit_record__begin(head, JIT_RECORD_ATTR, 0);

		append(head, attr->raw);
		append(head, attr->ids);
		jit_record__end(head, at);
		if (head->size - at > UINT16_MAX)
			return jit_diag__error(diag, -E2BIG,
					       "%s has too many event ids for a pipe; write a file",
					       recording->path);
	}
	pipe_features(head, recording, additions, diag);
	pipe_build_ids(head, jit_cursor(additions->build_ids.data, additions->build_ids.size,
					recording->swap));
	return head->failed ? -ENOMEM : 0;
}
