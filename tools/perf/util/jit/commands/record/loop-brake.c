// SPDX-License-Identifier: GPL-2.0
#include "loop-brake.h"

#include <signal.h>

#include "../../base/clock.h"

#define SPELL JIT_SECOND
#define BUSY_SPELLS 2
#define BUSY_TIME (50 * JIT_MILLISECOND)
/* Passing a byte on takes perf about a nanosecond. */
#define BUSY_TIME_A_BYTE 10
#define LONGEST_PAUSE (100 * JIT_MILLISECOND)
/* A turn has had its chance when perf has run for this long. */
#define TURN (JIT_MILLISECOND / 4)
/* What may gather in a pause: half of the smallest buffer that a processor gets. */
#define MOST_BYTES (256 << 10)

static uint64_t cpu_time_of(pid_t pid)
{
	struct timespec time = { 0 };
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * JIT_SECOND + time.tv_nsec;
}

static void begin_spell(struct jit_brake *brake, pid_t perf, const struct jit_stream *stream)
{
	brake->since = jit_now(CLOCK_MONOTONIC);
	brake->cpu_time = cpu_time_of(perf);
	brake->bytes = stream->bytes;
	brake->rounds = stream->rounds;
}

static void watch(struct jit_brake *brake, pid_t perf, const struct jit_stream *stream)
{
	uint64_t used = jit_sub_capped(cpu_time_of(perf), brake->cpu_time);
	bool is_busy = brake->since && used > BUSY_TIME + BUSY_TIME_A_BYTE * (stream->bytes - brake->bytes);

	brake->busy_spells = is_busy ? brake->busy_spells + 1 : 0;
	if (brake->busy_spells >= BUSY_SPELLS)
		brake->pause = JIT_MILLISECOND;
	begin_spell(brake, perf, stream);
}

/* perf ends a round whenever it has drained all buffers, unless they were empty. */
static bool has_had_its_turn(const struct jit_brake *brake, pid_t perf, const struct jit_stream *stream)
{
	return stream->rounds > brake->rounds ||
	       (stream->bytes == brake->bytes && cpu_time_of(perf) > brake->cpu_time + TURN);
}

void jit_brake__release(struct jit_brake *brake, pid_t perf)
{
	if (brake->is_stopped)
		kill(perf, SIGCONT);
	brake->is_stopped = false;
}

int jit_brake__tend(struct jit_brake *brake, pid_t perf, const struct jit_stream *stream)
{
	uint64_t passed = jit_now(CLOCK_MONOTONIC) - brake->since;

	if (!brake->pause) {
		if (stream->has_begun && passed >= SPELL)
			watch(brake, perf, stream);
		return SPELL / JIT_MILLISECOND;
	}
	if (brake->is_stopped && passed < brake->pause)
		return (int)((brake->pause - passed) / JIT_MILLISECOND) + 1;
	if (brake->is_stopped) {
		begin_spell(brake, perf, stream);
		jit_brake__release(brake, perf);
	} else if (has_had_its_turn(brake, perf, stream)) {
		if (stream->bytes - brake->bytes > MOST_BYTES)
			brake->pause = jit_max(brake->pause / 2, JIT_MILLISECOND);
		else
			brake->pause = jit_min(brake->pause + brake->pause / 4, LONGEST_PAUSE);
		brake->is_stopped = !kill(perf, SIGSTOP);
		brake->since = jit_now(CLOCK_MONOTONIC);
	}
	return 1;
}
