// SPDX-License-Identifier: MIT OR GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "clock.h"
#include "file.h"
#include "folder.h"
#include "wire.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define MIN_STEP	((uint64_t)16 << 10)
#define MAX_STEP	((uint64_t)256 << 10)

/* A record's size is not aligned, and must not be left half stored. */
#if defined(__x86_64__) || defined(__i386__) || defined(__ARM_FEATURE_UNALIGNED) || \
	defined(__powerpc64__) || defined(__s390__)
#define STORES_UNALIGNED true
#else
#define STORES_UNALIGNED false
#endif

static uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

void jitdump_fd__init(struct jitdump_fd *file, int fd, const struct stat *st)
{
	*file = (struct jitdump_fd){ fd, st->st_dev, st->st_ino };
}

int jitdump_fd__check(const struct jitdump_fd *file, uint64_t *size)
{
	struct stat st;

	if (file->fd < 0 || fstat(file->fd, &st) || st.st_dev != file->device ||
	    st.st_ino != file->inode)
		return -ESTALE;
	*size = st.st_size;
	return 0;
}

void jitdump_fd__close(struct jitdump_fd *file)
{
	uint64_t size;

	if (!jitdump_fd__check(file, &size))
		close(file->fd);
	file->fd = -1;
}

uint64_t jitdump_fd__size_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	return limit.rlim_cur;
}

static int write_at(int fd, const void *data, size_t size, uint64_t offset)
{
	if (offset + size > jitdump_fd__size_limit())
		return -EFBIG;
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(fd, (const char *)data + done, size - done, offset + done);

		if (written > 0)
			done += written;
		else if (!written || errno != EINTR)
			return written ? -errno : -EIO;
	}
	return 0;
}

int jitdump_file__check(const struct jitdump_file *file)
{
	uint64_t size;

	return jitdump_fd__check(&file->fd, &size) || size != file->reserved ? -ESTALE : 0;
}

/* Where overwriting needs new space (btrfs, ZFS, NFS), a full disk would raise SIGBUS. */
static bool overwrites_in_place(int fd)
{
	enum { EXT4 = 0xef53, XFS = 0x58465342, TMPFS = 0x01021994, OVERLAYFS = 0x794c7630 };
	struct statfs fs;

	if (fstatfs(fd, &fs))
		return false;
	return fs.f_type == EXT4 || fs.f_type == XFS || fs.f_type == TMPFS || fs.f_type == OVERLAYFS;
}

/* perf records executable mappings. This one stays until the close, for one that attaches. */
static int map_marker(struct jitdump_file *file, int fd)
{
	void *marker = mmap(NULL, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	if (marker == MAP_FAILED)
		return -errno;
	madvise(marker, getpagesize(), MADV_DONTFORK);
	file->marker = marker;
	return 0;
}

static int create_in(struct jitdump_file *file, const char *folder, bool apart, bool counter)
{
	const struct wire_header header = {
		.magic = JIT_WIRE_MAGIC,
		.version = 1,
		.size = sizeof(header),
		.machine = WIRE_MACHINE,
		.signature = JIT_WIRE_SIGNED_LIBJITDUMP,
		.pid = getpid(),
		.time = jitdump_clock__read(counter),
		.flags = counter ? JIT_WIRE_ARCH_TIMESTAMP : 0,
	};
	int fd = jitdump_folder__create_dump(folder, apart, file->path), err;
	struct stat st;

	if (fd < 0)
		return fd;
	err = fstat(fd, &st) ? -errno : write_at(fd, &header, sizeof(header), 0);
	if (!err)
		err = map_marker(file, fd);
	if (err) {
		close(fd);
		jitdump_folder__remove_dump(folder, file->path);
		return err;
	}
	jitdump_fd__init(&file->fd, fd, &st);
	file->mappable = STORES_UNALIGNED && overwrites_in_place(fd);
	file->used = sizeof(header);
	file->reserved = sizeof(header);
	return 0;
}

int jitdump_file__create(struct jitdump_file *file, const char *folder, bool counter)
{
	int err;

	file->used = 0;
	if (folder)
		return create_in(file, folder, false, counter);
	/* Apart, because runtimes with their own writer truncate /tmp/jit-PID.dump. */
	err = create_in(file, "/tmp", true, counter);
	/* /tmp may be mounted noexec, which forbids the marker. */
	return err == -EPERM ? create_in(file, "/var/tmp", true, counter) : err;
}

/* Makes the file at least @needed bytes long. Zeros, unlike fallocate(), also fill the cache. */
static int grow(struct jitdump_file *file, uint64_t needed, uint64_t max_size)
{
	static char zeros[32 << 10];
	uint64_t limit = lesser(max_size, jitdump_fd__size_limit());
	uint64_t step = file->reserved < MAX_STEP ? MIN_STEP : MAX_STEP;
	uint64_t goal = lesser(wire_align(needed, step), limit);
	int err = needed > limit ? -EFBIG : jitdump_file__check(file);

	while (!err && file->reserved < goal) {
		ssize_t written = pwrite(file->fd.fd, zeros,
					 lesser(goal - file->reserved, sizeof(zeros)),
					 file->reserved);

		if (written > 0)
			file->reserved += written;
		else if (!written || errno != EINTR)
			err = written ? -errno : -EIO;
	}
	return file->reserved >= needed ? 0 : err;
}

static void drop_window(struct jitdump_file *file)
{
	if (file->window)
		munmap(file->window, file->window_end - file->window_start);
	file->window = NULL;
}

/*
 * Moves the window on, to cover @size more bytes. mremap() makes no perf event, whereas stock
 * perf reads the whole dump again for each mmap() of it that `perf record -d` has seen.
 */
static bool slide_window(struct jitdump_file *file, size_t size)
{
	uint64_t page = getpagesize(), start = file->used & ~(page - 1);
	uint64_t end = wire_align(lesser(file->used + size + MAX_STEP, file->reserved), page);
	char *window;

	if (jitdump_file__check(file))
		return false;
	if (start > file->window_end)
		drop_window(file);
	if (file->window) {
		window = mremap(file->window, file->window_end - file->window_start,
				end - file->window_start, MREMAP_MAYMOVE);
		if (window == MAP_FAILED)
			return false;
		if (start > file->window_start)
			munmap(window, start - file->window_start);
		window += start - file->window_start;
	} else {
		window = mmap(NULL, end - start, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd.fd,
			      start);
		if (window == MAP_FAILED)
			return false;
		madvise(window, end - start, MADV_DONTFORK);
	}
	file->window = window;
	file->window_start = start;
	file->window_end = end;
	/* One call is cheaper than a fault for each page, and reports what would be a SIGBUS. */
	if (madvise(window, end - start, MADV_POPULATE_WRITE) && errno == EFAULT) {
		drop_window(file);
		file->mappable = false;
	}
	return file->mappable;
}

int jitdump_file__begin(struct jitdump_file *file, struct jitdump_batch *batch)
{
	uint64_t end = file->used + batch->size;
	uint64_t needed = end + batch->spare + sizeof(struct wire_prefix);
	int err;

	if (needed > batch->max_size)
		return -EFBIG;
	err = needed > file->reserved ? grow(file, needed, batch->max_size) : 0;
	if (err)
		return err;
	batch->buffered = batch->no_mmap || !file->mappable ||
			  !((file->window && end <= file->window_end) ||
			    slide_window(file, batch->size));
	if (batch->buffered)
		batch->data = malloc(batch->size);
	else
		batch->data = file->window + (file->used - file->window_start);
	return batch->data ? 0 : -ENOMEM;
}

static int commit_buffer(struct jitdump_file *file, const struct jitdump_batch *batch,
			 uint32_t first_size)
{
	int err = jitdump_file__check(file);

	if (err)
		return err;
	err = write_at(file->fd.fd, batch->data, batch->size, file->used);
	if (!err)
		err = write_at(file->fd.fd, &first_size, sizeof(first_size),
			       file->used + offsetof(struct wire_prefix, size));
	/* What was written would otherwise show after a shorter record. */
	if (err)
		jitdump_file__trim(file);
	return err;
}

int jitdump_file__commit(struct jitdump_file *file, struct jitdump_batch *batch,
			 uint32_t first_size)
{
	typedef uint32_t unaligned_u32 __attribute__((aligned(1), may_alias));
	int err = 0;

	if (batch->buffered) {
		err = commit_buffer(file, batch, first_size);
		free(batch->data);
	} else {
		void *field = batch->data + offsetof(struct wire_prefix, size);

		/* gcc has no fences under TSan, and on x86 stores keep their order anyway. */
#ifdef __SANITIZE_THREAD__
		__atomic_signal_fence(__ATOMIC_RELEASE);
#else
		__atomic_thread_fence(__ATOMIC_RELEASE);
#endif
		*(unaligned_u32 *)field = first_size;
	}
	if (!err)
		file->used += batch->size;
	return err;
}

int jitdump_file__trim(struct jitdump_file *file)
{
	int err = jitdump_file__check(file);

	if (err)
		return err;
	if (ftruncate(file->fd.fd, file->used))
		return -errno;
	file->reserved = file->used;
	return 0;
}

int jitdump_file__finish(struct jitdump_file *file, uint64_t time)
{
	const struct wire_prefix record = { JIT_WIRE_CLOSE, 0, time };
	struct jitdump_batch batch = {
		.size = sizeof(record), .buffered = true, .data = (char *)&record,
	};
	uint64_t end = file->used + sizeof(record);
	int err = end > file->reserved ? grow(file, end, end) : 0, trim_err;

	drop_window(file);
	munmap(file->marker, getpagesize());
	if (!err)
		err = commit_buffer(file, &batch, sizeof(record));
	if (!err)
		file->used = end;
	trim_err = jitdump_file__trim(file);
	jitdump_fd__close(&file->fd);
	if (err || trim_err)
		file->used = 0;
	return err ? err : trim_err;
}

/* Stock perf stops reading at a close record, so it has to go. */
int jitdump_file__resume(struct jitdump_file *file)
{
	int fd = open(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	file->fd.fd = fd;
	file->used -= sizeof(struct wire_prefix);
	err = jitdump_file__trim(file);
	if (!err)
		err = map_marker(file, fd);
	if (err) {
		close(fd);
		file->fd.fd = -1;
		file->used = 0;
	}
	return err;
}

void jitdump_file__forget(struct jitdump_file *file)
{
	file->window = NULL;
	file->used = 0;
}
