// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Rings count as locked memory, of which a user may have little. */
#define TASKS_SIZE 16384

/* The processor is asked for only to make the size a power of two, so that no record wraps. */
struct switch_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time, cpu;
};

static int open_event(enum jit_ring_kind kind, pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
		.inherit = 1, .exclude_kernel = 1, .exclude_hv = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};

	if (kind == JIT_RING_TASKS) {
		attr.mmap = attr.comm = attr.comm_exec = attr.task = attr.watermark = 1;
		attr.wakeup_watermark = 1;
	} else {
		attr.context_switch = attr.sample_id_all = attr.disabled = 1;
		attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	}
	return (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The kernel overwrites a ring whose reader can't say how far it has got. */
static int map_ring(struct jit_ring *ring, enum jit_ring_kind kind, int fd)
{
	size_t page = getpagesize(), size = kind == JIT_RING_TASKS ? jit_max(TASKS_SIZE, page) : page;
	void *map = mmap(NULL, page + size, PROT_READ | (kind == JIT_RING_TASKS ? PROT_WRITE : 0),
			 MAP_SHARED, fd, 0);

	if (map == MAP_FAILED)
		return -1;
	ring->map = map;
	ring->size = size;
	return 0;
}

int jit_ring__follow(struct jit_ring *ring, enum jit_ring_kind kind, pid_t tid, int cpu)
{
	int fd, err;

	if (!jit_array__reserve(&ring->fds, 1))
		return -ENOMEM;
	fd = open_event(kind, tid, cpu);
	if (fd < 0)
		return -errno;
	if (ring->fds.count ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, *ring->fds.at) :
			      map_ring(ring, kind, fd)) {
		err = -errno;
		close(fd);
		return err;
	}
	return jit_array__push(&ring->fds, fd);
}

void jit_ring__switch_on(const struct jit_ring *ring, bool is_on)
{
	jit_array__for_each(fd, &ring->fds)
		ioctl(*fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void jit_ring__free(struct jit_ring *ring)
{
	if (ring->map)
		munmap(ring->map, getpagesize() + ring->size);
	ring->map = NULL;
	jit_array__for_each(fd, &ring->fds)
		close(*fd);
	jit_array__free(&ring->fds);
}

static uint64_t head_of(const struct jit_ring *ring)
{
	const struct perf_event_mmap_page *control = ring->map;

	return control ? __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE) : 0;
}

static void copy_out(const struct jit_ring *ring, uint64_t from, void *out, size_t size)
{
	const uint8_t *records = (const uint8_t *)ring->map + getpagesize();
	size_t offset = from % ring->size, first = jit_min(size, ring->size - offset);

	memcpy(out, records + offset, first);
	memcpy((uint8_t *)out + first, records, size - first);
}

size_t jit_ring__take(struct jit_ring *ring, void *record, size_t room)
{
	struct perf_event_mmap_page *control = ring->map;
	struct perf_event_header header;

	if (!control || control->data_tail == head_of(ring))
		return 0;
	copy_out(ring, control->data_tail, &header, sizeof(header));
	copy_out(ring, control->data_tail, record, jit_min(header.size, room));
	__atomic_store_n(&control->data_tail, control->data_tail + header.size, __ATOMIC_RELEASE);
	return jit_min(header.size, room);
}

uint64_t jit_ring__count(const struct jit_ring *ring)
{
	return head_of(ring) / sizeof(struct switch_record);
}

bool jit_ring__switch(const struct jit_ring *ring, uint64_t number, struct jit_switch *found)
{
	struct switch_record record;

	if (number >= jit_ring__count(ring))
		return false;
	copy_out(ring, number * sizeof(record), &record, sizeof(record));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	*found = (struct jit_switch){
		record.pid, record.tid, record.time, record.header.misc & PERF_RECORD_MISC_SWITCH_OUT,
	};
	/* The kernel may be writing the next record over the oldest. */
	return record.header.type == PERF_RECORD_SWITCH &&
	       jit_ring__count(ring) - number < ring->size / sizeof(record);
}
