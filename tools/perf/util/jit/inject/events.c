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

void jit_added_mmap__write(struct jit_buf *out, const struct jit_added_mmap *mmap,
			   const struct jit_recording *recording)
{
	struct jit_mapping mapping = {
		.name = BLANK_NAME, .misc = JIT_MISC_USER, .prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	size_t at;

	if (mmap->image) {
		/* Here the build-id outlives tools that drop the recording's header. */
		mapping.name = mmap->image->file.path;
		mapping.misc |= JIT_MISC_MMAP_BUILD_ID;
		mapping.identity[0] = JIT_BUILD_ID_SIZE;
		memcpy(mapping.identity + sizeof(uint32_t), &mmap->image->file.build_id, JIT_BUILD_ID_SIZE);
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
	jit_buf__bytes(out, &image->file.build_id, JIT_BUILD_ID_SIZE);
	jit_buf__u8(out, JIT_BUILD_ID_SIZE);
	jit_buf__zeros(out, 3);
	write_name(out, image->file.path, at);
	jit_record__end(out, at);
}

/*
 * Newer perfs put build-ids into the mappings and write no table. `perf buildid-list` reads the
 * mappings only if there is no table, so one with just our images would hide all other files.
 */
static bool lists_ids_in_mappings(const struct jit_recording *recording,
				  const struct jit_processes *all)
{
	if (recording->features[JIT_FEATURE_BUILD_ID].at)
		return false;
	jit_array__for_each(process, &all->list) {
		jit_array__for_each(mapping, &(*process)->mappings) {
			if (mapping->misc & JIT_MISC_MMAP_BUILD_ID)
				return true;
		}
	}
	return false;
}

void jit_events__list_images(struct jit_additions *additions, const struct jit_recording *recording,
			     const struct jit_processes *all, const struct jit_image *images,
			     uint32_t count)
{
	if (lists_ids_in_mappings(recording, all))
		return;
	for (uint32_t i = 0; i < count; i++)
		write_build_id(&additions->build_ids, &images[i]);
}

int jit_events__restore_files(struct jit_additions *additions, const struct jit_recording *recording,
			      const struct jit_processes *all)
{
	jit_array__for_each(process, &all->list) {
		jit_array__for_each(real, &(*process)->mappings) {
			size_t offset = additions->records.size;

			if (!real->is_copy)
				continue;
			jit_added_mmap__write(&additions->records, &(struct jit_added_mmap){
				.layer = real->layer, .process = *process, .mapping = real,
				.pgoff = real->pgoff,
			}, recording);
			if (jit_additions__place(additions, offset, real->seq))
				return -ENOMEM;
		}
	}
	return 0;
}

int jit_events__add(struct jit_additions *additions, struct jit_mmaps *mmaps,
		    const struct jit_plan *plan, const struct jit_recording *recording,
		    const struct jit_rounds *rounds)
{
	int err = jit_array__sort(&mmaps->list, layer.time);

	jit_events__list_images(additions, recording, plan->all, plan->images.at, plan->images.count);
	for (uint32_t i = 0; i < mmaps->list.count && !err; i++) {
		struct jit_added_mmap *mmap = &mmaps->list.at[i];
		size_t offset = additions->records.size;
		uint64_t seq = mmap->layer.time;

		if (recording->timed)
			seq = jit_rounds__seq(rounds, recording, mmap->layer.time);
		/*
		 * perf merges the files of a directory by time and breaks ties arbitrarily. Date the
		 * mapping one nanosecond early, so that it comes before the sample that needs it.
		 */
		if (recording->timed && recording->nr_parts > 1 && mmap->may_lead)
			mmap->layer.time--;
		jit_added_mmap__write(&additions->records, mmap, recording);
		err = jit_additions__place(additions, offset, jit_max(seq, mmap->not_before));
	}
	return err;
}
