// SPDX-License-Identifier: GPL-2.0
/*
 * perf refuses a type of record that it does not know, but skips HEADER_EVENT_TYPE, which it no
 * longer writes. That has an id and a name; ours has a magic id, and times for a name.
 */
#include "cpu-time.h"

#include "reader.h"
#include "writer.h"

#define RECORD_EVENT_TYPE 65
#define MAGIC 0x454d49545550434aULL	/* "JCPUTIME" */
#define NAME_SIZE 64

void jit_cpu_time__append(struct jit_buf *out, const struct jit_cpu_time *time)
{
	size_t offset = jit_record__begin(out, RECORD_EVENT_TYPE, 0);

	jit_buf__u64(out, MAGIC);
	/* To a reader that does look, the name is empty. */
	jit_buf__zeros(out, NAME_SIZE - sizeof(*time));
	jit_buf__u64(out, time->user);
	jit_buf__u64(out, time->kernel);
	jit_record__end(out, offset);
}

bool jit_cpu_time__read(const struct jit_record *record, struct jit_cpu_time *time)
{
	struct jit_cursor in = record->body;

	if (record->type != RECORD_EVENT_TYPE ||
	    jit_cursor__left(&in) != sizeof(uint64_t) + NAME_SIZE || jit_cursor__u64(&in) != MAGIC)
		return false;
	jit_cursor__take(&in, NAME_SIZE - sizeof(*time));
	time->user = jit_cursor__u64(&in);
	time->kernel = jit_cursor__u64(&in);
	return true;
}
