// SPDX-License-Identifier: GPL-2.0
/* Copies the records of a part, with edits. */
#include <unistd.h>

#include "../base/gather.h"
#include "writer.h"

/* From this size on, a stretch is worth a system call of its own, and is copied in the kernel. */
#define LONG_STRETCH (256 << 10)
#define MAX_STRETCH (64 << 20)

struct copier {
	const struct jit_part *part;
	struct jit_diag *diag;
	bool by_hand;	/* the kernel cannot copy between these two files */
	struct jit_gather out;
};

void jit_additions__init(struct jit_additions *additions, const struct jit_recording *recording)
{
	*additions = (struct jit_additions){
		.records.swap = recording->swap,
		.build_ids.swap = recording->swap,
	};
}

void jit_additions__free(struct jit_additions *additions)
{
	jit_buf__free(&additions->records);
	jit_buf__free(&additions->build_ids);
	jit_array__free(&additions->edits);
}

int jit_additions__place(struct jit_additions *additions, size_t offset, uint64_t seq)
{
	struct jit_edit edit = { seq, 0, offset, additions->records.size - offset };
	uint32_t count = additions->edits.count;

	if (additions->records.failed)
		return -ENOMEM;
	if (count) {
		struct jit_edit *last = &additions->edits.at[count - 1];

		if (last->seq == seq && last->offset + last->size == offset) {
			last->size += edit.size;
			return 0;
		}
	}
	return jit_array__push(&additions->edits, edit);
}

static int add_piece(struct copier *copier, const uint8_t *data, size_t offset, size_t size)
{
	int err = size ? jit_gather__add(&copier->out, data + offset, size) : 0;

	if (!err && size >= LONG_STRETCH)
		err = jit_gather__flush(&copier->out);
	return err;
}

static int copy_stretch(struct copier *copier, uint64_t start, uint64_t end)
{
	const struct jit_part *part = copier->part;
	int err = 0;

	while (start < end && !err) {
		size_t size = jit_min(end - start, MAX_STRETCH);
		loff_t offset = start;
		ssize_t copied = 0;

		if (size >= LONG_STRETCH) {
			jit_diag__progress(copier->diag, "writing", start, part->end);
			err = jit_gather__flush(&copier->out);
			if (err)
				break;
			if (!copier->by_hand)
				copied = copy_file_range(part->fd, &offset, copier->out.fd, NULL,
							 size, 0);
			copier->by_hand = copied <= 0;
		}
		if (copied <= 0)
			err = add_piece(copier, part->file.data, start, size);
		start += copied > 0 ? (size_t)copied : size;
	}
	return err;
}

int jit_part__copy(const struct jit_part *part, const struct jit_additions *additions, int fd,
		   struct jit_diag *diag)
{
	struct copier copier = { .part = part, .diag = diag, .out.fd = fd };
	uint64_t done = part->start;
	int err;

	jit_array__for_each(edit, &additions->edits) {
		uint64_t offset = edit->seq - part->base;

		if (offset > part->end)
			continue;
		err = copy_stretch(&copier, done, offset);
		if (!err)
			err = add_piece(&copier, additions->records.data, edit->offset, edit->size);
		if (err)
			return err;
		done = jit_max(done, offset + edit->skip);
	}
	err = copy_stretch(&copier, done, part->end);
	return err ? err : jit_gather__flush(&copier.out);
}
