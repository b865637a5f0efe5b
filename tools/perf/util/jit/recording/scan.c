// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

#include <inttypes.h>

#include "sample.h"

/* Words are filtered this many at a time, without a branch for each. */
#define WORDS_AT_ONCE 8

struct toucher {
	struct jit_usage *usage;
	const struct jit_processes *all;
	uint64_t unreadable;

	/* Of the current sample. */
	const struct jit_process *process;
	uint64_t time;
};

/* A word that may be a return address. An unwinder looks up the byte before it too. */
static void touch_word(const struct toucher *toucher, uint64_t word)
{
	const struct jit_use *use;

	if (!jit_usage__may_be_code(toucher->usage, word))
		return;
	use = jit_usage__touch(toucher->usage, toucher->process, word, toucher->time);
	if (word && word == use->answer.cell.start)
		jit_usage__touch(toucher->usage, toucher->process, word - 1, toucher->time);
}

static void touch_words(const struct toucher *toucher, struct jit_cursor in)
{
	while (jit_cursor__left(&in) >= sizeof(uint64_t))
		touch_word(toucher, jit_cursor__u64(&in));
}

static void touch_stack(const struct toucher *toucher, struct jit_cursor in, uint64_t abi)
{
	uint64_t words[WORDS_AT_ONCE];

	if (abi == JIT_REGS_ABI_32) {
		while (jit_cursor__left(&in) >= sizeof(uint32_t))
			touch_word(toucher, jit_cursor__u32(&in));
		return;
	}
	while (!in.swap && jit_cursor__left(&in) >= sizeof(words)) {
		bool any = false;

		jit_cursor__copy(&in, words, sizeof(words));
		for (int i = 0; i < WORDS_AT_ONCE; i++)
			any |= jit_usage__may_be_code(toucher->usage, words[i]);
		for (int i = 0; any && i < WORDS_AT_ONCE; i++)
			touch_word(toucher, words[i]);
	}
	touch_words(toucher, in);
}

/* Touches the ip and the callchain. Returns false if the sample is of no process of ours. */
static inline __attribute__((always_inline))
bool touch_frames(struct toucher *toucher, const struct jit_sample *sample, uint16_t misc)
{
	const struct jit_process *process = toucher->process;
	struct jit_cursor chain = sample->callchain;
	struct jit_usage *usage = toucher->usage;
	unsigned int mode = misc & JIT_MISC_CPUMODE;
	uint64_t time = toucher->time = sample->time;

	if (!process || process->pid != sample->pid || time < process->started ||
	    time >= process->replaced)
		process = toucher->process = jit_processes__find(toucher->all, sample->pid, time);
	if (!process || mode == JIT_MISC_GUEST_KERNEL || mode == JIT_MISC_GUEST_USER)
		return false;

	if (mode == JIT_MISC_USER && sample->ip)
		jit_usage__touch_soon(usage, process, sample->ip, time, true);
	while (jit_cursor__left(&chain)) {
		uint64_t addr = jit_cursor__u64(&chain);

		if (addr != sample->ip && addr < JIT_CONTEXT_FIRST && jit_usage__may_be_code(usage, addr))
			jit_usage__touch_soon(usage, process, addr, time, false);
	}
	return true;
}

/* Returns the time of the sample. @record is a copy so that the caller's can live in registers. */
static uint64_t scan_sample(struct toucher *toucher, const struct jit_recording *recording,
			    struct jit_record record)
{
	struct jit_sample sample;

	toucher->unreadable += !jit_sample__read(&sample, recording, &record);
	if (!touch_frames(toucher, &sample, record.misc))
		return sample.time;
	while (jit_cursor__left(&sample.branches)) {
		touch_word(toucher, jit_cursor__u64(&sample.branches));
		touch_word(toucher, jit_cursor__u64(&sample.branches));
		jit_cursor__u64(&sample.branches);
	}
	if (sample.addr)
		touch_word(toucher, sample.addr);
	touch_words(toucher, sample.user_regs);
	touch_words(toucher, sample.intr_regs);
	touch_stack(toucher, sample.stack, sample.user_abi);
	return sample.time;
}

static uint64_t time_of(struct jit_record record, const struct jit_recording *recording)
{
	return jit_record__time(&record, recording);
}

int jit_recording__scan(struct jit_recording *recording, const struct jit_processes *all,
			struct jit_usage *usage, struct jit_rounds *rounds, struct jit_diag *diag)
{
	struct toucher toucher = { .usage = usage, .all = all };
	bool plain = jit_recording__has_plain_samples(recording);
	uint64_t type = recording->attrs.at->sample_type;
	struct jit_reader reader;
	struct jit_record record;
	struct jit_sample sample;
	int err = 0;

	jit_reader__init(&reader, recording, diag);
	reader.task = "reading samples";
	while (!err && jit_reader__next(&reader, &record)) {
		if (record.type == JIT_RECORD_SAMPLE && plain &&
		    jit_sample__read_plain(&sample, type, &record)) {
			touch_frames(&toucher, &sample, record.misc);
			jit_rounds__note(rounds, &record, sample.time);
		} else if (record.type == JIT_RECORD_SAMPLE ||
			   record.type == JIT_RECORD_CALLCHAIN_DEFERRED) {
			jit_rounds__note(rounds, &record, scan_sample(&toucher, recording, record));
		} else if (record.type < JIT_RECORD_ATTR) {
			jit_rounds__note(rounds, &record, time_of(record, recording));
		} else if (record.type == JIT_RECORD_FINISHED_ROUND) {
			err = jit_rounds__close(rounds);
		}
	}
	if (toucher.unreadable)
		jit_diag__warn(diag, "%" PRIu64 " samples of %s are too short or of no known event; they are copied, but may stay unnamed",
			       toucher.unreadable, recording->path);
	return jit_reader__finish(&reader, err ?: jit_rounds__close(rounds));
}
