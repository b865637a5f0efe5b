// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

#include <inttypes.h>

#include "sample.h"

/* Words are filtered this many at a time, without a branch for each. */
#define WORDS_AT_ONCE 8

struct toucher {
	struct jit_usage *usage;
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

static void touch_sample(const struct toucher *toucher, const struct jit_sample *sample,
			 bool in_user_code)
{
	struct jit_cursor chain = sample->callchain, branches = sample->branches;

	if (in_user_code)
		jit_usage__touch(toucher->usage, toucher->process, sample->ip, toucher->time)->samples++;
	while (jit_cursor__left(&chain)) {
		uint64_t addr = jit_cursor__u64(&chain);

		if (addr != sample->ip && addr < JIT_CONTEXT_FIRST &&
		    jit_usage__may_be_code(toucher->usage, addr))
			jit_usage__touch(toucher->usage, toucher->process, addr, toucher->time);
	}
	while (jit_cursor__left(&branches)) {
		touch_word(toucher, jit_cursor__u64(&branches));
		touch_word(toucher, jit_cursor__u64(&branches));
		jit_cursor__u64(&branches);
	}
	if (sample->addr)
		touch_word(toucher, sample->addr);
	touch_words(toucher, sample->user_regs);
	touch_words(toucher, sample->intr_regs);
	if (jit_cursor__left(&sample->stack))
		touch_stack(toucher, sample->stack, sample->user_abi);
}

static void scan_sample(struct toucher *toucher, const struct jit_processes *all,
			const struct jit_sample *sample, const struct jit_record *record)
{
	const struct jit_process *process = toucher->process;
	unsigned int mode = record->misc & JIT_MISC_CPUMODE;

	if (!process || process->pid != sample->pid || sample->time < process->started ||
	    sample->time >= process->replaced)
		toucher->process = jit_processes__find(all, sample->pid, sample->time);
	toucher->time = sample->time;
	if (toucher->process && mode != JIT_MISC_GUEST_KERNEL && mode != JIT_MISC_GUEST_USER)
		touch_sample(toucher, sample, mode == JIT_MISC_USER && sample->ip);
}

int jit_recording__scan(struct jit_recording *recording, const struct jit_processes *all,
			struct jit_usage *usage, struct jit_rounds *rounds, struct jit_diag *diag)
{
	struct toucher toucher = { .usage = usage };
	uint64_t unreadable = 0;
	struct jit_reader reader;
	struct jit_record record;
	struct jit_sample sample;
	int err = 0;

	jit_reader__init(&reader, recording, diag);
	reader.task = "reading samples";
	while (!err && jit_reader__next(&reader, &record)) {
		if (record.type == JIT_RECORD_SAMPLE || record.type == JIT_RECORD_CALLCHAIN_DEFERRED) {
			unreadable += !jit_sample__read(&sample, recording, &record);
			jit_rounds__note(rounds, &record, sample.time);
			scan_sample(&toucher, all, &sample, &record);
		} else if (record.type < JIT_RECORD_ATTR) {
			jit_rounds__note(rounds, &record, jit_record__time(&record, recording));
		} else if (record.type == JIT_RECORD_FINISHED_ROUND) {
			err = jit_rounds__close(rounds);
		}
	}
	if (unreadable)
		jit_diag__warn(diag, "%" PRIu64 " samples of %s are too short or of no known event; they are copied, but may stay unnamed",
			       unreadable, recording->path);
	return jit_reader__finish(&reader, err ?: jit_rounds__close(rounds));
}
