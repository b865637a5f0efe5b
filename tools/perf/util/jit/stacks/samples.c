// SPDX-License-Identifier: GPL-2.0
#include "samples.h"

#include <inttypes.h>

/* A sample that waits for its deferred callchain, with a copy of its record. */
struct waiting {
	uint64_t cookie, number;
	struct jit_record record;
	void *copy;
};

/* The deferred callchains of one round: each is its time, its number of bytes, and those. */
struct round {
	struct jit_buf chains;
	struct jit_table offset_by_cookie;
};

/*
 * A thread may move to another CPU before it leaves the kernel, so a callchain can precede its
 * sample in the file, but by less than two rounds. Only that many are kept.
 */
struct joiner {
	struct jit_recording *recording;
	int (*take)(void *context, const struct jit_whole_sample *sample);
	void *context;
	JIT_ARRAY(struct waiting) waiting;
	struct round rounds[2];		/* the current one first */
};

static void free_round(struct round *round)
{
	jit_buf__free(&round->chains);
	jit_table__free(&round->offset_by_cookie);
}

/* A callchain that is deferred ends with that context and a cookie. */
static bool find_cookie(struct jit_cursor chain, uint64_t *cookie)
{
	jit_cursor__take(&chain, jit_sub_capped(jit_cursor__left(&chain), 2 * sizeof(uint64_t)));
	if (jit_cursor__u64(&chain) != JIT_CONTEXT_USER_DEFERRED)
		return false;
	*cookie = jit_cursor__u64(&chain);
	return jit_cursor__ok(&chain);
}

static int keep_sample(struct joiner *joiner, const struct jit_record *record, uint64_t cookie,
		       uint64_t number)
{
	size_t size = jit_cursor__left(&record->body);
	struct waiting waiting = { cookie, number, *record, malloc(size) };

	if (!waiting.copy)
		return -ENOMEM;
	memcpy(waiting.copy, record->body.at, size);
	waiting.record.body = jit_cursor(waiting.copy, size, record->body.swap);
	if (!jit_array__push(&joiner->waiting, waiting))
		return 0;
	free(waiting.copy);
	return -ENOMEM;
}

static int keep_chain(struct round *round, const struct jit_sample *deferred)
{
	size_t offset = round->chains.size, size = jit_cursor__left(&deferred->callchain);

	jit_buf__u64(&round->chains, deferred->time);
	jit_buf__u64(&round->chains, size);
	jit_buf__bytes(&round->chains, deferred->callchain.at, size);
	if (round->chains.failed || offset / sizeof(uint64_t) >= JIT_NONE)
		return -ENOMEM;
	return jit_table__set(&round->offset_by_cookie, deferred->cookie,
			      offset / sizeof(uint64_t));
}

static bool find_chain(const struct joiner *joiner, uint64_t cookie,
		       struct jit_whole_sample *sample)
{
	for (size_t i = 0; i < JIT_COUNT(joiner->rounds); i++) {
		const struct round *round = &joiner->rounds[i];
		uint32_t words = jit_table__get(&round->offset_by_cookie, cookie);
		struct jit_cursor in = jit_cursor(round->chains.data, round->chains.size, false);

		if (words == JIT_NONE)
			continue;
		jit_cursor__items(&in, words, sizeof(uint64_t));
		sample->deferred_time = jit_cursor__u64(&in);
		sample->deferred = jit_cursor__items(&in, jit_cursor__u64(&in), 1);
		sample->deferred.swap = joiner->recording->swap;
		return true;
	}
	return false;
}

/* Passes on the samples whose callchains have come, or with @all every one, and begins a round. */
static int end_round(struct joiner *joiner, bool all)
{
	uint32_t kept = 0;
	int err = 0;

	jit_array__for_each(waiting, &joiner->waiting) {
		struct jit_whole_sample sample = { .number = waiting->number };

		sample.lacks_deferred = !find_chain(joiner, waiting->cookie, &sample);
		if (err || (sample.lacks_deferred && !all)) {
			joiner->waiting.at[kept++] = *waiting;
			continue;
		}
		jit_sample__read(&sample.fields, joiner->recording, &waiting->record);
		sample.wait = jit_waits__weigh(joiner->recording, &sample.fields);
		err = joiner->take(joiner->context, &sample);
		free(waiting->copy);
	}
	joiner->waiting.count = kept;
	free_round(&joiner->rounds[1]);
	joiner->rounds[1] = joiner->rounds[0];
	memset(joiner->rounds, 0, sizeof(*joiner->rounds));
	return err;
}

int jit_samples__for_each(struct jit_recording *recording,
			  int (*take)(void *context, const struct jit_whole_sample *sample),
			  void *context, struct jit_diag *diag)
{
	struct joiner joiner = { .recording = recording, .take = take, .context = context };
	struct jit_whole_sample sample = { 0 };
	uint64_t unreadable = 0, cookie;
	uint32_t appended = 0;
	struct jit_reader reader;
	struct jit_record record;
	int err = 0;

	jit_reader__init(&reader, recording, diag);
	reader.task = "walking stacks";
	while (!err && jit_waits__next(&reader, &appended, &record)) {
		if (record.type == JIT_RECORD_SAMPLE) {
			bool is_read = jit_sample__read(&sample.fields, recording, &record);

			sample.wait = jit_waits__weigh(recording, &sample.fields);
			if (!is_read)
				unreadable++;
			else if (sample.wait != JIT_WAIT_UNSAMPLED && find_cookie(sample.fields.callchain, &cookie))
				err = keep_sample(&joiner, &record, cookie, sample.number);
			else
				err = take(context, &sample);
			sample.number++;
		} else if (record.type == JIT_RECORD_CALLCHAIN_DEFERRED) {
			if (jit_sample__read(&sample.fields, recording, &record))
				err = keep_chain(joiner.rounds, &sample.fields);
		} else if (record.type == JIT_RECORD_FINISHED_ROUND) {
			err = end_round(&joiner, false);
		}
	}
	err = jit_reader__finish(&reader, err);
	if (!err)
		err = end_round(&joiner, true);
	if (!err && unreadable)
		jit_diag__warn(diag, "bad-samples",
			       "%" PRIu64 " samples of %s are too short or of no known event, "
			       "and are left out",
			       unreadable, recording->path);
	jit_array__for_each(waiting, &joiner.waiting)
		free(waiting->copy);
	jit_array__free(&joiner.waiting);
	free_round(&joiner.rounds[0]);
	free_round(&joiner.rounds[1]);
	return err;
}
