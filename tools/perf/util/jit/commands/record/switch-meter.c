// SPDX-License-Identifier: GPL-2.0
#include "switch-meter.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../base/proc.h"

/* Leaves descriptors for other work. The recording's growth tells of the other threads. */
#define MAX_COUNTERS 256
#define READS_A_CALL 64

static int add_counter(void *context, pid_t tid)
{
	struct jit_switch_meter *meter = context;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES, .inherit = 1,
	};
	struct jit_switch_counter counter = {
		.fd = (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC),
	};

	if (counter.fd >= 0 && meter->counters.count < MAX_COUNTERS &&
	    !jit_array__push(&meter->counters, counter))
		return 0;
	meter->misses_some = true;
	if (counter.fd >= 0)
		close(counter.fd);
	return 0;
}

void jit_switch_meter__watch(struct jit_switch_meter *meter, pid_t pid)
{
	jit_pid__each_thread(pid, add_counter, meter);
}

uint64_t jit_switch_meter__take(struct jit_switch_meter *meter)
{
	uint64_t taken = 0, count;

	for (uint64_t left = jit_min(meter->counters.count, READS_A_CALL); left; left--) {
		struct jit_switch_counter *counter = &meter->counters.at[meter->next];

		if (read(counter->fd, &count, sizeof(count)) == sizeof(count)) {
			taken += jit_sub_capped(count, counter->count);
			counter->count = count;
		}
		meter->next = (meter->next + 1) % meter->counters.count;
	}
	return taken;
}

void jit_switch_meter__free(struct jit_switch_meter *meter)
{
	jit_array__for_each(counter, &meter->counters)
		close(counter->fd);
	jit_array__free(&meter->counters);
}
