/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory of another process, for the time of one look at it. It is untrusted, and may change
 * or vanish at any moment.
 *
 * A system call costs more than a page does. So whole pages are fetched, and a look begins by
 * fetching, in one call, those that the look before it used.
 */
#ifndef JIT_BASE_REMOTE_H
#define JIT_BASE_REMOTE_H

#include "array.h"
#include "buf.h"

#define JIT_REMOTE_PAGE 4096
/* A look that needs more pages fails. */
#define JIT_REMOTE_MAX_PAGES 8192

struct jit_remote_page {
	uint64_t address;
	bool is_used;
};

/* All zeros is one that has nothing yet. */
struct jit_remote {
	uint32_t pid;
	bool failed;		/* some read has, since the look began */
	int cause;		/* the errno of the last fetch that failed */
	/* Fetches pages, and returns how many of the first it got. If NULL, the kernel does. */
	size_t (*fetch)(const struct jit_remote_page *pages, size_t count, uint8_t *into);
	JIT_ARRAY(struct jit_remote_page) pages;
	struct jit_buf bytes;
	uint16_t slots[2 * JIT_REMOTE_MAX_PAGES];	/* by address: where a page may be in @pages */
};

/* Begins a look at the process @pid. */
void jit_remote__begin(struct jit_remote *remote, uint32_t pid);
void jit_remote__free(struct jit_remote *remote);

/* What cannot be read gives zeros, and sets @failed. */
void jit_remote__copy(struct jit_remote *remote, uint64_t address, void *out, size_t size);

static inline uint64_t jit_remote__u64(struct jit_remote *remote, uint64_t address)
{
	uint64_t value;

	jit_remote__copy(remote, address, &value, sizeof(value));
	return value;
}

static inline uint32_t jit_remote__u32(struct jit_remote *remote, uint64_t address)
{
	uint32_t value;

	jit_remote__copy(remote, address, &value, sizeof(value));
	return value;
}

static inline uint8_t jit_remote__u8(struct jit_remote *remote, uint64_t address)
{
	uint8_t value;

	jit_remote__copy(remote, address, &value, sizeof(value));
	return value;
}

#endif /* JIT_BASE_REMOTE_H */
