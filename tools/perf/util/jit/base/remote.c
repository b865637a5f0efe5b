// SPDX-License-Identifier: GPL-2.0
#include "remote.h"

#include <sys/uio.h>

/* The most stretches of memory in one call. */
#define MAX_RANGES 256

static size_t fetch_from_kernel(struct jit_remote *remote, const struct jit_remote_page *pages,
				size_t count, uint8_t *into)
{
	struct iovec ranges[MAX_RANGES], local = { .iov_len = 0 };
	size_t used = 0;
	ssize_t size;

	local.iov_base = into;
	for (size_t i = 0; i < count; i++) {
		if (!i || pages[i].address != pages[i - 1].address + JIT_REMOTE_PAGE) {
			if (used == MAX_RANGES)
				break;
			ranges[used++] = (struct iovec){ (void *)(uintptr_t)pages[i].address, 0 };
		}
		ranges[used - 1].iov_len += JIT_REMOTE_PAGE;
		local.iov_len += JIT_REMOTE_PAGE;
	}
	size = process_vm_readv((pid_t)remote->pid, &local, 1, ranges, used, 0);
	if (size < 0)
		remote->cause = errno;
	return size < 0 ? 0 : (size_t)size / JIT_REMOTE_PAGE;
}

static uint16_t *slot_of(struct jit_remote *remote, uint64_t page)
{
	return &remote->slots[(page * 0x9e3779b97f4a7c15ULL >> 40) % JIT_COUNT(remote->slots)];
}

/* Fetches the pages from number @first on, and drops those that it does not get. */
static void fetch(struct jit_remote *remote, uint32_t first)
{
	const struct jit_remote_page *pages = remote->pages.at + first;
	size_t count = remote->pages.count - first;
	uint8_t *room;

	remote->bytes.size = (size_t)first * JIT_REMOTE_PAGE;
	room = jit_buf__extend(&remote->bytes, count * JIT_REMOTE_PAGE);
	if (!room)
		count = 0;
	else if (remote->fetch)
		count = remote->fetch(pages, count, room);
	else
		count = fetch_from_kernel(remote, pages, count, room);
	remote->pages.count = first + count;
	for (size_t i = 0; i < count; i++)
		*slot_of(remote, pages[i].address) = first + i;
}

void jit_remote__begin(struct jit_remote *remote, uint32_t pid)
{
	uint32_t kept = 0;

	jit_array__for_each(page, &remote->pages) {
		if (page->is_used && pid == remote->pid)
			remote->pages.at[kept++] = (struct jit_remote_page){ page->address, false };
	}
	remote->pages.count = kept;
	remote->pid = pid;
	remote->failed = false;
	/* Neighbours are fetched as one stretch. Unsorted, they only cost more. */
	if (kept) {
		jit_array__sort(&remote->pages, address);
		fetch(remote, 0);
	}
}

static const uint8_t *find_page(struct jit_remote *remote, uint64_t address)
{
	const struct jit_remote_page page = { address, true };
	uint32_t index = *slot_of(remote, address);

	if (index >= remote->pages.count || remote->pages.at[index].address != address) {
		index = remote->pages.count;
		if (index == JIT_REMOTE_MAX_PAGES || jit_array__push(&remote->pages, page))
			return NULL;
		fetch(remote, index);
		if (index == remote->pages.count)
			return NULL;
	}
	remote->pages.at[index].is_used = true;
	return remote->bytes.data + (size_t)index * JIT_REMOTE_PAGE;
}

void jit_remote__copy(struct jit_remote *remote, uint64_t address, void *out, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % JIT_REMOTE_PAGE;
		const uint8_t *page = remote->failed ? NULL : find_page(remote, address + done - offset);

		if (!page) {
			remote->failed = true;
			memset(out, 0, size);
			return;
		}
		part = jit_min(size - done, JIT_REMOTE_PAGE - offset);
		memcpy((uint8_t *)out + done, page + offset, part);
	}
}

void jit_remote__free(struct jit_remote *remote)
{
	jit_array__free(&remote->pages);
	jit_buf__free(&remote->bytes);
}
