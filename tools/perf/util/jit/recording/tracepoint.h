/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a tracepoint's data. Their places differ by kernel, so a recording has its formats. */
#ifndef JIT_RECORDING_TRACEPOINT_H
#define JIT_RECORDING_TRACEPOINT_H

#include "../base/cursor.h"

/* All zeros is one that is not known. */
struct jit_trace_field {
	uint32_t offset, size;
};

/* Finds the @field of the tracepoint @system:@event in a recording's tracing data, @formats. */
struct jit_trace_field jit_tracepoint__field(struct jit_cursor formats, const char *system,
					     const char *event, const char *field);

/* Gives the @value of a @field that is a number, from a sample's @raw data. */
static inline bool jit_trace_field__read(const struct jit_trace_field *field, struct jit_cursor raw,
					 uint64_t *value)
{
	jit_cursor__take(&raw, field->offset);
	*value = field->size == sizeof(uint64_t) ? jit_cursor__u64(&raw) : jit_cursor__u32(&raw);
	return jit_cursor__ok(&raw) && (field->size == sizeof(uint64_t) || field->size == sizeof(uint32_t));
}

#endif /* JIT_RECORDING_TRACEPOINT_H */
