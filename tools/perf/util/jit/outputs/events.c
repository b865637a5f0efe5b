// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <sys/mman.h>

#include "../recording/sample.h"

/* With plain memory there, perf would look in its perf map and find a stale name. */
#define BLANK_NAME "[jit: no code known]"
#define HOST_PID UINT32_MAX

static void write_name(struct jit_buf *out, const char *name, size_t record_at)
{
	jit_buf__string(out, jit_str(name));
	jit_buf__zeros(out, (record_at - out->size) % sizeof(uint64_t));
}

static void write_mmap(struct jit_buf *out, const struct jit_mmap *mmap,
		       const struct jit_recording *recording)
{
	struct jit_mapping mapping = {
		.name = BLANK_NAME, .misc = JIT_MISC_USER, .prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	size_t at;

	if (mmap->image) {
		/* Here the build-id outlives tools that drop the recording's header. */
		mapping.name = mmap->image->path;
		mapping.misc |= JIT_MISC_MMAP_BUILD_ID;
		mapping.identity[0] = JIT_BUILD_ID_SIZE;
		memcpy(mapping.identity + sizeof(uint32_t), &mmap->image->build_id, JIT_BUILD_ID_SIZE);
	} else if (mmap->mapping) {
		mapping = *mmap->mapping;
	}
	at = jit_record__begin(out, JIT_RECORD_MMAP2, mapping.misc);
	jit_buf__u32(out, mmap->process->pid);
	jit_buf__u32(out, mmap->process->pid);
	jit_buf__u64(out, mmap->layer.start);
	jit_buf__u64(out, mmap->layer.end - mmap->layer.start);
	jit_buf__u64(out, mmap->pgoff);
	jit_buf__bytes(out, mapping.identity, sizeof(mapping.identity));
	jit_buf__u32(out, mapping.prot);
	jit_buf__u32(out, mapping.flags);
	write_name(out, mapping.name, at);
	jit_sample_id__write(out, recording, mmap->process->pid, mmap->layer.time);
	jit_record__end(out, at);
}

static void write_build_id(struct jit_buf *out, const struct jit_image *image)
{
	size_t at = jit_record__begin(out, JIT_RECORD_BUILD_ID, JIT_MISC_USER | JIT_MISC_BUILD_ID_SIZE);

	jit_buf__u32(out, HOST_PID);
	jit_buf__bytes(out, &image->build_id, JIT_BUILD_ID_SIZE);
	jit_buf__u8(out, JIT_BUILD_ID_SIZE);
	jit_buf__zeros(out, 3);
	write_name(out, image->path, at);
	jit_record__end(out, at);
}

int jit_events__add(struct jit_additions *additions, struct jit_mmaps *mmaps,
		    const struct jit_plan *plan, const struct jit_recording *recording,
		    const struct jit_rounds *rounds)
{
	int err = jit_array__sort(&mmaps->list, layer.time);

	jit_array__for_each(image, &plan->images)
		write_build_id(&additions->build_ids, image);
	for (uint32_t i = 0; i < mmaps->list.count && !err; i++) {
		struct jit_mmap *mmap = &mmaps->list.at[i];
		size_t offset = additions->records.size;
		uint64_t position = mmap->layer.time;

		if (recording->timed)
			position = jit_rounds__position(rounds, recording, mmap->layer.time);
		/* perf reads a directory's files in turns, so there being first settles no tie. */
		if (recording->timed && recording->nr_parts > 1)
			mmap->layer.time -= mmap->may_lead;
		write_mmap(&additions->records, mmap, recording);
		err = jit_additions__place(additions, offset, jit_max(position, mmap->not_before));
	}
	return err;
}
