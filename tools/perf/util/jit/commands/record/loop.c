// SPDX-License-Identifier: GPL-2.0
#include "loop.h"

#include <inttypes.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "run.h"

/* Runtimes log some code only after it has begun to run. */
#define LOG_DELAY (500 * JIT_MILLISECOND)
/* perf writes nothing if it has nothing, and this much silence is taken to mean that. */
#define SILENCE JIT_SECOND
#define READS_A_TICK 16
#define MAX_BACKLOG 32
/* A smaller change of the time of day is put down to reading two clocks. */
#define CLOCK_STEP (100 * JIT_MILLISECOND)
#define LAST_HOOKS_TIME (30 * JIT_SECOND)
#define LAST_HOOKS_TICK_US 10000

int jit_loop__prepare(struct jit_loop *loop, const struct jit_request *request, struct jit_diag *diag)
{
	int err = jit_loop_folder__open(&loop->folder, request->inject.output, diag);

	if (!err && !jit_path(loop->beside, "%s/.perf.data", loop->folder.path))
		err = jit_diag__errno(diag, "cannot write to %s", loop->folder.path);
	loop->worker.desk.folder = &loop->folder;
	return err ?: jit_worker__init(&loop->worker, diag) ?:
	       jit_hooks__begin(&loop->hooks, request->loop.exec, request->loop.interval);
}

static void follow_clock(struct jit_loop *loop)
{
	uint64_t epoch = jit_now(CLOCK_REALTIME) - jit_now(CLOCK_MONOTONIC);

	if (jit_max(epoch, loop->epoch) - jit_min(epoch, loop->epoch) > CLOCK_STEP)
		loop->epoch = epoch;
}

/* Intervals end at multiples of their length, so those of all machines line up. */
int jit_loop__begin(struct jit_loop *loop, struct jit_raw *raw, uint64_t interval,
		    struct jit_diag *diag)
{
	uint64_t began;

	follow_clock(loop);
	began = (loop->epoch + jit_now(CLOCK_MONOTONIC)) / JIT_MILLISECOND * JIT_MILLISECOND;
	return jit_stream__begin(&loop->stream, raw, began - loop->epoch,
				 (began / interval + 1) * interval - loop->epoch, interval, diag);
}

static void lose(struct jit_loop *loop, uint32_t index, const char *why, struct jit_diag *diag)
{
	char path[PATH_MAX] = "";

	jit_loop_folder__name(&loop->folder, loop->epoch + loop->stream.intervals.at[index].start, path);
	jit_diag__warn(diag, "interval-lost", "%s is lost: %s", path, why);
	loop->lost++;
	jit_stream__drop(&loop->stream, index);
}

static void start_worker(struct jit_loop *loop, struct jit_diag *diag)
{
	struct jit_stream *stream = &loop->stream;

	while (stream->nr_closed && !loop->worker.is_busy) {
		int err;

		follow_clock(loop);
		err = jit_worker__start(&loop->worker, stream, loop->epoch + stream->intervals.at->start,
					loop->has_ended && stream->intervals.count == 1, diag);
		if (err)
			lose(loop, 0, strerror(-err), diag);
	}
}

static void finish_worker(struct jit_loop *loop, struct jit_diag *diag)
{
	if (jit_worker__finish(&loop->worker, &loop->stream, diag)) {
		loop->written++;
		jit_diag__note(diag, "wrote %s", loop->worker.order.path);
		jit_hooks__add(&loop->hooks, loop->worker.order.path, diag);
	} else {
		loop->lost++;
	}
	jit_stream__drop(&loop->stream, 0);
}

/* perf keeps samples until its buffers fill, so it is asked for them before an interval is closed. */
static void close_intervals(struct jit_loop *loop, uint64_t now)
{
	struct jit_stream *stream = &loop->stream;

	if (!loop->pinged && now >= stream->intervals.at[stream->nr_closed].end + LOG_DELAY) {
		jit_raw__order(stream->raw, "ping\n");
		loop->pinged = now;
		loop->rounds = stream->rounds;
	}
	if (loop->pinged &&
	    (stream->rounds > loop->rounds || now - jit_max(loop->pinged, loop->heard) > SILENCE)) {
		jit_stream__close(stream, loop->pinged - LOG_DELAY);
		loop->pinged = 0;
	}
}

void jit_loop__tick(struct jit_loop *loop, struct jit_diag *diag)
{
	struct jit_stream *stream = &loop->stream;
	uint64_t now = jit_now(CLOCK_MONOTONIC);
	bool had_failed = stream->err;

	for (int i = 0; i < READS_A_TICK && jit_stream__read(stream); i++)
		loop->heard = now;
	if (stream->err && !had_failed) {
		jit_diag__error(diag, stream->err, "cannot follow what perf records, so no more files will come: %s",
				strerror(-stream->err));
		jit_raw__order(stream->raw, "disable\n");
	}
	if (!stream->err && stream->header.size)
		close_intervals(loop, now);
	if (jit_worker__is_done(&loop->worker))
		finish_worker(loop, diag);
	start_worker(loop, diag);
	/* The first is being worked on. */
	while (stream->nr_closed > MAX_BACKLOG)
		lose(loop, 1, "files take longer to write than their intervals last", diag);
	jit_hooks__tend(&loop->hooks, diag);
}

int jit_loop__end(struct jit_loop *loop, struct jit_diag *diag)
{
	struct jit_stream *stream = &loop->stream;
	uint64_t deadline;

	while (jit_stream__read(stream))
		continue;
	loop->has_ended = true;
	if (!stream->err)
		jit_stream__end(stream, jit_now(CLOCK_MONOTONIC));
	for (start_worker(loop, diag); loop->worker.is_busy; start_worker(loop, diag)) {
		finish_worker(loop, diag);
		jit_hooks__tend(&loop->hooks, diag);
	}
	deadline = jit_now(CLOCK_MONOTONIC) + LAST_HOOKS_TIME;
	while (jit_hooks__tend(&loop->hooks, diag) && jit_now(CLOCK_MONOTONIC) < deadline &&
	       !jit_session__is_interrupted())
		usleep(LAST_HOOKS_TICK_US);
	jit_diag__say(diag, "%" PRIu64 " interval%s written to %s, for perf jit report -i or flamegraph -i",
		      loop->written, jit_plural(loop->written), loop->folder.path);
	if (loop->lost)
		return jit_diag__error(diag, -EIO, "%" PRIu64 " interval%s could not be written",
				       loop->lost, jit_plural(loop->lost));
	return stream->err;
}

void jit_loop__free(struct jit_loop *loop, struct jit_diag *diag)
{
	jit_hooks__free(&loop->hooks, diag);
	jit_worker__free(&loop->worker);
	jit_stream__free(&loop->stream);
}
