// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

#include <time.h>

#include "../model/timeline.h"
#include "quirks.h"

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)

/* A producer writes its header and maps its marker within this time of each other. */
#define HEADER_SLACK (10 * MILLISECOND)
/* V8's header has the time of day, but its builtins follow the marker within this time. */
#define V8_FIRST_LOAD_DELAY (50 * MILLISECOND)
/* NTP may slew the monotonic clock by up to one part in this many. */
#define DRIFT 2000
/* A header's time is in the records' clock if the first follows it within this time. */
#define SAME_CLOCK_WITHIN (86400 * SECOND)
/* perf record ends its file within this time of its last event. */
#define RECORDER_DELAY (5 * SECOND)

static bool counts_cycles(const struct jit_dump *dump)
{
	return dump->wire.header.flags & JIT_WIRE_ARCH_TIMESTAMP;
}

const char *jit_clock__exact(struct jit_clock *clock, const struct jit_dump *dump,
			     const struct jit_recording *recording,
			     const struct jit_sideband *sideband)
{
	const struct jit_attr *attr = recording->attrs.at;

	*clock = (struct jit_clock){ 0 };
	if (!recording->timed)
		return "has no time stamps; record with -k mono and without --no-timestamp";
	if (!counts_cycles(dump))
		return attr->monotonic ? NULL : "was recorded without -k mono; add that next time";
	if (attr->has_clock || !sideband->has_counter)
		return "has no conversion for the CPU counter that the dump uses; record with -k mono and without JITDUMP_USE_ARCH_TIMESTAMP";
	clock->counter = &sideband->counter;
	return NULL;
}

void jit_clock__estimate(struct jit_clock *clock, const struct jit_dump *dump,
			 const struct jit_recording *recording, const struct jit_process *process,
			 uint64_t marked)
{
	uint64_t span = dump->last_time - dump->first_time, header = dump->wire.header.time;
	uint64_t delay = JIT_NEVER;	/* the most by which the first load can follow the marker */

	*clock = (struct jit_clock){ .from = dump->first_time, .slack = JIT_ANY_TIME };
	clock->to = jit_max(marked, process->started);
	if (!marked || !recording->timed || counts_cycles(dump) || !dump->first_time)
		return;

	if (header && dump->first_time - header < SAME_CLOCK_WITHIN) {
		clock->from = header;
		clock->slack = HEADER_SLACK + (dump->last_time - header) / DRIFT;
		return;
	}
	if (process->ended != JIT_NEVER && process->ended - marked >= span)
		delay = process->ended - marked - span;
	if (jit_quirks__is_v8(dump))
		delay = jit_min(delay, V8_FIRST_LOAD_DELAY);
	if (delay < JIT_ANY_TIME) {
		clock->to += delay / 2;
		clock->slack = delay / 2 + 1 + span / DRIFT;
	}
}

uint64_t jit_clock__convert(const struct jit_clock *clock, uint64_t time)
{
	if (time == JIT_NEVER)
		return time;
	if (clock->counter)
		return jit_counter__to_time(clock->counter, time);
	time = jit_add_capped(clock->to, jit_sub_capped(time, clock->from));
	/* Whatever its unit, it must stay within reach of the slack. */
	return clock->slack ? jit_min(time, JIT_ANY_TIME) : time;
}

static uint64_t nanoseconds(struct timespec time)
{
	return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

uint64_t jit_clock__epoch(const struct jit_recording *recording, const struct jit_sideband *sideband)
{
	struct jit_cursor in = recording->features[JIT_FEATURE_CLOCK_DATA];
	uint64_t written = nanoseconds(recording->parts->file.st.st_mtim), wall, since_boot;
	struct timespec now, uptime;

	if (in.at && jit_cursor__take(&in, 2 * sizeof(uint32_t))) {
		wall = jit_cursor__u64(&in);
		/* A recording that is older than itself was copied to a machine whose clock is behind. */
		if (jit_add_capped(written, 60 * SECOND) < wall)
			return 0;
		wall -= jit_cursor__u64(&in);
		return jit_cursor__ok(&in) ? wall : 0;
	}

	/*
	 * perf's own clock counts from boot. If the file's date agrees with that, it was recorded
	 * here since, and then its end is a second reading. The earlier one cannot wrong a file.
	 */
	if (!recording->timed || clock_gettime(CLOCK_REALTIME, &now) ||
	    clock_gettime(CLOCK_MONOTONIC, &uptime))
		return 0;
	since_boot = nanoseconds(now) - nanoseconds(uptime);
	wall = written - sideband->last_time;
	if (wall - since_boot + RECORDER_DELAY > 2 * RECORDER_DELAY)
		return 0;
	return jit_min(wall, since_boot) - SECOND;
}

bool jit_written_before(const struct stat *st, uint64_t time)
{
	/* The kernel's file times lag by a tick, and archives round them down to two seconds. */
	uint64_t margin = st->st_mtim.tv_nsec ? 50 * MILLISECOND : 2 * SECOND;

	return st->st_mtim.tv_sec > 0 && nanoseconds(st->st_mtim) + margin < time;
}
