// SPDX-License-Identifier: GPL-2.0
#include "brake.h"

#include <signal.h>

#include "../../base/clock.h"

#define SPELL JIT_SECOND
#define BUSY_SPELLS 2
#define BUSY_TIME (50 * JIT_MILLISECOND)
/* Passing a byte on takes perf about a nanosecond. */
#define BUSY_TIME_A_BYTE 10
/* What may gather in a pause: half of the smallest buffer that a processor gets. */
#define MOST_BYTES (256 << 10)
/* At our rates, a program that suddenly gets busy takes longer than this to fill such a buffer. */
#define LONGEST_PAUSE (20 * JIT_MILLISECOND)
#define LONGEST_PAUSE_OF_LOOP (100 * JIT_MILLISECOND)

void jit_brake__fit(struct jit_brake *brake, const struct jit_request *request, pid_t perf,
		    struct jit_raw *raw)
{
	bool loops = request->loop.interval;

	/* The thread that drains the buffers must be the one that takes our orders. */
	if (!request->targets.count || request->has_control || request->writes_folder)
		return;
	/* Waits and other events come in bursts, which a pause could lose. */
	if (!loops && (request->wall || request->has_other_events))
		return;
	*brake = (struct jit_brake){
		.perf = perf, .raw = raw, .longest_pause = loops ? LONGEST_PAUSE_OF_LOOP : LONGEST_PAUSE,
	};
}

static uint64_t cpu_time_of(pid_t pid)
{
	struct timespec time = { 0 };
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * JIT_SECOND + time.tv_nsec;
}

static void begin_spell(struct jit_brake *brake, uint64_t bytes)
{
	brake->since = jit_now(CLOCK_MONOTONIC);
	brake->cpu_time = cpu_time_of(brake->perf);
	brake->bytes = bytes;
}

static void ask_if_idle(struct jit_brake *brake)
{
	brake->has_pinged = jit_raw__order(brake->raw, "ping\n");
}

static bool has_answered(const struct jit_brake *brake)
{
	return brake->has_pinged && jit_raw__has_obeyed(brake->raw);
}

static void watch(struct jit_brake *brake, uint64_t bytes)
{
	uint64_t used = jit_sub_capped(cpu_time_of(brake->perf), brake->cpu_time);
	uint64_t fair = BUSY_TIME + BUSY_TIME_A_BYTE * jit_sub_capped(bytes, brake->bytes);

	brake->busy_spells = brake->since && used > fair ? brake->busy_spells + 1 : 0;
	if (brake->busy_spells >= BUSY_SPELLS) {
		brake->pause = JIT_MILLISECOND;
		ask_if_idle(brake);
	}
	begin_spell(brake, bytes);
}

static void begin_pause(struct jit_brake *brake, uint64_t bytes)
{
	if (jit_sub_capped(bytes, brake->bytes) > MOST_BYTES)
		brake->pause = jit_max(brake->pause / 2, JIT_MILLISECOND);
	else
		brake->pause = jit_min(brake->pause + brake->pause / 4, brake->longest_pause);
	brake->is_stopped = !kill(brake->perf, SIGSTOP);
	begin_spell(brake, bytes);
}

void jit_brake__release(struct jit_brake *brake)
{
	if (!brake->is_stopped)
		return;
	ask_if_idle(brake);
	kill(brake->perf, SIGCONT);
	brake->is_stopped = false;
}

int jit_brake__tend(struct jit_brake *brake, uint64_t bytes)
{
	uint64_t passed = jit_now(CLOCK_MONOTONIC) - brake->since;

	if (!brake->perf)
		return INT_MAX;
	if (!brake->has_pinged)
		ask_if_idle(brake);
	/* Before its first answer, perf is busy with its preparations. */
	if (!brake->pause) {
		if (passed >= SPELL && has_answered(brake))
			watch(brake, bytes);
		return SPELL / JIT_MILLISECOND;
	}
	if (brake->is_stopped && passed < brake->pause)
		return (int)((brake->pause - passed) / JIT_MILLISECOND) + 1;
	if (brake->is_stopped)
		jit_brake__release(brake);
	else if (has_answered(brake))
		begin_pause(brake, bytes);
	return 1;
}
