// SPDX-License-Identifier: GPL-2.0
#include "waits.h"

#include "features.h"
#include "tracepoint.h"

/* The unsampled waits of a thread get one sample for each so many nanoseconds. */
#define UNSAMPLED_SPAN 100000000
/* In sched_switch's prev_state: the bits of the states, which are all clear if it can still run. */
#define TASK_STATES 0xff
#define TASK_UNINTERRUPTIBLE 2
/* perf has enabled its events within so many nanoseconds of noting the time of day. */
#define PERFS_START 1000000000

enum step_type { STEP_SAMPLE, STEP_OUT, STEP_IN, STEP_FORK, STEP_EXIT };

enum thread_state { THREAD_WATCHED, THREAD_SEEN };

struct step {
	uint64_t time;
	uint64_t tid;
	uint8_t type;		/* enum step_type */
	uint8_t kind;		/* enum jit_wait_kind */
};

struct wait {
	uint64_t tid, time;	/* of its sample, or of the switch that its made-up one stands at */
	uint64_t duration;
	enum jit_wait_kind kind;
};

struct jit_waits {
	const struct jit_attr *attr;
	JIT_ARRAY(struct wait) list;	/* by thread, and then by time */
	JIT_ARRAY(struct jit_task) silent;	/* the threads that never ran */
	uint64_t ended;
	struct jit_buf blank;		/* a sample, which is changed into each made-up one */
};

struct gatherer {
	struct jit_recording *recording;
	struct jit_waits *waits;
	struct jit_trace_field state;
	JIT_ARRAY(struct step) steps;
	uint64_t began, ended;
	bool has_switches, has_samples;
	JIT_ARRAY(struct jit_task) found;	/* the threads that were there at the start */
	struct jit_table states;		/* by tid: enum thread_state */
};

const char *jit_wait_kind__label(enum jit_wait_kind kind)
{
	static const char *const labels[JIT_WAIT_KINDS] = {
		[JIT_WAIT_BLOCKED] = "[blocked]", [JIT_WAIT_SLEEPING] = "[sleeping]",
		[JIT_WAIT_DISK] = "[disk wait]", [JIT_WAIT_CPU] = "[waiting for a CPU]",
		[JIT_WAIT_UNSAMPLED] = "[waiting, stack not sampled]",
	};

	return labels[kind];
}

static const struct jit_attr *find_event(const struct jit_recording *recording)
{
	jit_array__for_each(attr, &recording->attrs) {
		struct jit_str name = jit_recording__event_name(recording, attr);

		if ((jit_str__equal(name, jit_str(JIT_WAITING_EVENT)) ||
		     jit_str__starts(name, JIT_SWITCH_TRACEPOINT)) &&
		    (attr->sample_type & JIT_SAMPLE_TID) && (attr->sample_type & JIT_SAMPLE_PERIOD))
			return attr;
	}
	return NULL;
}

static enum jit_wait_kind kind_of(const struct gatherer *gatherer, const struct jit_sample *sample)
{
	uint64_t state;

	if (!jit_trace_field__read(&gatherer->state, sample->raw, &state))
		return JIT_WAIT_BLOCKED;
	if (!(state & TASK_STATES))
		return JIT_WAIT_CPU;
	return state & TASK_UNINTERRUPTIBLE ? JIT_WAIT_DISK : JIT_WAIT_SLEEPING;
}

static bool is_switch(const struct jit_record *record)
{
	return record->type == JIT_RECORD_SWITCH || record->type == JIT_RECORD_SWITCH_CPU_WIDE;
}

/* Each entry has an event's id, its buffer, its processor and its thread. It precedes all samples. */
static int read_index(struct gatherer *gatherer, struct jit_cursor in)
{
	int err = 0;

	for (uint64_t count = jit_cursor__u64(&in); count && !err && jit_cursor__ok(&in); count--) {
		jit_cursor__items(&in, 3, sizeof(count));
		err = jit_table__set(&gatherer->states, jit_cursor__u64(&in), THREAD_WATCHED);
	}
	return err;
}

static int note_thread(struct gatherer *gatherer, const struct jit_record *record)
{
	struct jit_cursor in = record->body;
	struct jit_task task;

	task.pid = jit_cursor__u32(&in);
	task.tid = jit_cursor__u32(&in);
	return jit_record__time(record, gatherer->recording) ? 0 : jit_array__push(&gatherer->found, task);
}

static int mark_seen(struct gatherer *gatherer, uint32_t tid)
{
	return jit_table__get(&gatherer->states, tid) == THREAD_WATCHED ?
	       jit_table__set(&gatherer->states, tid, THREAD_SEEN) : 0;
}

static int gather(struct gatherer *gatherer, const struct jit_record *record)
{
	struct jit_cursor in = record->body;
	struct step step = { 0 };
	struct jit_sample sample;

	if (record->type == JIT_RECORD_ID_INDEX)
		return read_index(gatherer, in);
	if (record->type == JIT_RECORD_COMM)
		return note_thread(gatherer, record);
	if (record->type == JIT_RECORD_SAMPLE && jit_sample__read(&sample, gatherer->recording, record)) {
		if (mark_seen(gatherer, sample.tid))
			return -ENOMEM;
		step.time = sample.time;
		if (sample.attr == gatherer->waits->attr) {
			step = (struct step){ sample.time, sample.tid, STEP_SAMPLE, kind_of(gatherer, &sample) };
			gatherer->has_samples = true;
		}
	} else if (is_switch(record)) {
		gatherer->has_switches = true;
		step.time = jit_record__time(record, gatherer->recording);
		step.tid = jit_record__thread(record, gatherer->recording).tid;
		step.type = record->misc & JIT_MISC_SWITCH_OUT ? STEP_OUT : STEP_IN;
		step.kind = record->misc & JIT_MISC_SWITCH_PREEMPT ? JIT_WAIT_CPU : JIT_WAIT_BLOCKED;
	} else if (record->type == JIT_RECORD_FORK || record->type == JIT_RECORD_EXIT) {
		jit_cursor__u64(&in);	/* the processes */
		step.time = jit_record__time(record, gatherer->recording);
		step.tid = jit_cursor__u32(&in);
		step.type = record->type == JIT_RECORD_FORK ? STEP_FORK : STEP_EXIT;
	}
	/* perf makes up forks, with no time, for what is already running. Thread 0 is the idle one. */
	if (!step.time)
		return 0;
	gatherer->began = jit_min(gatherer->began, step.time);
	gatherer->ended = jit_max(gatherer->ended, step.time);
	return step.tid ? mark_seen(gatherer, step.tid) ?: jit_array__push(&gatherer->steps, step) : 0;
}

static int add_wait(struct jit_waits *waits, struct wait wait)
{
	if (waits->list.count && wait.kind == JIT_WAIT_UNSAMPLED) {
		struct wait *last = &waits->list.at[waits->list.count - 1];

		if (last->tid == wait.tid && last->kind == JIT_WAIT_UNSAMPLED &&
		    last->time / UNSAMPLED_SPAN == wait.time / UNSAMPLED_SPAN) {
			last->duration += wait.duration;
			return 0;
		}
	}
	return jit_array__push(&waits->list, wait);
}

/* Takes the steps of one thread from @step on, and returns those of the next; NULL for -ENOMEM. */
static const struct step *pair_steps(struct gatherer *gatherer, const struct step *step)
{
	const struct step *first = step, *end = gatherer->steps.at + gatherer->steps.count;
	struct wait open = { .tid = step->tid };
	bool has_left = false;
	int err = 0;

	for (; step < end && step->tid == open.tid && !err; step++) {
		bool follows_sample = step > first && step[-1].type == STEP_SAMPLE;

		if (step->type == STEP_IN && step == first)
			err = add_wait(gatherer->waits, (struct wait){
				open.tid, step->time, step->time - gatherer->began, JIT_WAIT_UNSAMPLED,
			});
		if (step->type == STEP_IN && open.kind) {
			open.duration = step->time - open.time;
			err = add_wait(gatherer->waits, open);
		}
		if (step->type == STEP_FORK || step->type == STEP_EXIT)
			has_left = step->type == STEP_EXIT;
		/* A wait whose end was lost is dropped at the start of the next. */
		if (step->type == STEP_OUT && follows_sample && open.kind)
			open.kind = open.kind == JIT_WAIT_BLOCKED ? step->kind : open.kind;
		else if (has_left || (step->type != STEP_SAMPLE && step->type != STEP_OUT))
			open.kind = JIT_WAIT_NONE;
		else
			open = (struct wait){ open.tid, step->time, 0,
					      step->type == STEP_OUT ? JIT_WAIT_UNSAMPLED : step->kind };
	}
	open.duration = gatherer->ended - open.time;
	if (!err && open.kind)
		err = add_wait(gatherer->waits, open);
	return err ? NULL : step;
}

/* An idle program leaves no record of when the recording began. */
static void find_start(struct gatherer *gatherer)
{
	struct jit_cursor in = gatherer->recording->features[JIT_FEATURE_CLOCK_DATA];
	uint64_t noted;

	jit_cursor__items(&in, 2, sizeof(noted));
	noted = jit_cursor__u64(&in);
	if (noted && jit_add_capped(noted, PERFS_START) < gatherer->began)
		gatherer->began = noted;
}

/* A thread of -p that has left no record at all has waited throughout. */
static int add_silent_threads(struct gatherer *gatherer)
{
	struct jit_waits *waits = gatherer->waits;

	waits->ended = gatherer->ended;
	jit_array__for_each(task, &gatherer->found) {
		struct wait wait = { task->tid, waits->ended, waits->ended - gatherer->began, JIT_WAIT_UNSAMPLED };

		if (waits->ended > gatherer->began && jit_table__get(&gatherer->states, task->tid) == THREAD_WATCHED &&
		    (mark_seen(gatherer, task->tid) || jit_array__push(&waits->silent, *task) ||
		     jit_array__push(&waits->list, wait)))
			return -ENOMEM;
	}
	return waits->silent.count ? jit_array__sort(&waits->list, tid) : 0;
}

static int read_waits(struct gatherer *gatherer, struct jit_diag *diag)
{
	struct jit_reader reader;
	struct jit_record record;
	const struct step *step;
	int err = 0;

	jit_reader__init(&reader, gatherer->recording, diag);
	reader.task = "timing waits";
	while (!err && jit_reader__next(&reader, &record))
		err = gather(gatherer, &record);
	err = jit_reader__finish(&reader, err);
	/* Samples without switches have their weights already, or will never have any. */
	if (err || (!gatherer->has_switches && gatherer->has_samples))
		return err;
	find_start(gatherer);
	gatherer->waits->blank.swap = gatherer->recording->swap;
	jit_sample__write_blank(&gatherer->waits->blank, gatherer->waits->attr);
	if (gatherer->waits->blank.failed || jit_array__sort(&gatherer->steps, time) ||
	    jit_array__sort(&gatherer->steps, tid))
		return -ENOMEM;
	for (step = gatherer->steps.at; step && step < gatherer->steps.at + gatherer->steps.count;)
		step = pair_steps(gatherer, step);
	return step || !gatherer->steps.count ? add_silent_threads(gatherer) : -ENOMEM;
}

int jit_waits__find(struct jit_recording *recording, uint64_t ended, struct jit_diag *diag)
{
	const struct jit_attr *attr = recording->timed ? find_event(recording) : NULL;
	struct gatherer gatherer = { .recording = recording, .began = JIT_NEVER, .ended = ended };
	int err;

	if (!attr)
		return 0;
	gatherer.waits = calloc(1, sizeof(*gatherer.waits));
	if (!gatherer.waits)
		return -ENOMEM;
	gatherer.waits->attr = attr;
	if (attr->type == JIT_EVENT_TRACEPOINT)
		gatherer.state = jit_tracepoint__field(recording->features[JIT_FEATURE_TRACING_DATA],
						       "sched", "sched_switch", "prev_state");
	err = read_waits(&gatherer, diag);
	jit_array__free(&gatherer.steps);
	jit_array__free(&gatherer.found);
	jit_table__free(&gatherer.states);
	if (!err && (gatherer.has_switches || gatherer.waits->silent.count)) {
		recording->waits = gatherer.waits;
		return 0;
	}
	if (!err && !jit_str__equal(jit_recording__event_name(recording, attr), jit_str(JIT_WAITING_EVENT)))
		jit_diag__say(diag, "%s counts switches; to have the time of each wait, record with --switch-events",
			      JIT_SWITCH_TRACEPOINT);
	jit_waits__delete(gatherer.waits);
	return err;
}

void jit_waits__delete(struct jit_waits *waits)
{
	if (!waits)
		return;
	jit_array__free(&waits->list);
	jit_array__free(&waits->silent);
	jit_buf__free(&waits->blank);
	free(waits);
}

bool jit_waits__has_event(const struct jit_recording *recording, const struct jit_attr *attr)
{
	return recording->waits && recording->waits->attr == attr;
}

static const struct wait *find_wait(const struct jit_waits *waits, uint32_t tid, uint64_t time)
{
	size_t first = jit_array__count_up_to(&waits->list, tid, jit_sub_capped(tid, 1));
	size_t count = jit_array__count_up_to(&waits->list, tid, tid) - first;
	const struct wait *list = count ? waits->list.at + first : NULL;

	count = jit_count_up_to(list, count, sizeof(*list), offsetof(struct wait, time), time);
	return list && count && list[count - 1].time == time ? &list[count - 1] : NULL;
}

enum jit_wait_kind jit_waits__weigh(const struct jit_recording *recording, struct jit_sample *sample)
{
	const struct wait *wait;

	if (!jit_waits__has_event(recording, sample->attr))
		return JIT_WAIT_NONE;
	wait = find_wait(recording->waits, sample->tid, sample->time);
	sample->period = wait ? jit_max(wait->duration, 1) : 1;
	return wait ? wait->kind : JIT_WAIT_BLOCKED;
}

static void make_up(struct jit_waits *waits, struct jit_task task, uint64_t time, struct jit_record *record)
{
	jit_sample__set_origin(&waits->blank, waits->attr, task, time);
	record->type = JIT_RECORD_SAMPLE;
	record->misc = JIT_MISC_KERNEL;
	record->body = jit_cursor(waits->blank.data, waits->blank.size, waits->blank.swap);
}

void jit_waits__substitute(const struct jit_recording *recording, struct jit_record *record)
{
	const struct wait *wait;
	struct jit_task task;

	if (!is_switch(record))
		return;
	task = jit_record__thread(record, recording);
	wait = find_wait(recording->waits, task.tid, jit_record__time(record, recording));
	if (wait && wait->kind == JIT_WAIT_UNSAMPLED)
		make_up(recording->waits, task, wait->time, record);
}

bool jit_waits__append(const struct jit_recording *recording, uint32_t index, struct jit_record *record)
{
	struct jit_waits *waits = recording->waits;

	if (index >= waits->silent.count)
		return false;
	record->start = record->end = UINT64_MAX;
	make_up(waits, waits->silent.at[index], waits->ended, record);
	return true;
}
