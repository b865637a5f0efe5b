// SPDX-License-Identifier: GPL-2.0
#include "spool.h"

#include <errno.h>
#include <unistd.h>

#define WORD sizeof(uint64_t)
#define FLUSH_SIZE (64 << 10)

int jit_spool__open(struct jit_spool *spool, const char *folder)
{
	int err;

	*spool = (struct jit_spool){ .index.draft.fd = -1 };
	err = jit_draft__open(&spool->words.draft, folder, 0600);
	return err ? err : jit_draft__open(&spool->index.draft, folder, 0600);
}

static uint64_t size_of(const struct jit_spool_file *file)
{
	return file->written + file->pending.size;
}

static int flush(struct jit_spool_file *file, size_t least)
{
	size_t size = file->pending.size;

	if (file->pending.failed)
		return -ENOMEM;
	if (size < least)
		return 0;
	file->pending.size = 0;
	file->written += size;
	return jit_write_all(file->draft.fd, file->pending.data, size);
}

static int set_index(struct jit_spool_file *index, uint64_t number, uint64_t value)
{
	uint64_t offset = number * WORD;
	int err = 0;

	if (offset < index->written)
		return pwrite(index->draft.fd, &value, WORD, offset) == WORD ? 0 : -errno;
	while (!err && size_of(index) <= offset) {
		err = flush(index, FLUSH_SIZE);
		jit_buf__u64(&index->pending, 0);
	}
	if (!err)
		jit_buf__set_u64(&index->pending, offset - index->written, value);
	return err;
}

/* The words follow their count, so the offset that the index has for them is never 0. */
int jit_spool__put(struct jit_spool *spool, uint64_t number, const uint64_t *words, size_t count)
{
	int err;

	jit_buf__u64(&spool->words.pending, count);
	err = set_index(&spool->index, number, size_of(&spool->words));
	jit_buf__bytes(&spool->words.pending, words, count * WORD);
	return err ? err : flush(&spool->words, FLUSH_SIZE);
}

static int finish_file(struct jit_spool_file *file)
{
	int err = flush(file, 0);

	return err ? err : jit_file__map(&file->mapped, file->draft.fd, "a scratch file");
}

int jit_spool__finish(struct jit_spool *spool)
{
	int err = finish_file(&spool->words);

	return err ? err : finish_file(&spool->index);
}

uint64_t jit_spool__count(const struct jit_spool *spool)
{
	return spool->index.mapped.size / WORD;
}

const uint64_t *jit_spool__get(const struct jit_spool *spool, uint64_t number, size_t *count)
{
	const uint64_t *index = (const void *)spool->index.mapped.data, *words;

	if (number >= jit_spool__count(spool) || !index[number])
		return NULL;
	words = (const void *)(spool->words.mapped.data + index[number]);
	*count = words[-1];
	return words;
}

static void free_file(struct jit_spool_file *file)
{
	jit_file__close(&file->mapped);
	jit_draft__close(&file->draft);
	jit_buf__free(&file->pending);
}

void jit_spool__free(struct jit_spool *spool)
{
	free_file(&spool->words);
	free_file(&spool->index);
}
