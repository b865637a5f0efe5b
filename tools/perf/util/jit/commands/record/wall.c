// SPDX-License-Identifier: GPL-2.0
#include "wall.h"

#include <unistd.h>

#include "../../base/proc.h"
#include "../../base/spawn.h"
#include "../../recording/waits.h"
#include "rights.h"
#include "sampling.h"

#define ID_FILE "events/sched/sched_switch/id"
#define TERMS "period=1,name=" JIT_WAITING_EVENT "/"
/* Besides the samples of CPU time, so many stacks are copied, after a burst of so many. */
#define WAITS_A_MS 2
#define BURST 2048
#define CPU_SAMPLES_A_SECOND 300
/* Once held back, the event waits for this much credit. */
#define RESUME_AT 512
/* Each switch takes some bytes even then, and as much memory when the recording is read. */
#define MAX_HELD_BYTES (1ULL << 30)

/* Returns 0 if it is not known. */
static long tracepoint_id(void)
{
	return jit_proc__number("/sys/kernel/tracing/" ID_FILE, 0) ?:
	       jit_proc__number("/sys/kernel/debug/tracing/" ID_FILE, 0);
}

static bool can_record(const char *event)
{
	const char *const argv[] = {
		jit_perf_program(), "record", "-B", "-N", "--no-bpf-event", "--synth=no", "-m", "4",
		"-o", "/dev/null", "--raw-samples", "-e", event, "true", NULL,
	};
	struct jit_diag silent = { 0 };

	return !jit_run(argv, JIT_SPAWN_QUIET, NULL, &silent);
}

int jit_wall__begin(struct jit_wall *wall, struct jit_diag *diag)
{
	long id = tracepoint_id();

	/* perf would fall back to user space without a word, and no switch happens there. */
	if (!jit_rights__see_kernel())
		return jit_diag__error(diag, -EACCES,
				       "--wall takes samples in the kernel, which you may not; record as root, or run: %s",
				       "sudo sysctl kernel.perf_event_paranoid=1");
	/* Under its name, a tracepoint takes no period in older perfs, and -F would thin it out. */
	snprintf(wall->event, sizeof(wall->event), "tracepoint/config=%ld," TERMS, id);
	if (!id || !can_record(wall->event))
		snprintf(wall->event, sizeof(wall->event), "context-switches/" TERMS);
	wall->credit = BURST;
	return 0;
}

/* perf takes orders only once it has drained its buffers, which a flood may not allow for long. */
static bool switch_waits(struct jit_wall *wall, struct jit_raw *raw, bool on)
{
	const struct jit_readers_opts opts = {
		.perf = wall->perf, .recording = raw->path, .reads_waits = true, .is_ready = true,
	};
	const char *why;

	if (!wall->has_sought_events && jit_perf_events__find(&wall->events, &opts, &why))
		jit_perf_events__free(&wall->events);
	wall->has_sought_events = true;
	if (wall->events.list.count && !jit_perf_events__switch_waits(&wall->events, on))
		return true;
	return jit_raw__order(raw, on ? "enable " JIT_WAITING_EVENT "\n" : "disable " JIT_WAITING_EVENT "\n");
}

static void hold(struct jit_wall *wall, struct jit_raw *raw, struct jit_diag *diag)
{
	wall->is_held = switch_waits(wall, raw, false);
	if (!wall->has_warned)
		jit_diag__warn(diag, "too-many-waits",
			       "the program switches too often for each wait to get its stack; the others count as %s",
			       jit_wait_kind__label(JIT_WAIT_UNSAMPLED));
	wall->has_warned = true;
}

/* Without counters, the recording's growth tells: what CPU time can't explain is waits. */
static uint64_t count_waits(struct jit_wall *wall, uint64_t growth, uint64_t elapsed_ms)
{
	uint64_t of_cpu = elapsed_ms * CPU_SAMPLES_A_SECOND * sysconf(_SC_NPROCESSORS_ONLN) / 1000;
	uint64_t counted = jit_switch_meter__take(&wall->switches);

	if (wall->is_held)
		return 0;
	if (wall->switches.counters.count && !wall->switches.misses_some)
		return counted;
	return jit_max(counted, jit_sub_capped(growth / JIT_STACK_COPY_SIZE, of_cpu));
}

void jit_wall__guard(struct jit_wall *wall, struct jit_raw *raw, uint64_t now, struct jit_diag *diag)
{
	uint64_t elapsed_ms = wall->looked ? (now - wall->looked) / 1000000 : 0, growth;
	struct stat st;

	if (!wall->event[0] || raw->is_cut || fstat(raw->draft.fd, &st))
		return;
	growth = jit_sub_capped(st.st_size, wall->size);
	wall->size = st.st_size;
	wall->looked = wall->looked ? wall->looked + elapsed_ms * 1000000 : now;
	wall->credit += (int64_t)(elapsed_ms * WAITS_A_MS) - (int64_t)count_waits(wall, growth, elapsed_ms);
	if (wall->credit > BURST)
		wall->credit = BURST;
	wall->held_bytes += wall->is_held ? growth : 0;

	if (wall->held_bytes > MAX_HELD_BYTES) {
		raw->is_cut = jit_raw__order(raw, "disable\n");
		jit_diag__warn(diag, "too-many-waits",
			       "the recording ends here, as it has all the switches that --wall can take; the command runs on");
	} else if (!wall->is_held && wall->credit < 0) {
		hold(wall, raw, diag);
	} else if (wall->is_held && wall->credit >= RESUME_AT) {
		wall->is_held = !switch_waits(wall, raw, true);
	}
}

void jit_wall__free(struct jit_wall *wall)
{
	jit_switch_meter__free(&wall->switches);
	if (wall->has_sought_events)
		jit_perf_events__free(&wall->events);
}
