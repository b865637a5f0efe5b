// SPDX-License-Identifier: GPL-2.0
#include "sampling.h"

#include <sched.h>
#include <unistd.h>

#include "../../base/spawn.h"
#include "rights.h"

#define RAW_RATE 499
#define RATE 299
/* One thread of perf drains all processors' buffers, so a large machine samples less often. */
#define MANY_CPUS 16
#define RATE_ON_MANY_CPUS 99

#define MAX_BUFFER_KB 4096
#define PERFS_BUFFER_KB 512
/* Waits come in bursts. This is for all processors together. */
#define WAITS_BUFFERS_KB (128 << 10)

/*
 * Compressing makes the copies 17 times smaller, and more than doubles the CPU time that they
 * cost. So it is for a disk that could not keep up, or could not hold so long a busy recording.
 */
#define DISK_BYTES_A_SECOND (128 << 20)
#define BUSY_SECONDS 300

static uint64_t usable_cpus(void)
{
	cpu_set_t set;

	if (sched_getaffinity(0, sizeof(set), &set))
		return sysconf(_SC_NPROCESSORS_ONLN);
	return CPU_COUNT(&set);
}

static bool perf_can_compress(void)
{
	const char *const argv[] = { jit_perf_program(), "record", "--list-opts", NULL };
	struct jit_diag silent = { 0 };
	struct jit_buf list = { 0 };
	bool can;

	jit_run(argv, JIT_SPAWN_QUIET, &list, &silent);
	can = list.data && strstr((char *)list.data, "--compression-level");
	jit_buf__free(&list);
	return can;
}

struct jit_sampling jit_sampling__choose(uint64_t free_bytes, bool resolves, bool has_waits)
{
	struct jit_sampling sampling = { .rate = RAW_RATE, .buffer_kb = MAX_BUFFER_KB };
	uint64_t cpus = usable_cpus(), flow;

	while (has_waits && 2 * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * sampling.buffer_kb <=
			    WAITS_BUFFERS_KB)
		sampling.buffer_kb *= 2;
	while (sampling.buffer_kb > PERFS_BUFFER_KB &&
	       !jit_rights__lock_buffers((size_t)sampling.buffer_kb << 10))
		sampling.buffer_kb /= 2;
	if (sampling.buffer_kb == PERFS_BUFFER_KB)
		sampling.buffer_kb = 0;
	if (!resolves)
		return sampling;

	sampling.rate = cpus > MANY_CPUS ? RATE_ON_MANY_CPUS : RATE;
	flow = cpus * sampling.rate * JIT_STACK_COPY_SIZE;
	/* A recording is stopped before it has taken half of what was free. */
	sampling.compress = (flow > DISK_BYTES_A_SECOND || flow * BUSY_SECONDS > free_bytes / 2) &&
			    perf_can_compress();
	return sampling;
}
