// SPDX-License-Identifier: GPL-2.0
#include "features.h"

#include "reader.h"

/* The room for a build-id in the table. Its size follows the longest one. */
#define ID_FIELD_SIZE 24

/* The descriptions are in the order of the events. */
struct jit_str jit_recording__event_name(const struct jit_recording *recording,
					 const struct jit_attr *attr)
{
	struct jit_cursor in = recording->features[JIT_FEATURE_EVENT_DESC], name;
	uint32_t count, attr_size, ids;

	if (!in.at)
		return jit_str("");
	count = jit_cursor__u32(&in);
	attr_size = jit_cursor__u32(&in);
	for (uint32_t i = 0; i < count && jit_cursor__ok(&in); i++) {
		jit_cursor__take(&in, attr_size);
		ids = jit_cursor__u32(&in);
		name = jit_cursor__items(&in, jit_cursor__u32(&in), 1);
		if (i == attr - recording->attrs.at)
			return jit_cursor__string(&name);
		jit_cursor__items(&in, ids, sizeof(uint64_t));
	}
	return jit_str("");
}

const char *jit_attr__generic_name(const struct jit_attr *attr)
{
	static const char *const hardware[] = {
		"cycles", "instructions", "cache-references", "cache-misses", "branches",
		"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
	};

	if (attr->type == JIT_EVENT_HARDWARE && attr->config < JIT_COUNT(hardware))
		return hardware[attr->config];
	if (attr->type == JIT_EVENT_SOFTWARE && attr->config < JIT_COUNT(software))
		return software[attr->config];
	return NULL;
}

bool jit_build_ids__next(struct jit_cursor *table, struct jit_listed_file *file)
{
	struct jit_record record;

	while (table->at && jit_record__read(&record, table)) {
		unsigned int mode = record.misc & JIT_MISC_CPUMODE;
		const uint8_t *id;

		jit_cursor__u32(&record.body);	/* which machine it is of */
		id = jit_cursor__take(&record.body, ID_FIELD_SIZE);
		file->path = jit_cursor__string(&record.body);
		if (!id || !jit_cursor__ok(&record.body) || mode >= JIT_MISC_GUEST_KERNEL)
			continue;
		file->id = jit_build_id(id, record.misc & JIT_MISC_BUILD_ID_SIZE ?
					    id[JIT_BUILD_ID_SIZE] : JIT_BUILD_ID_SIZE);
		return true;
	}
	return false;
}
