// SPDX-License-Identifier: GPL-2.0
#include "resolved-records.h"

#include "events.h"

struct writer {
	struct jit_rewrite *rewrite;
	struct jit_resolution *resolution;
	const struct jit_image *image;
	const struct jit_additions *additions;
	uint32_t next_edit;
	uint64_t next_sample;
	JIT_ARRAY(uint64_t) chain;
};

static void add_edits(struct writer *writer, uint64_t seq)
{
	const struct jit_additions *additions = writer->additions;

	for (; writer->next_edit < additions->edits.count; writer->next_edit++) {
		const struct jit_edit *edit = &additions->edits.at[writer->next_edit];

		if (edit->seq > seq)
			break;
		jit_buf__bytes(&writer->rewrite->out, additions->records.data + edit->offset,
			       edit->size);
	}
}

/*
 * The mapping goes before the process's first sample in the file, with the time of its earliest.
 * Of records with one time, perf takes the one first that is first in the file.
 */
static void map_image(struct writer *writer, const struct jit_sample *sample)
{
	const struct jit_analysis *analysis = writer->resolution->stacks.analysis;
	struct jit_added_mmap mmap = {
		.layer = { JIT_RESOLVED_BASE, JIT_RESOLVED_BASE + JIT_RESOLVED_SIZE, 0 },
		.process = jit_processes__find(&analysis->sideband.processes, sample->pid,
					       sample->time),
		.image = writer->image,
	};
	uint64_t *first = mmap.process ? &writer->resolution->first_samples[mmap.process->number] :
					 NULL;

	if (!first || *first == JIT_NEVER)
		return;
	mmap.layer.time = *first;
	*first = JIT_NEVER;
	jit_added_mmap__write(&writer->rewrite->out, &mmap, &analysis->recording);
}

static int write_sample(struct writer *writer, const struct jit_record *record)
{
	const struct jit_resolution *resolution = writer->resolution;
	struct jit_record moved = *record;
	struct jit_sample sample;
	size_t count, room;
	const uint64_t *words = jit_spool__get(&resolution->spool, writer->next_sample++, &count);

	/* The walk has warned of those that it could not read. */
	if (!words || !jit_sample__read(&sample, writer->rewrite->from, record))
		return 0;
	jit_waits__weigh(writer->rewrite->from, &sample);
	map_image(writer, &sample);
	count -= JIT_SPOOLED_CHAIN;
	room = jit_rewrite__chain_room(record, &sample);
	if (!jit_array__reserve(&writer->chain, count))
		return -ENOMEM;
	for (size_t i = 0; i < jit_min(count, room); i++)
		writer->chain.at[i] = jit_resolution__address(resolution,
							      words[JIT_SPOOLED_CHAIN + i]);
	if (count > room && room)
		writer->chain.at[room - 1] =
			jit_resolution__address(resolution,
						JIT_RESOLVED_BASE +
							resolution->marks[JIT_STACK_LIMIT]);
	if (sample.mode == JIT_MISC_KERNEL && words[JIT_SPOOLED_IP] != sample.ip)
		moved.misc = (moved.misc & ~JIT_MISC_CPUMODE) | JIT_MISC_USER;
	return jit_rewrite__sample(writer->rewrite, &moved, &sample,
				   jit_resolution__address(resolution, words[JIT_SPOOLED_IP]),
				   writer->chain.at, jit_min(count, room));
}

int jit_resolved_records__write(struct jit_rewrite *rewrite, struct jit_resolution *resolution,
				const struct jit_image *image, struct jit_additions *additions,
				struct jit_diag *diag)
{
	struct writer writer = {
		.rewrite = rewrite,
		.resolution = resolution,
		.image = image,
		.additions = additions,
	};
	struct jit_reader reader;
	struct jit_record record;
	uint32_t appended = 0;
	int err = jit_array__sort(&additions->edits, seq);

	jit_reader__init(&reader, &resolution->stacks.analysis->recording, diag);
	reader.task = "writing stacks";
	while (!err && jit_waits__next(&reader, &appended, &record)) {
		add_edits(&writer, record.start);
		if (record.type == JIT_RECORD_SAMPLE)
			err = write_sample(&writer, &record);
		else
			err = jit_rewrite__copy(rewrite, &record);
	}
	add_edits(&writer, UINT64_MAX);
	additions->edits.count = 0;
	jit_array__free(&writer.chain);
	err = jit_reader__finish(&reader, err);
	return err ? err : jit_rewrite__finish(rewrite);
}
