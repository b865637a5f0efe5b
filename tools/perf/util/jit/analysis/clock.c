// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

#include <time.h>

#include "../base/clock.h"
#include "../model/timeline.h"

/* A producer writes its header and maps its marker within this time of each other. */
#define HEADER_SLACK (10 * JIT_MILLISECOND)
/* NTP may slew the monotonic clock by up to one part in this many. */
#define DRIFT 2000
/* A header's time is in the records' clock if the first follows it within this time. */
#define SAME_CLOCK_WITHIN (86400 * JIT_SECOND)
/* perf record ends its file within this time of its last event. */
#define RECORDER_DELAY (5 * JIT_SECOND)
/* A file's date is this close to its last write. */
#define DATE_SLACK (20 * JIT_MILLISECOND)

/* Nanoseconds in each unit that stamps are seen to have. */
static const uint64_t units[] = { 1, 1000, JIT_MILLISECOND };

static uint64_t nanoseconds(struct timespec time)
{
	return (uint64_t)time.tv_sec * JIT_SECOND + time.tv_nsec;
}

static uint64_t scaled(uint64_t stamp, uint64_t unit)
{
	uint64_t product;

	return __builtin_mul_overflow(stamp, unit, &product) ? JIT_NEVER - 1 : product;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return jit_max(a, b) - jit_min(a, b);
}

static bool counts_cycles(const struct jit_dump *dump)
{
	return dump->wire.header.flags & JIT_WIRE_ARCH_TIMESTAMP;
}

uint64_t jit_clock__convert(const struct jit_clock *clock, uint64_t time)
{
	if (time == JIT_NEVER)
		return time;
	if (clock->counter)
		return jit_counter__to_time(clock->counter, time);
	time = jit_add_capped(clock->to, jit_sub_capped(scaled(time, clock->unit), clock->from));
	/* Whatever its unit, it must stay within reach of the slack. */
	return clock->slack ? jit_min(time, JIT_ANY_TIME) : time;
}

/* When the dump was last written or copied, in the recording's clock; JIT_NEVER if unknown. */
static uint64_t written(const struct jit_clock_evidence *evidence)
{
	uint64_t date = nanoseconds(evidence->dump->source.file.st.st_mtim);

	return evidence->epoch && date > evidence->epoch ? date - evidence->epoch : JIT_NEVER;
}

/* No record can be later than its file, or than both the file and the recording if one was copied. */
static bool is_in_the_future(const struct jit_clock_evidence *evidence, uint64_t time)
{
	uint64_t latest = jit_max(written(evidence), evidence->sideband->last_time);

	return time > jit_add_capped(latest, 2 * RECORDER_DELAY);
}

/* A file that is appended to across an exec has other programs' records too, so overlap will do. */
static bool fits(const struct jit_clock *clock, const struct jit_clock_evidence *evidence)
{
	const struct jit_process *process = evidence->process;
	uint64_t first = jit_clock__convert(clock, evidence->dump->first_time);
	uint64_t last = jit_clock__convert(clock, evidence->dump->last_time);

	return last + clock->slack >= process->started &&
	       jit_sub_capped(first, clock->slack) <= process->ended && !is_in_the_future(evidence, last);
}

/*
 * A process that was running already, and goes on, has no life to miss: small stamps in any unit
 * would fit. There a unit counts if it puts the last stamp near the date of the file, or near the
 * recording if that date is unknown.
 */
static bool ends_nearby(const struct jit_clock *clock, const struct jit_clock_evidence *evidence)
{
	uint64_t last = jit_clock__convert(clock, evidence->dump->last_stamp);
	uint64_t end = evidence->sideband->last_time;

	return distance(last, written(evidence)) < RECORDER_DELAY || distance(last, end) < end / 2;
}

static bool find_fitting(struct jit_clock *clock, const struct jit_clock_evidence *evidence)
{
	const struct jit_attr *attr = evidence->recording->attrs.at;
	const struct jit_process *process = evidence->process;
	const struct jit_clock counter = { .counter = &evidence->sideband->counter };
	bool has_counter = !attr->has_clock && evidence->sideband->has_counter;
	const struct jit_clock plain = { .unit = 1 };

	*clock = counter;
	if (has_counter && counts_cycles(evidence->dump) && fits(clock, evidence))
		return true;
	*clock = plain;
	if (attr->monotonic && fits(clock, evidence) &&
	    (process->started || ends_nearby(clock, evidence)))
		return true;

	/* Without a flag to say so, the stamps must do better than to overlap the life. */
	*clock = counter;
	if (has_counter && process->started && fits(clock, evidence) &&
	    jit_clock__convert(clock, evidence->dump->first_time) >= process->started)
		return true;
	for (size_t i = 0; i < 2 * JIT_COUNT(units) && attr->monotonic; i++) {
		bool is_date = i >= JIT_COUNT(units);

		*clock = (struct jit_clock){ .unit = units[i % JIT_COUNT(units)] };
		clock->from = is_date ? evidence->epoch : 0;
		clock->slack = is_date ? clock->unit + JIT_MILLISECOND : clock->unit;
		if (i && (!is_date || evidence->epoch) && fits(clock, evidence) &&
		    scaled(evidence->dump->first_time, clock->unit) > clock->from &&
		    ends_nearby(clock, evidence))
			return true;
	}
	/* A process may have logged its last code long ago. */
	*clock = plain;
	return attr->monotonic && fits(clock, evidence);
}

/* Whether the stamps have run as far as the clock did from the marker to the file's last write. */
static bool keeps_pace(const struct jit_clock_evidence *evidence)
{
	const struct jit_dump *dump = evidence->dump;

	return evidence->recording->attrs.at->has_clock &&
	       distance(dump->last_stamp - dump->first_time,
			written(evidence) - evidence->marked) < DATE_SLACK;
}

/* The unit of stamps that do not fit the recording, or 0 if it is in doubt. */
static uint64_t guess_unit(const struct jit_clock_evidence *evidence)
{
	const struct jit_dump *dump = evidence->dump;
	uint64_t marked = evidence->marked, date = evidence->epoch + marked;
	uint64_t life = evidence->process->ended - marked;

	if (evidence->recording->attrs.at->monotonic)
		return keeps_pace(evidence) && !counts_cycles(dump) ? 1 : 0;
	/* perf's own clock counts from boot, as the monotonic one does. */
	for (size_t i = 0; i < JIT_COUNT(units); i++) {
		uint64_t first = scaled(dump->first_time, units[i]);

		if (distance(first, marked) < marked / 100 ||
		    (evidence->epoch && distance(first, date) < 2 * RECORDER_DELAY))
			return units[i];
	}
	if (counts_cycles(dump) || dump->first_time < marked / 100 ||
	    is_in_the_future(evidence, dump->last_time) ||
	    jit_sub_capped(dump->last_time - dump->first_time, HEADER_SLACK) > life)
		return 0;
	return 1;
}

/* Aligns the clocks at the moment when the process mapped the dump. */
static void estimate(struct jit_clock *clock, const struct jit_clock_evidence *evidence)
{
	const struct jit_process *process = evidence->process;
	const struct jit_dump *dump = evidence->dump;
	uint64_t marked = evidence->marked, unit = clock->unit;
	uint64_t first = scaled(dump->first_time, unit), span = scaled(dump->last_time, unit) - first;
	uint64_t header = scaled(dump->wire.header.time, unit);
	uint64_t delay = JIT_NEVER;	/* the most by which the first load can follow the marker */

	clock->from = first;
	if (header && first - header < SAME_CLOCK_WITHIN) {
		clock->from = header;
		clock->slack = HEADER_SLACK + (first + span - header) / DRIFT;
	} else {
		if (process->ended != JIT_NEVER && process->ended - marked >= span)
			delay = process->ended - marked - span;
		if (dump->source.runtime && dump->source.runtime->first_load_delay)
			delay = jit_min(delay, dump->source.runtime->first_load_delay);
		if (delay >= JIT_ANY_TIME)
			return;
		clock->to += delay / 2;
		clock->slack = delay / 2 + unit + span / DRIFT;
	}
	/* Any of the mappings may be the one that went with the header. */
	clock->slack = jit_min(jit_add_capped(clock->slack, evidence->marked_last - marked),
			       JIT_ANY_TIME);
}

static const char *why_no_fit(const struct jit_clock_evidence *evidence, bool stands_still)
{
	const struct jit_attr *attr = evidence->recording->attrs.at;

	if (!evidence->recording->timed)
		return "has no time stamps; record with -k mono and without --no-timestamp";
	if (stands_still)
		return "goes with a dump whose time stamps are missing or stand still; only its runtime can mend that";
	if (counts_cycles(evidence->dump) && attr->has_clock)
		return "has no conversion for the CPU counter that the dump uses; run the program without JITDUMP_USE_ARCH_TIMESTAMP";
	if (counts_cycles(evidence->dump) && !evidence->sideband->has_counter)
		return "has no conversion for the CPU counter that the dump uses; record with -k mono and without JITDUMP_USE_ARCH_TIMESTAMP";
	if (!attr->monotonic)
		return "was recorded without -k mono; add that next time";
	return "goes with a dump whose time stamps are not of the monotonic clock; only its runtime can mend that";
}

void jit_clock__find(struct jit_clock *clock, const struct jit_clock_evidence *evidence)
{
	const struct jit_dump *dump = evidence->dump;
	bool stands_still = !dump->first_time ||
			    (dump->first_time == dump->last_time && jit_dump__reuses_lately(dump));
	bool timed = evidence->recording->timed && !stands_still;
	uint64_t unit;

	*clock = (struct jit_clock){ .unit = 1 };
	if (!dump->stays.count || (timed && find_fitting(clock, evidence)))
		return;
	*clock = (struct jit_clock){
		.unit = 1, .from = dump->first_time, .slack = JIT_ANY_TIME,
		.to = jit_max(evidence->marked, evidence->process->started),
		.fault = why_no_fit(evidence, stands_still),
	};
	/* Numbers that count the records are far too small to be times. */
	clock->misses_life = timed && evidence->recording->attrs.at->monotonic &&
			     !counts_cycles(dump) && dump->first_time > JIT_MILLISECOND &&
			     !is_in_the_future(evidence, dump->last_time);
	unit = timed && evidence->marked ? guess_unit(evidence) : 0;
	if (unit) {
		clock->unit = unit;
		estimate(clock, evidence);
	}
}

uint64_t jit_clock__epoch(const struct jit_recording *recording, const struct jit_sideband *sideband)
{
	struct jit_cursor in = recording->features[JIT_FEATURE_CLOCK_DATA];
	uint64_t written = nanoseconds(recording->parts->file.st.st_mtim), wall, since_boot;
	struct timespec now, uptime;

	if (in.at && jit_cursor__take(&in, 2 * sizeof(uint32_t))) {
		wall = jit_cursor__u64(&in);
		/* A recording that is older than itself was copied to a machine whose clock is behind. */
		if (jit_add_capped(written, 60 * JIT_SECOND) < wall)
			return 0;
		wall -= jit_cursor__u64(&in);
		return jit_cursor__ok(&in) ? wall : 0;
	}

	/*
	 * perf's own clock counts from boot. If the file's date agrees with that, it was recorded
	 * here since boot. Then the time of boot and the file's date each give the epoch. A late epoch
	 * would make a good log look older than its process, so take the earlier of the two.
	 */
	if (!recording->timed || clock_gettime(CLOCK_REALTIME, &now) ||
	    clock_gettime(CLOCK_MONOTONIC, &uptime))
		return 0;
	since_boot = nanoseconds(now) - nanoseconds(uptime);
	wall = written - sideband->last_time;
	if (wall - since_boot + RECORDER_DELAY > 2 * RECORDER_DELAY)
		return 0;
	return jit_min(wall, since_boot) - JIT_SECOND;
}

bool jit_written_before(const struct stat *st, uint64_t time)
{
	/* The kernel's file times lag by a tick, and archives round them down to two seconds. */
	uint64_t margin = st->st_mtim.tv_nsec ? 50 * JIT_MILLISECOND : 2 * JIT_SECOND;

	return st->st_mtim.tv_sec > 0 && nanoseconds(st->st_mtim) + margin < time;
}
