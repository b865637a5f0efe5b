// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

#include <inttypes.h>

#include "../recording/sample.h"

/* Words are filtered this many at a time, without a branch for each. */
#define WORDS_AT_ONCE 64

struct toucher {
	struct jit_usage *usage;
	struct jit_annexes *annexes;
	const struct jit_processes *all;
	uint64_t unreadable;

	/* Of the current sample. */
	const struct jit_process *process;
	uint64_t time;
};

static void touch_word(const struct toucher *toucher, uint64_t word)
{
	if (jit_usage__may_be_code(toucher->usage, word))
		jit_usage__touch_soon(toucher->usage, toucher->process, word, toucher->time,
				      JIT_TOUCH_WORD);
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
		const uint8_t *bytes = jit_cursor__take(&in, sizeof(words));
		size_t found = 0;

		jit_cursor__prefetch(&in, sizeof(words));
		for (size_t i = 0; i < WORDS_AT_ONCE; i++) {
			uint64_t word;

			memcpy(&word, bytes + i * sizeof(word), sizeof(word));
			words[found] = word;
			found += jit_usage__may_be_code(toucher->usage, word);
		}
		for (size_t i = 0; i < found; i++)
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
		jit_usage__touch_soon(usage, process, sample->ip, time, JIT_TOUCH_IP);
	while (jit_cursor__left(&chain)) {
		uint64_t addr = jit_cursor__u64(&chain);

		if (addr != sample->ip && addr < JIT_CONTEXT_FIRST && jit_usage__may_be_code(usage, addr))
			jit_usage__touch_soon(usage, process, addr, time, JIT_TOUCH_FRAME);
	}
	return true;
}

/* Returns the time of the sample. @record is a copy so that the caller's can live in registers. */
static uint64_t scan_sample(struct toucher *toucher, const struct jit_recording *recording,
			    struct jit_record record)
{
	struct jit_sample sample;

	if (!jit_sample__read(&sample, recording, &record))
		toucher->unreadable++;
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
	jit_annexes__touch(toucher->annexes, toucher->process, &sample);
	return sample.time;
}

static uint64_t time_of(struct jit_record record, const struct jit_recording *recording)
{
	return jit_record__time(&record, recording);
}

int jit_recording__scan(struct jit_recording *recording, const struct jit_processes *all,
			struct jit_usage *usage, struct jit_annexes *annexes,
			struct jit_rounds *rounds, struct jit_diag *diag)
{
	struct toucher toucher = { .usage = usage, .annexes = annexes, .all = all };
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
		jit_diag__warn(diag, "bad-samples",
			       "%" PRIu64 " samples of %s are too short or of no known event; they are copied, but may stay unnamed",
			       toucher.unreadable, recording->path);
	if (!err)
		err = jit_rounds__close(rounds);
	return jit_reader__finish(&reader, err);
}
